// Package krylov finds the leading singular triplets of an operator.
//
// The method is block Lanczos with full reorthogonalisation and thick restarts
// (Wu and Simon, 2000; for the two-sided form, Baglama and Reichel, 2006). It
// has three stages:
//
//  1. Iterate until the estimated residuals are small, which gives the span of
//     the right singular vectors (iterate.go). A block of b vectors finds at most
//     b copies of a value, so if nearly that many turn up, search again outside
//     the span until no larger value is left (subspace.go). So many copies can
//     also hide a slightly larger value, so go on until that would show (plateau.go).
//  2. Extract the triplets from the span in float64 (extract.go).
//  3. Measure their residuals against the operator itself.
//
// The cheapest way through uses float32 and the Gram operator AᵀA, which squares
// the spread of the spectrum. Where that is too coarse the solver moves to
// float64, and then to the Golub–Kahan process on A and Aᵀ in turn. It sees this
// coming from its first estimates, and stage 3 catches what it does not.
//
// For an approximate answer stage 3 only reports, and subspace iteration
// (sketch.go) may stand in for stage 1.
package krylov

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/linalg"
)

// ErrNotConverged reports that the tolerance was not reached.
var ErrNotConverged = errors.New("the iteration did not converge")

// A Problem is a matrix A, with at least as many rows as columns and a largest
// singular value that is not far from 1, and what to find of it.
type Problem struct {
	Double linalg.Operator[float64]
	// Careful is a slower Double with smaller rounding errors, for when all else has failed. It may be nil.
	Careful linalg.Operator[float64]
	// Single returns Ratio·A in float32. It may be nil.
	Single func(context.Context) (linalg.Operator[float32], error)
	Ratio  float64
	// Cancelled is the norm of a term that may cancel within the products. Their
	// rounding errors then follow it, and it stands in for a smaller σ₁ in every bound.
	Cancelled float64

	Rank        int
	Tol         float64
	MaxRestarts int
	Seed        uint64
	// Approximate makes Tol an aim, which the result need not be verified to meet.
	Approximate bool
	// Sketch replaces Lanczos by a fixed amount of subspace iteration. It needs Approximate.
	Sketch *Sketch
	// Start may hold columns that are close to the right singular vectors.
	Start dense
	// SkipU allows a result without U, if U = A·V·Σ⁻¹ holds to working precision.
	SkipU bool
	// Progress receives the number of vectors multiplied, and an estimate of their total.
	Progress func(done, total int)
}

// A Result is the leading triplets, with the larger of the two residuals of each:
// ‖A·v − σ·u‖ and ‖Aᵀ·u − σ·v‖.
type Result struct {
	linalg.Triplets
	Residuals []float64
}

// bound is the residual allowed for a singular value.
func (p *Problem) bound(tol, value, largest float64) float64 {
	return max(tol*value, 100*linalg.Epsilon[float64]()*max(largest, p.Cancelled))
}

// Solve returns the leading triplets. Unless the problem is approximate, every
// residual is at most max(Tol·σ, 100·ε·σ₁).
func Solve(ctx context.Context, p Problem) (Result, error) {
	const (
		firstMargin = 0.8 // of the bound, leaving room for rounding
		mostMisses  = 5
	)
	s := &solver{Problem: p, margin: firstMargin}
	s.rows, s.cols = p.Double.Dims()
	s.method = s.firstMethod()
	for spread, misses := 1.0, 0; ; {
		for !s.method.resolves(spread, p.Tol) {
			s.method++
		}
		r, err := s.attempt(ctx)
		if coarse, ok := errors.AsType[spreadError](err); ok {
			spread = coarse.spread
			continue
		}
		if err != nil {
			return Result{}, err
		}
		excess := p.excess(r)
		if excess <= 1 || p.Approximate && !math.IsNaN(excess) {
			return r, nil
		}
		switch misses++; {
		case s.method == twoSided && s.Careful != nil:
			s.Double, s.Careful = s.Careful, nil
		case misses >= mostMisses || s.method == twoSided && s.direct():
			return Result{}, fmt.Errorf("%w: a residual stays at %.3g times its bound", ErrNotConverged, excess)
		}
		r.V.Release()
		s.method, s.margin = min(s.method+1, twoSided), s.margin/8
	}
}

// excess returns the largest ratio of a residual to its bound.
func (p *Problem) excess(r Result) (worst float64) {
	for i, residual := range r.Residuals {
		if residual != 0 {
			worst = max(worst, residual/p.bound(p.Tol, r.Values[i], r.Values[0]))
		}
	}
	return worst
}

// solver is the state that outlasts one attempt at a problem.
type solver struct {
	Problem
	rows, cols int
	method     method
	margin     float64 // the share of the bound that estimated residuals must meet
	room       room
	runs       uint64
	multiplied int
}

// width returns the number of columns in the span that stage 1 finds.
func (s *solver) width() int {
	if s.Sketch != nil {
		return s.Rank + min(s.Sketch.Oversample, s.cols-s.Rank)
	}
	return s.Rank
}

// direct reports whether a Krylov basis would be about as large as the whole space.
func (s *solver) direct() bool { return s.Sketch == nil && s.cols <= 3*s.Rank+96 }

func (s *solver) firstMethod() method {
	const small = 1 << 15 // cells, for which full accuracy costs next to nothing
	switch {
	case s.rows <= small/s.cols && (s.direct() || s.Sketch != nil):
		return twoSided
	case s.direct() || s.Single == nil:
		return gramDouble
	}
	return gramSingle
}

func (s *solver) attempt(ctx context.Context) (Result, error) {
	if s.method == twoSided {
		s.room.left.Release()
		s.room = room{}
	} else if s.room.image.Cols == 0 {
		s.room = newRoom(s.rows, s.cols, s.width(), s.SkipU)
	}
	span, err := s.findSpan(ctx)
	switch {
	case err != nil:
		return Result{}, err
	case s.method == twoSided:
		return fromProduct(ctx, s.Double, span.vectors, s.Rank, linalg.ZeroBelow*s.Cancelled)
	case s.Approximate && span.residuals != nil:
		return fromRitz(ctx, s.Double, span, s.room)
	}
	r, err := fromGram(ctx, s.Double, span.vectors, s.Rank, s.room)
	if err != nil {
		return r, err
	}
	return r, s.check(gramDouble, r.Values[0], r.Values[s.Rank-1])
}

// findSpan returns vectors whose span holds the wanted right singular vectors.
// No vectors stand for the whole space.
func (s *solver) findSpan(ctx context.Context) (span pairs, err error) {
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
		return pairs{vectors: vectors}, s.check(s.method, root(squares[0]), root(squares[s.Rank-1]))
	case s.method == gramSingle:
		op, err := s.Single(ctx)
		if err != nil {
			return span, err
		}
		span, err = iterateIn(ctx, s, op)
		floats.Scale(1/s.Ratio, span.values)
		floats.Scale(1/s.Ratio, span.residuals)
		return span, err
	}
	return iterateIn(ctx, s, s.Double)
}

func iterateIn[T linalg.Float](ctx context.Context, s *solver, op linalg.Operator[T]) (pairs, error) {
	if s.Sketch != nil {
		return sketchSpan(ctx, s, op)
	}
	return leadingSpan(ctx, s, op)
}

// root returns the singular value of an eigenvalue of AᵀA, which rounding may have made negative.
func root(square float64) float64 { return math.Sqrt(max(square, 0)) }
