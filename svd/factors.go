package svd

import (
	"context"
	"math"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/parallel"
)

// factors are a decomposition, shared by the models that are views of it.
type factors struct {
	rows, cols axis
	values     []float64
	residuals  []float64
	centring   *centring // nil but for a PCA
	shares     []float64 // of the squared norm; nil if that is unknown

	u, v dense // for the rows and columns in use; u is empty after trimming
	// placed is A·V·Σ⁻¹, which takes the place of u in the vectors of a rough fit to a
	// wide matrix, so that they are where projection puts the rows. Elsewhere it is empty.
	placed dense
	// transpose is Aᵀ, kept in place of a larger v, which is Aᵀ·U·Σ⁻¹.
	transpose *dsm.Matrix
}

// rightVectors returns dimensions lo to hi of the given stored rows of V, or of
// all of them if the list is nil. A negative row gives zeros. The result may be
// part of f and must not be changed.
func (f *factors) rightVectors(ctx context.Context, rows []int, lo, hi int) (dense, error) {
	if f.transpose == nil {
		if rows == nil {
			return f.v.ColRange(lo, hi), nil
		}
		return pick(ctx, f.v.ColRange(lo, hi), rows)
	}
	t := cellsOf(f.transpose)
	if rows != nil {
		t = pickRows(t, rows)
	}
	v := linalg.NewDense[float64](t.Rows, hi-lo)
	if err := linalg.NewSparse(t).Apply(ctx, linalg.Products[float64]{X: f.u.ColRange(lo, hi), Mid: v}); err != nil {
		return v, err
	}
	return v, linalg.ScaleColsParallel(ctx, v, linalg.Powers(f.values[lo:hi], -1))
}

// pick copies the given rows of m. A negative row gives zeros.
func pick(ctx context.Context, m dense, rows []int) (dense, error) {
	picked := linalg.NewDense[float64](len(rows), m.Cols)
	return picked, linalg.EachRowRange(ctx, picked, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if rows[i] >= 0 {
				copy(picked.Row(i), m.Row(rows[i]))
			}
		}
	})
}

// pickRows is pick for a sparse matrix.
func pickRows(a csr.Matrix[float64], rows []int) csr.Matrix[float64] {
	picked := csr.Matrix[float64]{Rows: len(rows), Cols: a.Cols, Offsets: make([]int, len(rows)+1)}
	for i, row := range rows {
		if row >= 0 {
			columns, values := a.Row(row)
			picked.Columns, picked.Values = append(picked.Columns, columns...), append(picked.Values, values...)
		}
		picked.Offsets[i+1] = len(picked.Values)
	}
	return picked
}

// fixSigns makes the largest entry of each column of U positive, the first on ties.
func (f *factors) fixSigns(ctx context.Context) error {
	const (
		height = 1024
		tie    = 1 + 1e-9 // entries this close differ by rounding alone
	)
	takeLarger := func(peaks, row []float64) {
		for j, v := range row[:len(peaks)] {
			if math.Abs(v) > tie*math.Abs(peaks[j]) {
				peaks[j] = v
			}
		}
	}
	partial := linalg.NewDense[float64]((f.u.Rows+height-1)/height, f.u.Cols)
	err := parallel.Range(ctx, f.u.Rows, height, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			takeLarger(partial.Row(lo/height), f.u.Row(i))
		}
		return nil
	})
	if err != nil {
		return err
	}
	signs := make([]float64, f.u.Cols)
	for i := range partial.Rows {
		takeLarger(signs, partial.Row(i))
	}
	for j, peak := range signs {
		signs[j] = math.Copysign(1, peak)
	}
	for _, vectors := range []dense{f.u, f.v, f.placed} {
		if err := linalg.ScaleColsParallel(ctx, vectors, signs); err != nil {
			return err
		}
	}
	return nil
}
