package corpus

import (
	"strconv"
	"testing"
)

// So many words take the interner's table and the accumulator to their largest forms.
func TestCountsAVeryWideVocabulary(t *testing.T) {
	const words, perLine = 300_000, 3
	var text []byte
	for i := range words {
		for _, word := range [perLine]int{i, (i + words/2) % words, i} {
			text = append(strconv.AppendInt(append(text, 'w'), int64(word), 10), ' ')
		}
		text = append(text, '\n')
	}
	counts, err := Count(t.Context(), Options{Kind: DocumentTerm, Unit: "line"}, Strings(string(text)))
	if err != nil {
		t.Fatal(err)
	}
	m := counts.Matrix
	if rows, cols := m.Dims(); rows != words || cols != words || m.NNZ() != 2*words {
		t.Fatalf("got %d × %d with %d cells", rows, cols, m.NNZ())
	}
	m.DoNonZero(func(i, j int, v float64) {
		word := i
		if v != 2 {
			word = (i + words/2) % words
		}
		if m.ColLabels().Label(j) != "w"+strconv.Itoa(word) || v > 2 {
			t.Fatalf("line %d has %v of %s", i, v, m.ColLabels().Label(j))
		}
	})
}
