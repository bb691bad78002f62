package csr

import (
	"context"
	"slices"
	"sync"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// Map returns m with the values that fn writes for each run of rows, less those left at
// zero. If there are none such, the result shares the offsets and columns of m.
// A row with a value that is not finite goes to reject, for an error.
func Map(ctx context.Context, m Matrix[float64], fn func(lo, hi int, out []float64) error, reject func(i int, out []float64) error) (Matrix[float64], error) {
	mapped := m
	mapped.Values = mem.Make[float64](len(m.Values))
	bounds := Split(m.Offsets, Grain/4) // a task's values stay in the cache until they are checked
	thin := make([]bool, len(bounds)-1)
	thinned := sync.OnceValue(func() Matrix[float64] {
		return Matrix[float64]{m.Rows, m.Cols, make([]int, m.Rows+1), mem.Make[int32](len(m.Columns)), mapped.Values}
	})
	thinOut := func(task int) {
		t, at := thinned(), m.Offsets[bounds[task]]
		for i := bounds[task]; i < bounds[task+1]; i++ {
			columns, values := mapped.Row(i)
			t.Offsets[i+1] = kernel.CopyNonzero(t.Columns[at:], t.Values[at:], columns, values)
			at += t.Offsets[i+1]
		}
	}
	err := parallel.For(ctx, len(thin), func(_, task int) error {
		lo, hi := bounds[task], bounds[task+1]
		out := mapped.Values[m.Offsets[lo]:m.Offsets[hi]:m.Offsets[hi]]
		if err := fn(lo, hi, out); err != nil {
			return err
		}
		zeros, finite := kernel.Inspect(out)
		for i := lo; !finite && i < hi; i++ {
			if _, out := mapped.Row(i); !Finite(out) {
				return reject(i, out)
			}
		}
		if thin[task] = zeros; zeros {
			thinOut(task)
		}
		return nil
	})
	if err != nil || !slices.Contains(thin, true) {
		return mapped, err
	}
	err = parallel.For(ctx, len(thin), func(_, task int) error {
		if !thin[task] {
			thinOut(task)
		}
		return nil
	})
	if err != nil {
		return Matrix[float64]{}, err
	}
	return thinned().pack(ctx, bounds, m.Offsets)
}

// Finite reports whether all the values are finite.
func Finite(values []float64) bool {
	_, finite := kernel.Inspect(values)
	return finite
}
