package linalg

import (
	"context"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
)

// Scaled is the [Operator] in precision T of a multiple of a dense matrix with
// elements of type S. It converts a few rows at a time, while they are in the
// cache, and so never copies the matrix.
type Scaled[T, S Float] struct {
	a      Dense[S]
	factor float64

	x       Packed[T]
	sums    Accumulator[T]
	y       Buffer[T]
	workers []denseScratch[T]
}

type denseScratch[T Float] struct {
	rows, mid Buffer[T]
	packed    Packed[T]
}

// NewScaled returns the operator of factor·a.
func NewScaled[T, S Float](a Dense[S], factor float64) *Scaled[T, S] {
	return &Scaled[T, S]{a: a, factor: factor}
}

// Dims returns the shape of the matrix.
func (s *Scaled[T, S]) Dims() (rows, cols int) { return s.a.Rows, s.a.Cols }

// Apply implements [Operator].
func (s *Scaled[T, S]) Apply(ctx context.Context, job Products[T]) error {
	const widest = 512 // keeps tasks short, since only their ends see a cancellation
	if workers := parallel.Workers(ctx); len(s.workers) < workers {
		s.workers = make([]denseScratch[T], workers)
	}
	return job.inParts(ctx, widest, s.applyPart)
}

func (s *Scaled[T, S]) applyPart(ctx context.Context, job Products[T]) error {
	if job.X.given() {
		s.x.Repack(job.X)
	}
	height := s.chunkHeight(job.width())
	chunks := ceilDiv(s.a.Rows, height)
	apply := func(worker, chunk int, sum []T) {
		s.applyRows(&s.workers[worker], chunk*height, min((chunk+1)*height, s.a.Rows), job, sum)
	}
	if !job.Y.given() {
		return parallel.For(ctx, chunks, func(worker, chunk int) error {
			apply(worker, chunk, nil)
			return nil
		})
	}
	y := s.y.Dense(job.Y.Rows, job.Y.Cols)
	if err := s.sums.Sum(ctx, y.Data, chunks, max(2, s.a.Rows/512), apply); err != nil {
		return err
	}
	return CopyParallel(ctx, job.Y, y)
}

// chunkHeight returns the rows of a task. A narrow product is bound by memory,
// so its rows should still be in the cache when they are used the second time.
func (s *Scaled[T, S]) chunkHeight(width int) int {
	const cached, fewest = 1 << 16, 8 * kernel.TileRows
	if width > 2*kernel.Lanes[T]() {
		return chunkRows
	}
	return min(chunkRows, max(fewest, RoundUp(cached/s.a.Cols, kernel.TileRows)))
}

func (s *Scaled[T, S]) applyRows(scratch *denseScratch[T], lo, hi int, job Products[T], sum []T) {
	rows, same := any(s.a.RowRange(lo, hi)).(Dense[T])
	if !same || s.factor != 1 {
		rows = scratch.rows.Dense(hi-lo, s.a.Cols)
		Scale(rows, s.a.RowRange(lo, hi), s.factor)
	}
	var mid Dense[T]
	if job.Mid.given() {
		mid = job.Mid.RowRange(lo, hi)
	} else {
		mid = scratch.mid.Dense(hi-lo, job.width())
	}
	if job.X.given() {
		s.x.Mul(mid, rows)
	}
	if job.Y.given() {
		scratch.packed.Repack(mid)
		scratch.packed.addTransposed(Wrap(s.a.Cols, mid.Cols, sum), rows, false)
	}
}
