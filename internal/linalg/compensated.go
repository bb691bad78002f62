package linalg

import (
	"context"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/parallel"
)

// Compensated is the [Operator] of a CSR matrix with Kahan's summation. It is
// several times slower than [Sparse], whose rounding errors can grow with the
// length of a row or column when many of its terms are alike.
type Compensated csr.Matrix[float64]

// Dims returns the shape of the matrix.
func (c Compensated) Dims() (rows, cols int) { return c.Rows, c.Cols }

// Apply implements [Operator].
func (c Compensated) Apply(ctx context.Context, job Products[float64]) error {
	if !job.Mid.given() {
		job.Mid = NewDense[float64](c.Rows, job.X.Cols)
	}
	if job.X.given() {
		if err := c.multiply(ctx, job.Mid, job.X, false); err != nil {
			return err
		}
	}
	if job.Y.given() {
		return c.multiply(ctx, job.Y, job.Mid, true)
	}
	return nil
}

func (c Compensated) multiply(ctx context.Context, dst, x Dense[float64], transpose bool) error {
	const width = 4 // columns of x in one task
	return parallel.Range(ctx, x.Cols, width, func(_, lo, hi int) error {
		sums, lost := NewDense[float64](dst.Rows, hi-lo), NewDense[float64](dst.Rows, hi-lo)
		for i := range c.Rows {
			if i%64 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			for k := c.Offsets[i]; k < c.Offsets[i+1]; k++ {
				to, from := i, int(c.Columns[k])
				if transpose {
					to, from = from, to
				}
				addCompensated(sums.Row(to), lost.Row(to), c.Values[k], x.Row(from)[lo:hi])
			}
		}
		Copy(dst.ColRange(lo, hi), sums)
		return nil
	})
}

// addCompensated adds factor·x to sums, and keeps in lost what rounding took from them.
func addCompensated(sums, lost []float64, factor float64, x []float64) {
	for j, v := range x {
		term := factor*v + lost[j]
		sum := sums[j] + term
		sums[j], lost[j] = sum, term-(sum-sums[j])
	}
}
