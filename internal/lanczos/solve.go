// Package lanczos finds the leading singular triplets of an operator.
//
// The method is block Lanczos with full reorthogonalisation and thick restarts
// (Wu and Simon, 2000; for the two-sided form, Baglama and Reichel, 2006). It
// has three stages:
//
//  1. Iterate until the estimated residuals are small, which gives the span of
//     the right singular vectors (iterate.go). A block of b vectors finds at most
//     b copies of a value, so if nearly that many turn up, search again outside
//     the span until no larger value is left (subspace.go).
//  2. Extract the triplets from the span in float64 (extract.go).
//  3. Measure their residuals against the operator itself.
//
// The cheapest way through uses float32 and the Gram operator AᵀA, which squares
// the spread of the spectrum. Where that is too coarse the solver moves to
// float64, and then to the Golub–Kahan process on A and Aᵀ in turn. It sees this
// coming from its first estimates, and stage 3 catches what it does not.
package lanczos

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/semspace/semspace/internal/linalg"
)

// ErrNotConverged reports that the tolerance was not reached.
var ErrNotConverged = errors.New("the iteration did not converge")

// A Problem is a matrix A, with at least as many rows as columns and a largest
// singular value that is not far from 1, and what to find of it.
type Problem struct {
	Double linalg.Operator[float64]
	// Single returns A, or any multiple of it, in float32. It may be nil.
	Single func(context.Context) (linalg.Operator[float32], error)

	Rank        int
	Tol         float64
	MaxRestarts int
	Seed        uint64
	// SkipU allows a result without U, if U = A·V·Σ⁻¹ holds to working precision.
	SkipU bool
	// Progress receives the number of vectors multiplied, and an estimate of their total.
	Progress func(done, total int)
}

// bound is the residual allowed for a singular value.
func bound(tol, value, largest float64) float64 {
	return max(tol*value, 100*linalg.Epsilon[float64]()*largest)
}

// A method is a choice between speed and the spread σ₁/σₖ that it can resolve.
type method int

const (
	gramSingle method = iota
	gramDouble
	twoSided
)

func (m method) resolves(spread, tol float64) bool {
	switch m {
	case gramSingle:
		return linalg.Epsilon[float32]()*(spread*spread/4+32) <= tol
	case gramDouble:
		const mostSkew = 1e-7 // of the vectors of U, whose errors grow with the square too
		return linalg.Epsilon[float64]()*(8*spread*spread+256) <= min(tol, mostSkew)
	}
	return true
}

// spreadError abandons a method that is too coarse for the spectrum.
type spreadError struct{ spread float64 }

func (e spreadError) Error() string { return fmt.Sprintf("σ₁/σₖ is about %.3g", e.spread) }

func (m method) check(largest, least, tol float64) error {
	spread := math.Inf(1)
	if least > 0 {
		spread = largest / least
	}
	if !m.resolves(spread, tol) {
		return spreadError{spread}
	}
	return nil
}

// Solve returns the leading triplets. Both residuals of each, ‖A·v − σ·u‖ and
// ‖Aᵀ·u − σ·v‖, are at most max(Tol·σ, 100·ε·σ₁).
func Solve(ctx context.Context, p Problem) (linalg.Triplets, error) {
	const (
		firstMargin = 0.8 // of the bound, leaving room for rounding
		mostMisses  = 4
	)
	s := &solver{Problem: p, margin: firstMargin}
	s.rows, s.cols = p.Double.Dims()
	s.method = s.firstMethod()
	for spread, misses := 1.0, 0; ; {
		for !s.method.resolves(spread, p.Tol) {
			s.method++
		}
		t, excess, err := s.attempt(ctx)
		if coarse, ok := errors.AsType[spreadError](err); ok {
			spread = coarse.spread
			continue
		}
		if err != nil || excess <= 1 {
			return t, err
		}
		if misses++; misses == mostMisses || s.method == twoSided && s.direct() {
			return linalg.Triplets{}, fmt.Errorf("%w: a residual stays at %.3g times its bound", ErrNotConverged, excess)
		}
		t.V.Release()
		s.method, s.margin = min(s.method+1, twoSided), s.margin/8
	}
}

// solver is the state that outlasts one attempt at a problem.
type solver struct {
	Problem
	rows, cols int
	method     method
	margin     float64 // the share of the bound that estimated residuals must meet
	room       Room
	runs       uint64
	multiplied int
}

// direct reports whether a Krylov basis would be about as large as the whole space.
func (s *solver) direct() bool { return s.cols <= 3*s.Rank+96 }

func (s *solver) firstMethod() method {
	const small = 1 << 15 // cells, for which full accuracy costs next to nothing
	switch {
	case s.direct() && s.rows <= small/s.cols:
		return twoSided
	case s.direct() || s.Single == nil:
		return gramDouble
	}
	return gramSingle
}

// attempt also returns the largest ratio of a residual to its bound.
func (s *solver) attempt(ctx context.Context) (t linalg.Triplets, excess float64, err error) {
	if s.method == twoSided {
		s.room.Left.Release()
		s.room = Room{}
	} else if s.room.Image.Cols == 0 {
		s.room = NewRoom(s.Double, s.Rank, s.SkipU)
	}
	span, err := s.findSpan(ctx)
	if err != nil {
		return t, 0, err
	}
	var residuals []float64
	if s.method == twoSided {
		if t, err = FromProduct(ctx, s.Double, span, s.Rank); err == nil {
			residuals, err = Residuals(ctx, s.Double, t)
		}
	} else if t, residuals, err = FromGram(ctx, s.Double, span, s.Rank, s.room); err == nil {
		err = gramDouble.check(t.Values[0], t.Values[s.Rank-1], s.Tol)
	}
	if err != nil {
		return linalg.Triplets{}, 0, err
	}
	for i, r := range residuals {
		if r != 0 {
			excess = max(excess, r/bound(s.Tol, t.Values[i], t.Values[0]))
		}
	}
	return t, excess, nil
}

// findSpan returns columns whose span holds the wanted right singular vectors.
// No columns stand for the whole space.
func (s *solver) findSpan(ctx context.Context) (span linalg.Dense[float64], err error) {
	switch {
	case s.direct() && s.method == twoSided:
		return span, nil
	case s.direct():
		gram := linalg.NewDense[float64](s.cols, s.cols)
		if err := s.Double.Apply(ctx, linalg.Products[float64]{X: linalg.Identity(s.cols), Y: gram}); err != nil {
			return span, err
		}
		squares, vectors, err := linalg.Eigenpairs(ctx, gram, s.Rank)
		if err != nil {
			return span, err
		}
		return vectors, s.method.check(root(squares[0]), root(squares[s.Rank-1]), s.Tol)
	case s.method == gramSingle:
		op, err := s.Single(ctx)
		if err != nil {
			return span, err
		}
		return leadingSpan(ctx, s, op)
	}
	return leadingSpan(ctx, s, s.Double)
}

// root returns the singular value of an eigenvalue of AᵀA, which rounding may have made negative.
func root(square float64) float64 { return math.Sqrt(max(square, 0)) }
