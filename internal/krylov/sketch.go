package krylov

import (
	"context"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
)

// A Sketch is the budget of randomized subspace iteration (Halko, Martinsson and
// Tropp, 2011): Rank + Oversample random columns go through A and Aᵀ once, and
// then Iterations times more.
type Sketch struct{ Oversample, Iterations int }

// sketchSpan iterates with AᵀA − shift·I. Any shift up to half the least wanted
// eigenvalue damps the unwanted ones further at no cost (Feng and others, 2024),
// and each round gives a lower bound on that eigenvalue.
func sketchSpan[T linalg.Float](ctx context.Context, s *solver, op linalg.Operator[T]) (span pairs, err error) {
	width, lanes := s.width(), kernel.Lanes[T]()
	blocks := linalg.RoundUp(width, lanes) / lanes
	both, own := linalg.NewBasis[T](s.cols, 2*blocks, s.room.left.Data, s.room.image.Data)
	defer own.Release()
	v, next := both[:blocks], both[blocks:]
	var u linalg.Basis[T]
	if s.method == twoSided {
		u, _ = linalg.NewBasis[T](s.rows, blocks)
		defer u.Release()
	}
	ortho := linalg.NewOrthogonalizer[T](s.Seed)
	for i, block := range v {
		clear(block.Data)
		ortho.Randomize(block.ColRange(0, min(lanes, width-i*lanes)))
	}
	shift := 0.0
	for round := range s.Sketch.Iterations + 1 {
		if u != nil {
			err = passTwoSided(ctx, op, ortho, next, u, v, width)
		} else {
			err = passGram(ctx, op, next, v, shift)
		}
		if err != nil {
			return span, err
		}
		r, err := ortho.Orthonormalize(ctx, next, width)
		if err != nil {
			return span, err
		}
		if u == nil {
			if shift, err = s.nextShift(ctx, r, shift, round > 0); err != nil {
				return span, err
			}
		}
		if v, next = next, v; s.Progress != nil {
			s.Progress(round+1, s.Sketch.Iterations+2)
		}
	}
	span.vectors, err = v.Columns(ctx, width)
	return span, err
}

// passGram sets next to (AᵀA − shift·I)·v.
func passGram[T linalg.Float](ctx context.Context, op linalg.Operator[T], next, v linalg.Basis[T], shift float64) error {
	for i, block := range v {
		if err := op.Apply(ctx, linalg.Products[T]{X: block, Y: next[i]}); err != nil {
			return err
		}
		kernel.For[T]().Axpy(T(-shift), block.Data, next[i].Data)
	}
	return nil
}

// passTwoSided sets u to an orthonormal basis of A·v, and next to Aᵀ·u.
func passTwoSided[T linalg.Float](ctx context.Context, op linalg.Operator[T], ortho *linalg.Orthogonalizer[T], next, u, v linalg.Basis[T], width int) error {
	for i, block := range v {
		if err := op.Apply(ctx, linalg.Products[T]{X: block, Mid: u[i]}); err != nil {
			return err
		}
	}
	if _, err := ortho.Orthonormalize(ctx, u, width); err != nil {
		return err
	}
	for i, block := range u {
		if err := op.Apply(ctx, linalg.Products[T]{Mid: block, Y: next[i]}); err != nil {
			return err
		}
	}
	return nil
}

// nextShift reads the spectrum off the factor r of a round. If the round began
// with orthonormal columns, the singular values of r are at most the shifted
// eigenvalues of AᵀA; otherwise only their ratios mean something.
func (s *solver) nextShift(ctx context.Context, r dense, shift float64, orthonormal bool) (float64, error) {
	t, err := linalg.SVD(ctx, r, r.Cols)
	if err != nil {
		return 0, err
	}
	if err := s.check(s.method, root(t.Values[0]+shift), root(t.Values[s.Rank-1]+shift)); err != nil || !orthonormal {
		return 0, err
	}
	return max(shift, (t.Values[r.Cols-1]+shift)/2), nil
}
