// Package csr holds the bare arrays of a compressed sparse row matrix and the
// operations on their structure.
package csr

import (
	"context"
	"sort"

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

// serialIfSmall spares work on a few cells the cost of starting goroutines.
func serialIfSmall(ctx context.Context, cells int) context.Context {
	if cells < Grain {
		return parallel.WithWorkers(ctx, 1)
	}
	return ctx
}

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
