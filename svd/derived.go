package svd

import (
	"context"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/parallel"
)

// timesDerivedV returns dimensions lo to hi of x·V for a model that keeps Aᵀ and
// not V. That is x·Aᵀ·U·Σ⁻¹, multiplied from whichever end is cheaper; neither
// way holds more than a few columns of V.
func (f *factors) timesDerivedV(ctx context.Context, x csr.Matrix[float64], lo, hi int) (dense, error) {
	const (
		perScalar = 2   // the cost of a cell added on its own, in cells multiplied by a block
		perDense  = 0.1 // and of an element of a dense product
	)
	x, t := f.inStoredColumns(x), cellsOf(f.transpose)
	u, product := f.u.ColRange(lo, hi), linalg.NewDense[float64](x.Rows, hi-lo)
	fromLeft := perDense * float64(x.Rows) * float64(u.Rows) * float64(u.Cols)
	for _, j := range x.Columns {
		fromLeft += perScalar * float64(t.Offsets[j+1]-t.Offsets[j])
	}
	multiply := multiplyFromRight
	if blocks := (u.Cols + 7) / 8; fromLeft < float64(len(t.Values)+len(x.Values))*float64(blocks) {
		multiply = multiplyFromLeft
	}
	if err := multiply(ctx, product, x, t, u); err != nil {
		return product, err
	}
	return product, linalg.ScaleColsParallel(ctx, product, linalg.Powers(f.values[lo:hi], -1))
}

// inStoredColumns renumbers the columns of x. Cells in the others become zeros.
func (f *factors) inStoredColumns(x csr.Matrix[float64]) csr.Matrix[float64] {
	if f.cols.used == nil {
		return x
	}
	columns, values := make([]int32, len(x.Columns)), make([]float64, len(x.Values))
	for k, j := range x.Columns {
		if stored := f.cols.storedAt(int(j)); stored >= 0 {
			columns[k], values[k] = int32(stored), x.Values[k]
		}
	}
	x.Cols, x.Columns, x.Values = f.cols.stored(), columns, values
	return x
}

// multiplyFromLeft sets dst to (x·t)·u, a few rows at a time.
func multiplyFromLeft(ctx context.Context, dst dense, x, t csr.Matrix[float64], u dense) error {
	const batch = 8
	scratch := make([]linalg.Buffer[float64], parallel.Workers(ctx))
	return parallel.Range(ctx, x.Rows, batch, func(worker, lo, hi int) error {
		overlaps := scratch[worker].Dense(hi-lo, t.Cols)
		clear(overlaps.Data)
		for i := lo; i < hi; i++ {
			sums := overlaps.Row(i - lo)
			features, weights := x.Row(i)
			for n, j := range features {
				rows, values := t.Row(int(j))
				for k, row := range rows {
					sums[row] += weights[n] * values[k]
				}
			}
		}
		kernels := kernel.For[float64]()
		for row := range u.Rows {
			for i := lo; i < hi; i++ {
				if overlap := overlaps.Row(i - lo)[row]; overlap != 0 {
					kernels.Axpy(overlap, u.Row(row), dst.Row(i))
				}
			}
		}
		return nil
	})
}

// multiplyFromRight sets dst to x·(t·u), a block of columns at a time.
func multiplyFromRight(ctx context.Context, dst dense, x, t csr.Matrix[float64], u dense) error {
	outer, inner, block := linalg.NewSparse(x), linalg.NewSparse(t), linalg.NewBlock[float64](t.Rows)
	defer block.Release()
	for lo := 0; lo < u.Cols; lo += block.Cols {
		hi := min(lo+block.Cols, u.Cols)
		mid := block.ColRange(0, hi-lo)
		if err := inner.Apply(ctx, linalg.Products[float64]{X: u.ColRange(lo, hi), Mid: mid}); err != nil {
			return err
		}
		if err := outer.Apply(ctx, linalg.Products[float64]{X: mid, Mid: dst.ColRange(lo, hi)}); err != nil {
			return err
		}
	}
	return nil
}
