package csr

import (
	"context"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
)

// Transpose returns mᵀ with sorted columns. Each worker counts the cells of a
// run of rows by column, and then sends them to their places.
func (m Matrix[T]) Transpose(ctx context.Context) (Matrix[T], error) {
	cells := len(m.Columns)
	t := Matrix[T]{Rows: m.Cols, Cols: m.Rows, Offsets: make([]int, m.Cols+1)}
	// Each part has a cursor for every column, so there are only as many as the cells pay for.
	parts := max(1, min(parallel.Workers(ctx), cells/Grain, cells/(2*m.Cols+1)))
	bounds := Split(m.Offsets, (cells+m.Rows)/parts+1)
	cursors := make([][]int, len(bounds)-1)
	err := parallel.For(serialIfSmall(ctx, cells), 2+len(cursors), func(_, task int) error {
		if p := task - 2; p < 0 {
			t.allocate(task, cells)
		} else {
			cursors[p] = make([]int, m.Cols)
			Tally(cursors[p], m.Columns[m.Offsets[bounds[p]]:m.Offsets[bounds[p+1]]])
		}
		return nil
	})
	if err != nil {
		return Matrix[T]{}, err
	}
	at := 0
	for j := range m.Cols {
		for _, cursor := range cursors {
			cursor[j], at = at, at+cursor[j]
		}
		t.Offsets[j+1] = at
	}
	return t, parallel.For(ctx, len(cursors), func(_, p int) error {
		place := kernel.Placer(cursors[p], t.Columns, t.Values)
		for i := bounds[p]; i < bounds[p+1]; i++ {
			if i%1024 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			place(i, m.Columns[m.Offsets[i]:m.Offsets[m.Rows]], m.Values[m.Offsets[i]:m.Offsets[i+1]])
		}
		return nil
	})
}
