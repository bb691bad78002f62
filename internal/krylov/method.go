package krylov

import (
	"fmt"
	"math"

	"github.com/semspace/semspace/internal/linalg"
)

// A method is a choice between speed and the spread σ₁/σₖ that it can resolve.
type method int

const (
	gramSingle method = iota
	gramDouble
	twoSided
)

// resolves estimates the relative residual that rounding leaves. For float32 it
// is optimistic on purpose: most of that error lies along the leading vectors,
// where the extraction in float64 removes it.
func (m method) resolves(spread, tol float64) bool {
	switch m {
	case gramSingle:
		return linalg.Epsilon[float32]()*(spread*spread/4+32) <= min(tol, 1e-3)
	case gramDouble:
		const mostSkew = 1e-7 // of the vectors of U, whose errors grow with the square too
		return linalg.Epsilon[float64]()*(8*spread*spread+256) <= min(tol, mostSkew)
	}
	return true
}

// spreadError abandons a method that is too coarse for the spectrum.
type spreadError struct{ spread float64 }

func (e spreadError) Error() string { return fmt.Sprintf("σ₁/σₖ is about %.3g", e.spread) }

// check returns a [spreadError] unless m resolves the values from largest down to least.
func (p *Problem) check(m method, largest, least float64) error {
	spread := math.Inf(1)
	if least > 0 {
		spread = math.Sqrt(largest) * math.Sqrt(max(largest, p.Cancelled)) / least
	}
	if !m.resolves(spread, p.Tol) {
		return spreadError{spread}
	}
	return nil
}
