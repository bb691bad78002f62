package format

import (
	"context"
	"fmt"
	"slices"

	"github.com/semspace/semspace/dsm"
)

// Between these sizes float32 holds every count, and any other value to seven digits.
const (
	minNormal32 = 0x1p-126
	maxCount32  = 1 << 24
)

// wordVectors are words and their vectors in the order of a file.
type wordVectors struct {
	dim    int
	words  []string
	places []int  // where each word stands
	unit   string // what places count
	values []float32
	wide   []wideValue
}

// A wideValue is one that float32 would spoil.
type wideValue struct {
	at    int
	value float64
}

// vectors returns a space or, if there are wide values, a matrix.
func (w *wordVectors) vectors(ctx context.Context, onRepeat func(error)) (v dsm.Vectors, err error) {
	var repeats []int
	words, err := dsm.NewVocab(w.words)
	if err != nil {
		if repeats, err = w.findRepeats(onRepeat); err != nil {
			return nil, err
		}
		if words, err = dsm.NewVocab(withoutRows(w.words, 1, repeats)); err != nil {
			return nil, err
		}
	}
	if len(w.wide) == 0 {
		v, err = newSpace(words.Len(), w.dim, withoutRows(w.values, w.dim, repeats))
	} else {
		values := make([]float64, len(w.values))
		for k, value := range w.values {
			values[k] = float64(value)
		}
		for _, wide := range w.wide {
			values[wide.at] = wide.value
		}
		v, err = fromDense(ctx, words.Len(), w.dim, withoutRows(values, w.dim, repeats))
	}
	if err != nil {
		return nil, err
	}
	return withLabels(v, words, nil)
}

// findRepeats returns the rows whose word has come before.
func (w *wordVectors) findRepeats(report func(error)) (repeats []int, err error) {
	first := make(map[string]int, len(w.words))
	for i, word := range w.words {
		place, seen := first[word]
		if !seen {
			first[word] = w.places[i]
			continue
		}
		err := fmt.Errorf("%s %d: the word %q repeats %s %d", w.unit, w.places[i], word, w.unit, place)
		if report == nil {
			return nil, err
		}
		report(err)
		repeats = append(repeats, i)
	}
	return repeats, nil
}

// withoutRows removes rows, given in order, from an array in place.
func withoutRows[T any](data []T, width int, rows []int) []T {
	if len(rows) == 0 {
		return data
	}
	kept := data[:rows[0]*width]
	for k, row := range rows {
		end := len(data)
		if k+1 < len(rows) {
			end = rows[k+1] * width
		}
		kept = append(kept, data[(row+1)*width:end]...)
	}
	return slices.Clip(kept)
}

func checkWords(words *dsm.Vocab) error { return checkLabels(words, " \t\r\n") }
