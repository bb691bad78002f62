package linalg

import "math"

// gramFactor splits a block w into (w·inverse)·r.
type gramFactor struct {
	r, inverse Dense[float64]
	weak       []bool // columns of w·inverse that may be mostly rounding error
	settled    bool   // w·inverse is orthonormal to working precision
}

// factorGram is a pivoted Cholesky factorization of gram = wᵀ·w, which it
// overwrites, that goes through however dependent the columns are. A column of
// which too little is left to measure is only scaled up, for the next pass.
//
// Rounding errors are relative to lengths, those of the columns before they were
// projected. The caller needs w·weights to survive, so the column that carries
// most of that goes first, which keeps the product with the inverse stable.
func factorGram[T Float](gram Dense[float64], lengths []float64, weights Dense[float64]) gramFactor {
	const mostGrowth = 4 // of a squared rounding error, in a pass that may be the last
	n, epsilon := gram.Rows, Epsilon[T]()
	f := gramFactor{r: NewDense[float64](n, n), inverse: Identity(n), weak: make([]bool, n), settled: true}
	noise, weight, done := make([]float64, n), make([]float64, n), make([]bool, n)
	for j, length := range lengths {
		floor := epsilon * max(length, tiny[T]())
		noise[j], weight[j] = max(epsilon*gram.Row(j)[j], floor*floor), norm(weights.Row(j))
	}
	left := func(j int) float64 { return math.Sqrt(max(gram.Row(j)[j], noise[j])) }
	for range n {
		p := -1
		for j := range n {
			if !done[j] && (p < 0 || left(j)*weight[j] > left(p)*weight[p]) {
				p = j
			}
		}
		pivot, r := left(p), f.r.Row(p)
		done[p], f.weak[p], r[p] = true, gram.Row(p)[p] < 64*noise[p], pivot
		growth := 0.0
		for i, length := range lengths {
			row := f.inverse.Row(i)
			row[p] /= pivot
			growth += row[p] * row[p] * length * length
		}
		f.settled = f.settled && !f.weak[p] && growth <= mostGrowth
		if !f.weak[p] {
			f.eliminate(gram, p, done)
		}
	}
	return f
}

// eliminate takes the direction of column p out of the columns that are not done.
func (f gramFactor) eliminate(gram Dense[float64], p int, done []bool) {
	r := f.r.Row(p)
	for j, v := range gram.Row(p) {
		if !done[j] {
			r[j] = v / r[p]
		}
	}
	for i := range gram.Rows {
		remaining, inverse := gram.Row(i), f.inverse.Row(i)
		for j, v := range r {
			if !done[j] {
				remaining[j] -= r[i] * v
				inverse[j] -= inverse[p] * v
			}
		}
	}
}
