package linalg

import (
	"context"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
)

// Sparse is the [Operator] of a CSR matrix. It scatters to apply Aᵀ, which
// needs no stored transpose and, in the same pass as A, is no slower than one.
type Sparse[T Float] struct {
	a      csr.Matrix[T]
	chunks []int

	sums Accumulator[T]
	x, y Buffer[T]
	mid  []Buffer[T] // one for each worker
}

// NewSparse returns the operator of a, which it shares.
func NewSparse[T Float](a csr.Matrix[T]) *Sparse[T] {
	return &Sparse[T]{a: a, chunks: csr.Split(a.Offsets, csr.Grain)}
}

// Dims returns the shape of the matrix.
func (s *Sparse[T]) Dims() (rows, cols int) { return s.a.Rows, s.a.Cols }

// Apply implements [Operator], one block of columns at a time.
func (s *Sparse[T]) Apply(ctx context.Context, job Products[T]) error {
	if workers := parallel.Workers(ctx); len(s.mid) < workers {
		s.mid = make([]Buffer[T], workers)
	}
	return job.inParts(ctx, kernel.Lanes[T](), s.applyBlock)
}

// applyBlock copies whatever is not a block into one. Lanes beyond the width
// hold stale values, which never mix with the others.
func (s *Sparse[T]) applyBlock(ctx context.Context, job Products[T]) error {
	lanes := kernel.Lanes[T]()
	if job.X.given() && !job.X.isBlock() {
		x := s.x.Dense(s.a.Cols, lanes)
		if err := CopyParallel(ctx, x, job.X); err != nil {
			return err
		}
		job.X = x
	}
	if !job.Y.given() {
		return parallel.For(ctx, len(s.chunks)-1, func(worker, chunk int) error {
			s.applyChunk(worker, chunk, job, nil)
			return nil
		})
	}
	y := job.Y
	if !y.isBlock() {
		y = s.y.Dense(s.a.Cols, lanes)
	}
	// With this many cells to a column, a shard's pass over y is a few percent of its work.
	const cellsPerColumn = 16
	shards := max(2, len(s.a.Values)/(cellsPerColumn*s.a.Cols+1))
	err := s.sums.Sum(ctx, y.Data[:y.Rows*lanes], len(s.chunks)-1, shards, func(worker, chunk int, sum []T) {
		s.applyChunk(worker, chunk, job, sum)
	})
	if err != nil || job.Y.isBlock() {
		return err
	}
	return CopyParallel(ctx, job.Y, y.ColRange(0, job.Y.Cols))
}

func (s *Sparse[T]) applyChunk(worker, chunk int, job Products[T], sum []T) {
	kernels, lo, hi := kernel.For[T](), s.chunks[chunk], s.chunks[chunk+1]
	rows := kernel.Rows[T]{Cols: s.a.Cols, Offsets: s.a.Offsets[lo : hi+1], Columns: s.a.Columns, Values: s.a.Values}
	var mid Dense[T]
	if job.Mid.isBlock() {
		mid = job.Mid.RowRange(lo, hi)
	} else {
		mid = s.mid[worker].Dense(hi-lo, kernel.Lanes[T]())
	}
	copied := job.Mid.given() && !job.Mid.isBlock()
	switch {
	case !job.X.given():
		if copied {
			Copy(mid, job.Mid.RowRange(lo, hi))
		}
		kernels.Scatter(sum, rows, mid.Data)
		return
	case job.Y.given():
		kernels.Gram(sum, mid.Data, rows, job.X.Data)
	default:
		kernels.Gather(mid.Data, rows, job.X.Data)
	}
	if copied {
		Copy(job.Mid.RowRange(lo, hi), mid.ColRange(0, job.Mid.Cols))
	}
}
