package linalg

import (
	"context"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
)

// LowRank is the [Operator] of A + L·Rᵀ, which is dense where A is sparse and so
// is never formed. L and R may have fewer rows than A has rows and columns; the
// missing ones are zero.
type LowRank[T Float] struct {
	a           Operator[T]
	left, right *Scaled[T, T]
	mid, small  Buffer[T]
}

// NewLowRank returns the operator of a + left·rightᵀ.
func NewLowRank[T Float](a Operator[T], left, right Dense[T]) *LowRank[T] {
	return &LowRank[T]{a: a, left: NewScaled[T](left, 1), right: NewScaled[T](right, 1)}
}

// Dims returns the shape of the matrix.
func (l *LowRank[T]) Dims() (rows, cols int) { return l.a.Dims() }

// Apply implements [Operator].
func (l *LowRank[T]) Apply(ctx context.Context, job Products[T]) error {
	if rows, _ := l.Dims(); !job.Mid.given() {
		job.Mid = l.mid.Dense(rows, job.X.Cols)
	}
	if job.X.given() {
		if err := l.a.Apply(ctx, Products[T]{X: job.X, Mid: job.Mid}); err != nil {
			return err
		}
		if err := l.add(ctx, job.Mid, l.left.a, l.right, job.X); err != nil {
			return err
		}
	}
	if !job.Y.given() {
		return nil
	}
	if err := l.a.Apply(ctx, Products[T]{Mid: job.Mid, Y: job.Y}); err != nil {
		return err
	}
	return l.add(ctx, job.Y, l.right.a, l.left, job.Mid)
}

// add adds outer·(innerᵀ·x) to dst.
func (l *LowRank[T]) add(ctx context.Context, dst Dense[T], outer Dense[T], inner Operator[T], x Dense[T]) error {
	depth, rank := inner.Dims()
	small := l.small.Dense(rank, x.Cols)
	if err := inner.Apply(ctx, Products[T]{Mid: x.RowRange(0, depth), Y: small}); err != nil {
		return err
	}
	p := Pack(small)
	return parallel.Range(ctx, outer.Rows, RoundUp(max(chunkRows, streamGrain/(outer.Cols*x.Cols)), kernel.TileRows), func(_, lo, hi int) error {
		p.multiply(dst.RowRange(lo, hi), rowsOf(outer.RowRange(lo, hi)), product{hi: x.Cols, add: true})
		return nil
	})
}
