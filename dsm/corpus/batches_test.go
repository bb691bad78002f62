package corpus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

func TestBatchesAddUpToOneCount(t *testing.T) {
	var text strings.Builder
	for i := range 60_000 { // several chunks
		fmt.Fprintf(&text, "The w%d of New York is w%d\n", i%97, i%13)
		if i%7 == 0 {
			text.WriteString("\n")
		}
	}
	for _, unit := range []corpus.Unit{corpus.ByLine, corpus.ByParagraph, corpus.ByFile} {
		o := corpus.Options{Kind: corpus.DocumentTerm, Unit: unit, Phrases: []string{"new york"}, StopWords: []string{"the"}}
		whole, err := corpus.Count(t.Context(), o, corpus.Reader("in", strings.NewReader(text.String())))
		if err != nil {
			t.Fatal(err)
		}
		var batches []*dsm.Matrix
		_, err = corpus.CountBatches(t.Context(), o, 7000, func(m *dsm.Matrix) error {
			batches = append(batches, m)
			return nil
		}, corpus.Reader("in", strings.NewReader(text.String())))
		if err != nil || len(batches) != (whole.Units+6999)/7000 {
			t.Fatalf("by %s: %d batches, %v", unit, len(batches), err)
		}
		got, err := dsm.StackRows(t.Context(), batches...)
		if err != nil || !got.RowLabels().Equal(whole.Matrix.RowLabels()) || got.NNZ() != whole.Matrix.NNZ() {
			t.Fatalf("by %s: the rows differ (%v)", unit, err)
		}
		got.DoNonZero(func(i, j int, count float64) {
			if k, ok := whole.Matrix.ColLabels().Index(got.ColLabels().Label(j)); !ok || whole.Matrix.At(i, k) != count {
				t.Fatalf("by %s: cell %d, %d differs", unit, i, j)
			}
		})
	}
}
