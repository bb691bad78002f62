package linalg

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/semspace/semspace/internal/kernel"
)

// Triplets are singular values, falling, with their vectors as columns.
type Triplets struct {
	Values []float64
	U, V   Dense[float64]
}

// Powers raises singular values to the power p. Zeros stay zero whatever p is,
// since their vectors say nothing about the data.
func Powers(values []float64, p float64) []float64 {
	raised := make([]float64, len(values))
	for i, value := range values {
		if value > 0 {
			raised[i] = math.Pow(value, p)
		}
	}
	return raised
}

// SVD returns the k leading singular triplets of a, which must have at least as
// many rows as columns and a moderate scale. Both residuals of each are a small
// multiple of ε·σ₁, and the vectors are orthonormal, also where σ is zero.
func SVD(ctx context.Context, a Dense[float64], k int) (Triplets, error) {
	const cached = 1 << 14 // elements that Jacobi sweeps cover faster than a QR factorization
	if a.Rows < 2*a.Cols || a.Rows*a.Cols <= cached {
		return jacobi(ctx, a, k)
	}
	q, r, err := QR(ctx, a)
	if err != nil {
		return Triplets{}, err
	}
	defer q.Release()
	t, err := jacobi(ctx, r, k)
	if err != nil {
		return Triplets{}, err
	}
	t.U, err = q.Times(ctx, t.U)
	return t, err
}

// QR factors a tall matrix into an orthonormal basis and a square matrix.
func QR[T Float](ctx context.Context, a Dense[T]) (q Basis[T], r Dense[float64], err error) {
	if q, err = ToBasis[T](ctx, a); err == nil {
		r, err = NewOrthogonalizer[T](0).Orthonormalize(ctx, q, a.Cols)
	}
	return q, r, err
}

// ZeroBelow is the size, relative to σ₁, below which a singular value cannot be
// told from rounding error, and is reported as zero.
const ZeroBelow = 32 * 0x1p-52

// jacobi rotates pairs of columns until all are orthogonal (Hestenes, 1958). It
// starts from the eigenvectors of aᵀa, which leave it only the small values to sort out.
func jacobi(ctx context.Context, a Dense[float64], k int) (Triplets, error) {
	m, n := a.Rows, a.Cols
	gram, err := Symmetric(ctx, a, a)
	if err != nil {
		return Triplets{}, err
	}
	squares, y, err := Eigenpairs(ctx, gram, n)
	if err != nil {
		return Triplets{}, err
	}
	// Row j of pairs is column j of a·y and then column j of y, each padded to whole lines.
	split := RoundUp(m, 8)
	stacked := NewDense[float64](split+RoundUp(n, 8), n)
	if err := Mul(ctx, stacked.RowRange(0, m), a, y); err != nil {
		return Triplets{}, err
	}
	Copy(stacked.RowRange(split, split+n), y)
	pairs := stacked.T()
	zero := ZeroBelow * math.Sqrt(squares[0])
	lengths, err := orthogonalizeRows(ctx, pairs, split, zero/8)
	if err != nil {
		return Triplets{}, err
	}

	order := make([]int, n)
	for j := range order {
		order[j] = j
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(lengths[j], lengths[i]) })
	values, left, right := make([]float64, k), NewDense[float64](k, m), NewDense[float64](k, n)
	filler := NewOrthogonalizer[float64](0)
	for i, j := range order[:k] {
		if err := ctx.Err(); err != nil {
			return Triplets{}, err
		}
		v := pairs.Row(j)[split:][:n]
		drift := norm(v) // from the rounding of many rotations
		kernel.For[float64]().Axpy(1/drift, v, right.Row(i))
		if lengths[j] > zero {
			values[i] = lengths[j] / drift
			kernel.For[float64]().Axpy(1/lengths[j], pairs.Row(j)[:m], left.Row(i))
		} else {
			filler.Randomize(left.RowRange(i, i+1))
			orthonormalizeLast(left.RowRange(0, i+1))
		}
	}
	return Triplets{Values: values, U: left.T(), V: right.T()}, nil
}

// orthogonalizeRows rotates whole rows until their first m elements are
// orthogonal, and returns the lengths of those. It ignores rows shorter than floor.
func orthogonalizeRows(ctx context.Context, rows Dense[float64], m int, floor float64) ([]float64, error) {
	const mostSweeps = 60
	kernels, epsilon := kernel.For[float64](), Epsilon[float64]()
	lengths := make([]float64, rows.Rows)
	for i := range lengths {
		lengths[i] = norm(rows.Row(i)[:m])
	}
	for range mostSweeps {
		worst := 0.0
		for i := range rows.Rows {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			x := rows.Row(i)
			for j := i + 1; j < rows.Rows && lengths[i] > floor; j++ {
				if lengths[j] <= floor {
					continue
				}
				y := rows.Row(j)
				dot := kernels.Dot(x[:m], y)
				cosine := math.Abs(dot) / (lengths[i] * lengths[j])
				if cosine <= 2*epsilon {
					continue
				}
				cot := (lengths[i] - lengths[j]) * (lengths[i] + lengths[j]) / (2 * dot) // of twice the angle
				tan := 1 / (cot + math.Copysign(math.Sqrt(1+cot*cot), cot))
				cos := 1 / math.Sqrt(1+tan*tan)
				kernels.Rotate(x, y, cos, cos*tan)
				lengths[i], lengths[j] = norm(x[:m]), norm(y[:m])
				worst = max(worst, cosine)
			}
		}
		if worst <= 16*epsilon {
			break
		}
	}
	return lengths, nil
}

// orthonormalizeLast makes the last row a unit vector orthogonal to the others, which are orthonormal.
func orthonormalizeLast(rows Dense[float64]) {
	kernels, last := kernel.For[float64](), rows.RowRange(rows.Rows-1, rows.Rows)
	for range 2 {
		for i := range rows.Rows - 1 {
			kernels.Axpy(-kernels.Dot(rows.Row(i), last.Data), rows.Row(i), last.Data)
		}
		Scale(last, last, 1/norm(last.Data))
	}
}
