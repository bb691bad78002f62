package corpus

import (
	"context"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/mem"
)

// countDocuments counts the features in each unit.
func countDocuments(ctx context.Context, t *text, l *layout, kind Kind) (*dsm.Matrix, error) {
	var labels *dsm.Vocab
	label := func() (err error) {
		labels, err = t.unitLabels()
		return err
	}
	var cells csr.Matrix[float64]
	var err error
	if len(t.tokens) < l.features.Len()/64 {
		cells, err = listFeatures(t, l), label()
	} else {
		cells, err = sumFeatures(ctx, t, l, label)
	}
	if err != nil {
		return nil, err
	}
	m, err := labelled(cells, labels, l.features)
	if err != nil || kind == DocumentTerm {
		return m, err
	}
	return m.Transpose(ctx)
}

// listFeatures gives each token a cell, for dsm.NewMatrix to sort and merge. For
// a query that is cheaper than an accumulator as wide as the lexicon.
func listFeatures(t *text, l *layout) csr.Matrix[float64] {
	m := csr.Matrix[float64]{Rows: t.units, Cols: l.features.Len()}
	for _, token := range t.tokens {
		if token == boundary {
			m.Offsets = append(m.Offsets, len(m.Values))
		} else if j := l.feature[token]; j != none {
			m.Columns, m.Values = append(m.Columns, j), append(m.Values, 1)
		}
	}
	return m
}

func sumFeatures(ctx context.Context, t *text, l *layout, aside func() error) (csr.Matrix[float64], error) {
	starts, cols := t.unitStarts(), l.features.Len()
	return rowPlan{
		work: starts, grain: tokenGrain, cols: cols, spare: 1, one: 1, aside: aside,
		sum: func(a *accumulator, row int) {
			sums, touched, n := a.sums, a.touched, 0
			for _, token := range t.tokens[starts[row]+1 : starts[row+1]] {
				j := min(uint32(l.feature[token]), uint32(cols)) // none becomes the spare column
				touched[n] = int32(j)
				n += oneIf(sums[j] == 0)
				sums[j]++
			}
			a.n = n
		},
		done: func() { mem.Release(t.tokens) },
	}.fill(ctx)
}
