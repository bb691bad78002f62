package corpus

import (
	"context"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/mem"
)

// countDocuments counts the features in each unit.
func countDocuments(ctx context.Context, t *text, l *layout, kind Kind) (*dsm.Matrix, error) {
	labels, err := t.unitLabels()
	if err != nil {
		return nil, err
	}
	starts, cols := t.unitStarts(), l.features.Len()
	cells, err := rowPlan{
		work: starts, grain: 1 << 20, cols: cols, spare: 1, scale: 1,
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
	if err != nil {
		return nil, err
	}
	m, err := labelled(cells, labels, l.features)
	if err != nil || kind == DocumentTerm {
		return m, err
	}
	return m.Transpose(ctx)
}
