package similarity

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
)

// Sum is the sum of its parts. Like every composition it takes the vectors as
// they are stored, and may have any row as a neighbour, its own parts included.
func Sum(parts ...Query) Query {
	return elementwise(parts, func(u, v float64) float64 { return u + v })
}

// Product is the element-wise product of its parts.
func Product(parts ...Query) Query {
	return elementwise(parts, func(u, v float64) float64 { return u * v })
}

// Scaled is q times a factor. A [Sum] of such is a weighted sum.
func Scaled(factor float64, q Query) Query {
	return composed([]Query{q}, nil, func(v *vector) { floats.Scale(factor, v.values) })
}

// Dilation stretches v along u by lambda: (u·u)·v + (lambda − 1)·(u·v)·u.
func Dilation(u, v Query, lambda float64) Query {
	return composed([]Query{u, v}, func(w *worker, u, v *vector) error {
		_, a, b := w.align(u, v)
		uu, uv := kernel.Fold(kernel.Product, a, a), kernel.Fold(kernel.Product, a, b)
		w.combine(u, v, func(u, v float64) float64 { return uu*v + (lambda-1)*uv*u })
		return nil
	}, nil)
}

// Convolution is the circular convolution of u and v, whose element i is the
// sum over j of u[j]·v[(i − j) mod n]. It is dense, and limited to 2²⁴ columns.
func Convolution(u, v Query) Query {
	return composed([]Query{u, v}, func(w *worker, u, v *vector) error {
		if w.cols > 1<<24 {
			return fmt.Errorf("similarity: a convolution of %d columns passes the limit of %d", w.cols, 1<<24)
		}
		u.values = convolve(w.spread(u), w.spread(v))
		w.gather(u)
		return nil
	}, nil)
}

// convolve pads to a power of two, since the transform is quadratic in a prime length.
func convolve(u, v []float64) []float64 {
	n, padded := len(u), 2
	if n == 0 {
		return u
	}
	for padded < 2*n {
		padded *= 2
	}
	fft := fourier.NewFFT(padded)
	transform := func(x []float64) []complex128 {
		return fft.Coefficients(nil, slices.Concat(x, make([]float64, padded-n)))
	}
	spectrum := transform(u)
	for i, c := range transform(v) {
		spectrum[i] *= c / complex(float64(padded), 0)
	}
	linear := fft.Sequence(nil, spectrum)
	result := floats.AddTo(make([]float64, n), linear[:n], linear[n:2*n])
	// What is only the transform's rounding must be zero, and above all not negative.
	noise := 16 * linalg.Epsilon[float64]() * floats.Norm(u, 2) * floats.Norm(v, 2)
	for i, r := range result {
		if math.Abs(r) < noise {
			result[i] = 0
		}
	}
	return result
}

func elementwise(parts []Query, f func(u, v float64) float64) Query {
	return composed(slices.Clone(parts), func(w *worker, u, v *vector) error {
		w.combine(u, v, f)
		return nil
	}, nil)
}

// composed starts from the first part, joins each of the others to it, and then applies finish, if any.
func composed(parts []Query, join func(w *worker, u, v *vector) error, finish func(v *vector)) Query {
	return Query{kind: composition, compose: func(w *worker, dst *vector) error {
		if len(parts) == 0 {
			return errors.New("similarity: a composition needs at least one part")
		}
		if _, err := w.evaluate(dst, parts[0]); err != nil {
			return err
		}
		var next vector
		for _, part := range parts[1:] {
			if _, err := w.evaluate(&next, part); err != nil {
				return err
			}
			if err := join(w, dst, &next); err != nil {
				return err
			}
		}
		if finish != nil {
			finish(dst)
		}
		return nil
	}}
}

// combine sets each element of u to f of it and that of v. Zeros must give zero.
func (w *worker) combine(u, v *vector, f func(u, v float64) float64) {
	columns, a, b := w.align(u, v)
	if w.dense != nil {
		for i := range a {
			a[i] = f(a[i], b[i])
		}
		return
	}
	u.columns, u.values = make([]int32, 0, len(columns)), u.values[:0]
	for k, j := range columns {
		if value := f(a[k], b[k]); value != 0 {
			u.columns, u.values = append(u.columns, j), append(u.values, value)
		}
	}
}
