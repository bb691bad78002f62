package krylov

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
)

// A process builds a block Krylov basis V. With N the block that comes next, R
// the coupling, and E the last block of rows of the identity, it maintains
//
//	AᵀA·V = V·P + N·R·E                        in the Gram form, or
//	A·V = U·P  and  Aᵀ·U = V·Pᵀ + N·R·E        in the two-sided form.
//
// Only the upper triangle of the projection P is kept in the first, and P is
// block upper triangular in the second.
type process[T linalg.Float] struct {
	op       linalg.Operator[T]
	ortho    *linalg.Orthogonalizer[T]
	locked   linalg.Basis[T] // directions that V stays clear of
	v, u     linalg.Basis[T] // at full capacity; u is nil in the Gram form
	own      linalg.Basis[T] // the blocks of v that are not borrowed
	blocks   int             // in V; N is v[blocks]
	p        linalg.Dense[float64]
	coupling linalg.Dense[float64]
}

func newProcess[T linalg.Float](s *solver, op linalg.Operator[T], locked linalg.Basis[T], capacity int) *process[T] {
	s.runs++
	size := capacity * kernel.Lanes[T]()
	pr := &process[T]{
		op: op, ortho: linalg.NewOrthogonalizer[T](s.Seed + s.runs<<48),
		locked: locked, p: linalg.NewDense[float64](size, size),
	}
	pr.v, pr.own = linalg.NewBasis[T](s.cols, capacity+1, s.room.left.Data, s.room.image.Data)
	if s.method == twoSided {
		pr.u, _ = linalg.NewBasis[T](s.rows, capacity)
	}
	return pr
}

// start draws the first block. If there are guesses at the wanted vectors, most
// of its columns are mixtures of them. A tenth of noise in those, and some purely
// random columns, keep the iteration from ending before it has seen a larger
// value of which the guesses know nothing.
func (pr *process[T]) start(ctx context.Context, guesses dense) error {
	first := pr.v[0]
	pr.ortho.Randomize(first)
	if guesses.Cols > 0 {
		mixture := linalg.NewDense[float64](guesses.Cols, min(guesses.Cols, first.Cols*3/4))
		linalg.NewOrthogonalizer[float64](0).Randomize(mixture)
		linalg.Scale(mixture, mixture, 10*math.Sqrt(float64(first.Rows)/float64(guesses.Cols)))
		mixed, err := linalg.Product(ctx, guesses, mixture)
		if err != nil {
			return err
		}
		for i := range mixed.Rows {
			for j, x := range mixed.Row(i) {
				first.Row(i)[j] += T(x)
			}
		}
	}
	_, err := pr.ortho.Extend(ctx, pr.locked, pr.v[0], pr.v[0].Cols, 0)
	return err
}

func (pr *process[T]) release() {
	pr.locked.Release()
	pr.own.Release()
	pr.u.Release()
	pr.p.Release()
}

// size returns the number of vectors in V.
func (pr *process[T]) size() int { return pr.blocks * kernel.Lanes[T]() }

func (pr *process[T]) full() bool { return pr.blocks == len(pr.v)-1 }

// step takes N into V and computes a new N.
func (pr *process[T]) step(ctx context.Context) error {
	lanes, j := kernel.Lanes[T](), pr.blocks
	column := pr.p.ColRange(j*lanes, (j+1)*lanes)
	job, recent := linalg.Products[T]{X: pr.v[j], Y: pr.v[j+1]}, 2
	if pr.u != nil {
		if err := pr.op.Apply(ctx, linalg.Products[T]{X: pr.v[j], Mid: pr.u[j]}); err != nil {
			return err
		}
		co, err := pr.ortho.Extend(ctx, pr.u[:j], pr.u[j], lanes, 1)
		if err != nil {
			return err
		}
		co.CopyTo(column)
		job, recent = linalg.Products[T]{Mid: pr.u[j], Y: pr.v[j+1]}, 1
	}
	if err := pr.op.Apply(ctx, job); err != nil {
		return err
	}
	co, err := pr.ortho.Extend(ctx, slices.Concat(pr.locked, pr.v[:j+1]), pr.v[j+1], lanes, recent)
	if err != nil {
		return err
	}
	if pr.u == nil {
		linalg.Copy(column, co.C.RowRange(len(pr.locked)*lanes, co.C.Rows))
	}
	pr.blocks, pr.coupling = j+1, co.R
	return nil
}

// ritz is the best that the basis knows of the leading triplets. Its vectors
// are coordinates in the basis, and it has all values but only some vectors.
type ritz struct {
	pairs
	left linalg.Dense[float64]
}

// approximate solves the projected problem, with vectors for n values.
func (pr *process[T]) approximate(ctx context.Context, n int) (r ritz, err error) {
	size := pr.size()
	p := pr.p.RowRange(0, size).ColRange(0, size)
	if pr.u != nil {
		t, err := linalg.SVD(ctx, p, size)
		if err != nil {
			return r, err
		}
		r.values, r.vectors, r.left = t.Values, t.V.ColRange(0, n), t.U.ColRange(0, n)
	} else {
		e, err := linalg.NewEigen(ctx, p)
		if err != nil {
			return r, err
		}
		if r.vectors, err = e.Leading(ctx, n); err != nil {
			return r, err
		}
		r.values, r.left = e.Values, r.vectors
		for i, square := range r.values {
			r.values[i] = root(square)
		}
	}
	leaks, err := linalg.Product(ctx, pr.coupling, r.left.RowRange(size-pr.coupling.Cols, size))
	if err != nil {
		return r, err
	}
	r.residuals, leaks = make([]float64, n), leaks.T()
	for i := range r.residuals {
		if r.residuals[i] = floats.Norm(leaks.Row(i), 2); pr.u == nil {
			r.residuals[i] /= max(r.values[i], math.SmallestNonzeroFloat64)
		}
	}
	return r, nil
}

// restart shrinks the basis to the vectors of r, which must fill whole blocks.
func (pr *process[T]) restart(ctx context.Context, r ritz) error {
	if err := pr.v.Rotate(ctx, r.vectors); err != nil {
		return err
	}
	if pr.u != nil {
		if err := pr.u.Rotate(ctx, r.left); err != nil {
			return err
		}
	}
	clear(pr.p.Data)
	for i, value := range r.values[:r.vectors.Cols] {
		if pr.u == nil {
			value *= value
		}
		pr.p.Row(i)[i] = value
	}
	next := pr.v[pr.blocks]
	pr.blocks = r.vectors.Cols / next.Cols
	copy(pr.v[pr.blocks].Data, next.Data)
	return nil
}
