// Package csr holds the bare arrays of a compressed sparse row matrix and the
// operations on their structure.
package csr

import (
	"context"
	"sort"

	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// Float is the type of a cell.
type Float interface{ float32 | float64 }

// Matrix stores row i in Columns and Values from Offsets[i] to Offsets[i+1].
type Matrix[T Float] struct {
	Rows, Cols int
	Offsets    []int
	Columns    []int32
	Values     []T
}

// Row returns the cells of row i without copying.
func (m Matrix[T]) Row(i int) ([]int32, []T) {
	lo, hi := m.Offsets[i], m.Offsets[i+1]
	return m.Columns[lo:hi:hi], m.Values[lo:hi:hi]
}

// Grain is a number of cells that makes a task long enough to hide the cost of
// scheduling it, and short enough to balance the load.
const Grain = 1 << 16

// Split returns the bounds, for [parallel.Spans], of runs of rows that hold
// about grain cells each. A row counts as one more cell, so that long runs of
// empty rows are split too.
func Split(offsets []int, grain int) []int {
	rows := len(offsets) - 1
	bounds := []int{0}
	for lo := 0; lo < rows; {
		n := sort.Search(rows-lo, func(n int) bool { return offsets[lo+n]-offsets[lo]+n >= grain })
		lo += max(n, 1)
		bounds = append(bounds, lo)
	}
	return bounds
}

// Transpose returns mᵀ with sorted columns.
func (m Matrix[T]) Transpose(ctx context.Context) (Matrix[T], error) {
	cells := len(m.Columns)
	t := Matrix[T]{
		Rows: m.Cols, Cols: m.Rows,
		Offsets: make([]int, m.Cols+1),
		Columns: mem.Make[int32](cells),
		Values:  mem.Make[T](cells),
	}
	// Each part has a cursor for every column, so there are only as many as the cells pay for.
	parts := max(1, min(parallel.Workers(ctx), cells/Grain, cells/(4*m.Cols+1)))
	bounds := Split(m.Offsets, (cells+m.Rows)/parts+1)
	cursors := make([][]int, len(bounds)-1)
	err := parallel.For(ctx, len(cursors), func(_, p int) error {
		count := make([]int, m.Cols)
		for _, j := range m.Columns[m.Offsets[bounds[p]]:m.Offsets[bounds[p+1]]] {
			count[j]++
		}
		cursors[p] = count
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
		cursor, toColumns, toValues := cursors[p], t.Columns, t.Values
		for i := bounds[p]; i < bounds[p+1]; i++ {
			if i%1024 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			columns, values := m.Row(i)
			for k, j := range columns {
				to := cursor[j]
				cursor[j] = to + 1
				toColumns[to], toValues[to] = int32(i), values[k]
			}
		}
		return nil
	})
}
