package krylov

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/linalg"
)

type dense = linalg.Dense[float64]

// room is the memory that extraction works in. Until then it can hold a basis,
// which saves the system from clearing as many fresh pages again.
type room struct {
	left  dense // for A·V, and then U; it may be empty, to go without U
	image dense // for AᵀA·V
}

func newRoom(rows, cols, width int, skipU bool) (r room) {
	if r.image = linalg.NewDense[float64](cols, width); !skipU {
		r.left = linalg.NewDense[float64](rows, width)
	}
	return r
}

// fromGram returns the k best triplets whose right vectors lie in the span of v,
// in one pass over A. It measures the residuals ‖Aᵀ·u − σ·v‖; the others are
// zero, since u is defined as A·v/σ. It works through VᵀAᵀAV, so σ₁/σₖ must be
// moderate. The columns of v must be nearly orthonormal, and are overwritten.
func fromGram(ctx context.Context, op linalg.Operator[float64], v dense, k int, in room) (r Result, err error) {
	defer in.image.Release()
	if err := op.Apply(ctx, linalg.Products[float64]{X: v, Mid: in.left, Y: in.image}); err != nil {
		return r, err
	}
	clearUnreached(v, in.image)
	squares, rotation, err := rayleighRitz(ctx, v, in.image, k)
	if err != nil {
		return r, err
	}
	if r.V, err = linalg.MulInPlace(ctx, v, rotation); err != nil {
		return r, err
	}
	image, err := linalg.MulInPlace(ctx, in.image, rotation)
	if err != nil {
		return r, err
	}
	if r.Residuals, err = distances(ctx, image, r.V, squares); err != nil {
		return r, err
	}
	for _, square := range squares {
		r.Values = append(r.Values, root(square))
	}
	inverses := linalg.Powers(r.Values, -1)
	floats.Mul(r.Residuals, inverses)
	if in.left.Cols > 0 {
		rotation.ScaleCols(inverses)
		r.U, err = linalg.MulInPlace(ctx, in.left, rotation)
	}
	return r, err
}

// fromRitz takes Lanczos at its word and only adds U = A·V·Σ⁻¹. The vectors are
// then orthonormal to the precision of the iteration.
func fromRitz(ctx context.Context, op linalg.Operator[float64], found pairs, in room) (Result, error) {
	in.image.Release()
	r := Result{linalg.Triplets{Values: found.values, U: in.left, V: found.vectors}, found.residuals}
	if r.U.Cols == 0 {
		return r, nil
	}
	if err := op.Apply(ctx, linalg.Products[float64]{X: r.V, Mid: r.U}); err != nil {
		return r, err
	}
	return r, linalg.ScaleColsParallel(ctx, r.U, linalg.Powers(r.Values, -1))
}

// rayleighRitz returns the k largest Ritz values of a symmetric operator that
// takes v to image, and the combinations of v that are their vectors.
func rayleighRitz(ctx context.Context, v, image dense, k int) (values []float64, rotation dense, err error) {
	polish, err := inverseRoot(ctx, v)
	if err != nil {
		return nil, rotation, err
	}
	projected, err := linalg.Symmetric(ctx, v, image)
	if err != nil {
		return nil, rotation, err
	}
	if projected, err = linalg.Product(ctx, polish, projected, polish); err != nil {
		return nil, rotation, err
	}
	if values, rotation, err = linalg.Eigenpairs(ctx, projected, k); err != nil {
		return nil, rotation, err
	}
	rotation, err = linalg.Product(ctx, polish, rotation)
	return values, rotation, err
}

// inverseRoot returns (vᵀv)^(−½), by which nearly orthonormal columns become
// orthonormal. For vᵀv = I + E it is I − E/2 + 3E²/8 − 5E³/16, which is exact in
// float64 when E is the rounding error of float32.
func inverseRoot(ctx context.Context, v dense) (dense, error) {
	e, err := linalg.Symmetric(ctx, v, v)
	if err != nil {
		return e, err
	}
	addToDiagonal(e, -1)
	series := linalg.NewDense[float64](e.Rows, e.Cols)
	linalg.Scale(series, e, -5.0/16)
	for _, coefficient := range []float64{3.0 / 8, -1.0 / 2} {
		addToDiagonal(series, coefficient)
		if series, err = linalg.Product(ctx, series, e); err != nil {
			return e, err
		}
	}
	addToDiagonal(series, 1)
	return series, nil
}

func addToDiagonal(m dense, x float64) {
	for i := range m.Rows {
		m.Row(i)[i] += x
	}
}

// fromProduct is [fromGram] for any spectrum, by an SVD of A·V, and measures both
// residuals. If v has no columns it stands for the whole space. Values below
// noise become zero.
func fromProduct(ctx context.Context, op linalg.Operator[float64], v dense, k int, noise float64) (r Result, err error) {
	if r.Triplets, err = productSVD(ctx, op, v, k); err != nil {
		return r, err
	}
	for i, value := range r.Values {
		if value < noise {
			r.Values[i] = 0
		}
	}
	r.Residuals, err = residuals(ctx, op, r.Triplets)
	return r, err
}

func productSVD(ctx context.Context, op linalg.Operator[float64], v dense, k int) (t linalg.Triplets, err error) {
	rows, cols := op.Dims()
	whole := v.Cols == 0
	if whole {
		v = linalg.Identity(cols)
	} else {
		polish, err := inverseRoot(ctx, v)
		if err != nil {
			return t, err
		}
		if v, err = linalg.MulInPlace(ctx, v, polish); err != nil {
			return t, err
		}
	}
	image := linalg.NewDense[float64](rows, v.Cols)
	defer image.Release()
	if err := op.Apply(ctx, linalg.Products[float64]{X: v, Mid: image}); err != nil {
		return t, err
	}
	if t, err = linalg.SVD(ctx, image, k); err == nil && !whole {
		t.V, err = linalg.MulInPlace(ctx, v, t.V)
	}
	return t, err
}

// residuals returns the larger of ‖A·v − σ·u‖ and ‖Aᵀ·u − σ·v‖ for each triplet,
// after [clearUnreached].
func residuals(ctx context.Context, op linalg.Operator[float64], t linalg.Triplets) ([]float64, error) {
	k := len(t.Values)
	worst := make([]float64, k)
	sound := 0 // triplets whose vectors owe nothing to the null space
	for sound < k && t.Values[sound] > 1e-6*t.Values[0] {
		sound++
	}
	left, right := linalg.NewDense[float64](t.U.Rows, k), linalg.NewDense[float64](t.V.Rows, k)
	for _, side := range []struct {
		job            linalg.Products[float64]
		image, vectors dense
	}{
		{linalg.Products[float64]{X: t.V, Mid: left}, left, t.U},
		{linalg.Products[float64]{Mid: t.U, Y: right}, right, t.V},
	} {
		if err := op.Apply(ctx, side.job); err != nil {
			return nil, err
		}
		clearUnreached(side.vectors.ColRange(0, sound), side.image)
		lengths, err := distances(ctx, side.image, side.vectors, t.Values)
		if err != nil {
			return nil, err
		}
		side.image.Release()
		for i, r := range lengths {
			worst[i] = max(worst[i], r)
		}
	}
	return worst, nil
}

// clearUnreached zeroes the rows of vectors where their image is zero, as it is
// for an empty row or column of A. They hold only a trace of the random start,
// which a cosine would take for a direction.
func clearUnreached(vectors, image dense) {
	for i := range image.Rows {
		if !slices.ContainsFunc(image.Row(i), func(x float64) bool { return x != 0 }) {
			clear(vectors.Row(i))
		}
	}
}

// distances returns the length of each column of a − b·diag(factors).
func distances(ctx context.Context, a, b dense, factors []float64) ([]float64, error) {
	const height = 256
	lengths, chunks := make([]float64, a.Cols), (a.Rows+height-1)/height
	err := new(linalg.Accumulator[float64]).Sum(ctx, lengths, chunks, chunks, func(_, chunk int, sums []float64) {
		for i := chunk * height; i < min((chunk+1)*height, a.Rows); i++ {
			x, y, factors := a.Row(i)[:len(sums)], b.Row(i)[:len(sums)], factors[:len(sums)]
			for j := range sums {
				d := x[j] - factors[j]*y[j]
				sums[j] += d * d
			}
		}
	})
	for j, square := range lengths {
		lengths[j] = math.Sqrt(square)
	}
	return lengths, err
}
