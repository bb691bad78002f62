package linalg

import (
	"context"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
)

// MixRows returns shares·rows, summed in float64. Unlike [Sparse] it reads only
// the rows that have a share, so one short text costs little in a large space.
func MixRows(ctx context.Context, shares csr.Matrix[float64], rows Dense[float32]) (Dense[float32], error) {
	kernels, mixed := kernel.For[float64](), NewDense[float32](shares.Rows, rows.Cols)
	return mixed, parallel.Spans(ctx, csr.Split(shares.Offsets, csr.Grain/16), func(_, lo, hi int) error {
		sum, term := make([]float64, rows.Cols), make([]float64, rows.Cols)
		for i := lo; i < hi; i++ {
			clear(sum)
			columns, values := shares.Row(i)
			for k, j := range columns {
				kernel.Scale(term, rows.Row(int(j)), 1)
				kernels.Axpy(values[k], term, sum)
			}
			kernel.Scale(mixed.Row(i), sum, 1)
		}
		return nil
	})
}
