package linalg

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
)

// ErrNotFinite reports NaN or an infinity where a solver needs numbers.
var ErrNotFinite = errors.New("a product is not finite")

// Eigen is the eigendecomposition of a symmetric matrix.
//
// Householder reflections make the matrix tridiagonal, and the implicit QL
// iteration makes it diagonal. Both are only recorded. An eigenvector is a unit
// vector taken back through them, so each costs O(n²), only those asked for are
// formed, and they are orthogonal however close their eigenvalues are.
type Eigen struct {
	Values []float64 // falling

	position   []int          // of each value on the final diagonal
	reflectors Dense[float64] // row i holds x, for the reflection I − x·xᵀ of the first i coordinates
	sweeps     []sweep
}

// A sweep is a chain of plane rotations, listed in the order that undoes them.
type sweep struct {
	first     int
	rotations []float64
}

// NewEigen decomposes a, of which it reads the upper triangle.
func NewEigen(ctx context.Context, a Dense[float64]) (*Eigen, error) {
	n, largest := a.Rows, 0.0
	for i := range n {
		for _, v := range a.Row(i)[i:] {
			if size := math.Abs(v); !(size <= largest) {
				if largest = size; !(size <= math.MaxFloat64) {
					return nil, ErrNotFinite
				}
			}
		}
	}
	scale := UnitScale(largest)
	work := NewDense[float64](RoundUp(n, 8), RoundUp(n, 8)|8) // an odd number of lines spreads rows over the cache
	Scale(work, a, scale)
	MirrorUpper(work.RowRange(0, n))
	diagonal, beside, err := tridiagonalize(ctx, work, n)
	if err != nil {
		return nil, err
	}
	e := &Eigen{Values: make([]float64, n), position: make([]int, n), reflectors: work}
	if e.sweeps, err = diagonalize(ctx, diagonal, beside); err != nil {
		return nil, err
	}
	for i := range e.position {
		e.position[i] = i
	}
	slices.SortStableFunc(e.position, func(i, j int) int { return cmp.Compare(diagonal[j], diagonal[i]) })
	for i, at := range e.position {
		e.Values[i] = diagonal[at] / scale
	}
	return e, nil
}

// UnitScale returns the power of two that brings size to about 1. Multiplying by it is exact.
func UnitScale(size float64) float64 {
	_, exponent := math.Frexp(size)
	return math.Ldexp(1, max(-1022, min(-exponent, 1023)))
}

// Eigenpairs returns the k largest eigenvalues of a, and their vectors as columns.
func Eigenpairs(ctx context.Context, a Dense[float64], k int) ([]float64, Dense[float64], error) {
	e, err := NewEigen(ctx, a)
	if err != nil {
		return nil, Dense[float64]{}, err
	}
	vectors, err := e.Leading(ctx, k)
	return e.Values[:k], vectors, err
}

// Leading returns the vectors of the k largest values as columns.
func (e *Eigen) Leading(ctx context.Context, k int) (Dense[float64], error) {
	n := len(e.Values)
	dst := NewDense[float64](n, k)
	return dst, parallel.Range(ctx, k, kernel.StripCols, func(_, lo, hi int) error {
		strip := NewDense[float64](n, kernel.StripCols)
		for j, at := range e.position[lo:hi] {
			strip.Row(at)[j] = 1
		}
		for _, s := range slices.Backward(e.sweeps) {
			kernel.RotateStrip(strip.Data[s.first*kernel.StripCols:], s.rotations)
		}
		for i := 2; i < n; i++ {
			kernel.ReflectStrip(strip.Data, e.reflectors.Row(i)[:i])
		}
		Copy(dst.ColRange(lo, hi), strip.ColRange(0, hi-lo))
		return nil
	})
}
