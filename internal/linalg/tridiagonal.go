package linalg

import (
	"context"
	"errors"
	"math"

	"github.com/semspace/semspace/internal/kernel"
)

// tridiagonalize reduces the leading n × n part of a, last row first, and leaves
// each row's reflector in its place. beside[i] couples i and i+1.
//
// A reflection changes the rest of the matrix by −v·wᵀ − w·vᵀ. That is put off
// until the next reflection multiplies by the matrix, so that the two share a
// pass over memory, which is what bounds them.
func tridiagonalize(ctx context.Context, a Dense[float64], n int) (diagonal, beside []float64, err error) {
	kernels, vectors := kernel.For[float64](), NewDense[float64](6, a.Rows)
	v, w, x, y := vectors.Row(0), vectors.Row(1), vectors.Row(2), vectors.Row(3)
	diagonal, beside = vectors.Row(4)[:n], vectors.Row(5)[:n]
	for i := n - 1; i >= 0; i-- {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		row := a.Row(i)[:i+1]
		kernels.Axpy(-v[i], w[:i+1], row)
		kernels.Axpy(-w[i], v[:i+1], row)
		diagonal[i], v[i], w[i] = row[i], 0, 0
		if i == 0 {
			break
		}
		beside[i-1] = makeReflector(row[:i])
		clear(x[copy(x, row[:i]):])
		clear(y)
		kernel.SymmetricStep(a.Data, a.Stride, i, v, w, x, y)
		clear(y[i:])
		kernels.Axpy(-kernels.Dot(x[:i], y)/2, x[:i], y)
		v, w, x, y = x, y, v, w
	}
	return diagonal, beside, nil
}

// makeReflector replaces row by an x for which (I − x·xᵀ)·row is zero but for
// its last element, which it returns.
func makeReflector(row []float64) float64 {
	const negligible = 1e-100 // beside elements of about 1, and safe from underflow when squared
	last := len(row) - 1
	pivot, rest := row[last], norm(row[:last])
	if rest < negligible {
		clear(row)
		return pivot
	}
	length := math.Copysign(math.Sqrt(pivot*pivot+rest*rest), pivot)
	row[last] += length
	scale := 1 / math.Sqrt(length*row[last])
	for j := range row {
		row[j] *= scale
	}
	return -length
}

// diagonalize runs the implicit QL iteration with Wilkinson's shift on a
// tridiagonal matrix with elements of about 1, leaving the eigenvalues in d.
func diagonalize(ctx context.Context, d, e []float64) ([]sweep, error) {
	const mostSweeps = 100 // for one eigenvalue; it takes two on average
	n, epsilon := len(d), Epsilon[float64]()
	var sweeps []sweep
	var store []float64
	for top := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for tries := 0; ; tries++ {
			// Small values get more than their share of accuracy, unless that takes long:
			// a shift is lost in rounding when the sweep comes past much larger elements.
			bottom, floor := top, math.Ldexp(1, min(tries/2-10, 2))
			for bottom < n-1 && math.Abs(e[bottom]) > epsilon/2*(math.Abs(d[bottom])+math.Abs(d[bottom+1])+floor) {
				bottom++
			}
			if bottom == top {
				break
			}
			if tries == mostSweeps {
				return nil, errors.New("the QL iteration did not converge")
			}
			size := 2 * (bottom - top)
			if len(store) < size {
				store = make([]float64, max(size, min(2*n*n, 1<<17)))
			}
			chase(d[top:bottom+1], e[top:bottom+1], store[:size])
			sweeps, store = append(sweeps, sweep{top, store[:size]}), store[size:]
		}
	}
	return sweeps, nil
}

// chase makes one shifted sweep over an unreduced tridiagonal matrix, from the
// bottom up, and records the inverse of the rotation in each plane (i, i+1).
func chase(d, e, rotations []float64) {
	last := len(d) - 1
	half := (d[1] - d[0]) / 2
	shift := d[0] - e[0]*e[0]/(half+math.Copysign(math.Sqrt(half*half+e[0]*e[0]), half))

	// Each rotation folds the bulge into the element below it, its pivot.
	pivot, cos, sin, moved := d[last]-shift, 1.0, 1.0, 0.0
	for i := last - 1; i >= 0; i-- {
		bulge, coupling := sin*e[i], cos*e[i]
		length := math.Sqrt(bulge*bulge + pivot*pivot)
		if length < 1e-140 { // the squares may have underflowed
			length = math.Hypot(bulge, pivot)
		}
		if cos, sin = 1, 0; length > 0 {
			cos, sin = pivot/length, bulge/length
		}
		e[i+1] = length
		lower := d[i+1] - moved
		mixed := (d[i]-lower)*sin + 2*cos*coupling
		moved = sin * mixed
		d[i+1] = lower + moved
		pivot = cos*mixed - coupling
		rotations[2*i], rotations[2*i+1] = cos, sin
	}
	d[0] -= moved
	e[0], e[last] = pivot, 0
}
