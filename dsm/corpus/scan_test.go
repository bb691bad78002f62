package corpus

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/semspace/semspace/dsm"
)

func TestScanGivesWholeUnitsAtAnyChunkSize(t *testing.T) {
	text := strings.Repeat("The red Fox, don't\r\n"+strings.Repeat("tick tock ", 40)+"\n\nhen\n\n", 20)
	for unit, separator := range map[Unit]string{ByLine: "\n", ByParagraph: "\n\n", ByFile: "\x00"} {
		var want [][]string
		for part := range strings.SplitSeq(text, separator) {
			if terms := (Tokenizer{}).Tokens(part); terms != nil {
				want = append(want, terms)
			}
		}
		for _, chunkSize := range []int{16, 100, 1 << 20} {
			var got [][]string
			sources := []Source{Reader("a.txt", strings.NewReader(text))}
			_, err := scan(dsm.WithWorkers(t.Context(), 3), &Options{Unit: unit}, sources, chunkSize, func(units [][]string) error {
				got = append(got, units...)
				return nil
			})
			if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("by %s in chunks of %d: got %d units, want %d, and the error %v", unit, chunkSize, len(got), len(want), err)
			}
		}
	}
}

func TestScanStopsAtAnError(t *testing.T) {
	calls := 0
	_, err := Tokenizer{}.Scan(t.Context(), ByLine, func([][]string) error { calls++; return io.ErrShortWrite }, Strings("a b", "c", "d"))
	if !errors.Is(err, io.ErrShortWrite) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}
