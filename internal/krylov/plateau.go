package krylov

import "math"

// A probation keeps a process going that has converged on a plateau: more nearly
// equal values than a block can see. Its vectors are then random mixtures of all
// of them, in which a slightly larger value weighs too little to show in a residual.
type probation struct {
	*solver
	lanes int
	end   int // in steps; zero until the process first converges on a plateau
}

// lasts reports whether a process whose wanted pairs have converged must go on.
func (p *probation) lasts(values []float64, wanted, steps int) bool {
	const approximateAccuracy = 0.01
	accuracy := p.Tol // of the values
	if p.Approximate {
		accuracy = approximateAccuracy
	}
	if p.end == 0 && hasPlateau(values, wanted, crowdSize(p.lanes), 2*accuracy) {
		// The hidden value has to grow by e to this power before it shows. The pace so
		// far tells how long that takes, and Chebyshev polynomials how long at most, on
		// any spectrum (Kuczyński and Woźniakowski, 1992).
		growth := math.Log(8 * math.Sqrt(float64(p.cols)/float64(p.lanes)))
		atThisPace := float64(steps) * (1 - growth/math.Log(p.Tol))
		p.end = int(math.Ceil(min(atThisPace, growth/math.Sqrt(8*accuracy))))
	}
	return steps < p.end
}

// hasPlateau reports whether a crowd of values, from one of the wanted ones down,
// lie within a relative width.
func hasPlateau(values []float64, wanted, crowd int, width float64) bool {
	for i := range min(wanted, len(values)-crowd+1) {
		if values[i]-values[i+crowd-1] < width*values[i] {
			return true
		}
	}
	return false
}
