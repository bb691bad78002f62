package nmf

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/parallel"
)

const lanes = kernel.SweepLanes

// complete is a side whose absent cells are zeros. All its rows then share one
// Gram matrix, and the input enters only through one product.
type complete struct {
	in         *input
	transposed bool
	product    dense
	tiles      []tile // one for each worker
}

func (c *complete) improve(ctx context.Context, job halfStep) (float64, error) {
	products := linalg.Products[float32]{X: job.other, Mid: c.product}
	if c.transposed {
		products = linalg.Products[float32]{Mid: job.other, Y: c.product}
	}
	if err := c.in.op.Apply(ctx, products); err != nil {
		return 0, err
	}
	gram, err := linalg.Symmetric(ctx, job.other, job.other)
	if err != nil {
		return 0, err
	}
	return c.solve(ctx, job, gram)
}

// solve is improve once the product is known. That may share its memory with job.x.
func (c *complete) solve(ctx context.Context, job halfStep, gram dense) (float64, error) {
	if workers := parallel.Workers(ctx); len(c.tiles) < workers {
		c.tiles = make([]tile, workers)
	}
	system := newSystem(gram, job)
	grain := lanes * max(1, 256/gram.Cols)
	overlaps := make([]float64, job.x.Rows/grain+1)
	err := parallel.Range(ctx, job.x.Rows, grain, func(worker, lo, hi int) error {
		for top := lo; top < hi; top += lanes {
			bottom := min(top+lanes, hi)
			overlap, err := c.tiles[worker].improve(ctx, system, job.x.RowRange(top, bottom), c.product.RowRange(top, bottom), job.sweeps)
			if err != nil {
				return err
			}
			overlaps[lo/grain] += overlap
		}
		return nil
	})
	if err != nil || !job.measure {
		return 0, err
	}
	// ‖A − X·Fᵀ‖² = ‖A‖² − 2·⟨A·F, X⟩ + ⟨XᵀX, FᵀF⟩
	own, err := linalg.Symmetric(ctx, job.x, job.x)
	squaredError := c.in.square - 2*floats.Sum(overlaps)
	for i, v := range own.Data {
		squaredError += float64(v) * float64(gram.Data[i])
	}
	return squaredError, err
}

// A system is the normal equations, each solved for its own unknown:
// x[k] = (b[k] − l1[k])·inverse[k] + Σ coupling[k][l]·x[l].
type system struct {
	coupling    dense
	l1, inverse []float32
}

func newSystem(gram dense, job halfStep) system {
	rank := gram.Cols
	s := system{linalg.NewDense[float32](rank, rank), make([]float32, rank), make([]float32, rank)}
	for k := range rank {
		row, pivot := s.coupling.Row(k), float64(gram.Row(k)[k])+job.l2[k]
		if pivot > negligible {
			kernel.Scale(row, gram.Row(k), -1/pivot)
			row[k], s.l1[k], s.inverse[k] = 0, float32(job.l1[k]), float32(1/pivot)
		} else if job.l1[k] == 0 {
			row[k] = 1 // stays as it is, so that the other factor can take the component up again
		}
	}
	return s
}

// A tile holds a few rows as columns, so that a vector register spans as many problems.
type tile struct {
	x, b, row []float32
	moved     [lanes]float32
}

// improve sweeps the rows of x, whose right-hand sides are in b, and returns ⟨b, x⟩.
func (t *tile) improve(ctx context.Context, s system, x, b dense, sweeps int) (overlap float64, err error) {
	rank := x.Cols
	if t.x == nil {
		room := linalg.NewDense[float32](3, rank*lanes)
		t.x, t.b, t.row = room.Row(0), room.Row(1), room.Row(2)[:rank]
	}
	if sweeps == untilSolved || x.Rows < lanes {
		clear(t.x)
		clear(t.b)
	}
	for i := range x.Rows {
		l1, inverse, to := s.l1[:rank], s.inverse[:rank], t.b[i:]
		for k, v := range b.Row(i)[:rank] {
			to[k*lanes] = (v - l1[k]) * inverse[k]
		}
	}
	if sweeps == untilSolved {
		return t.solve(ctx, s, x, b)
	}
	for i := range x.Rows {
		to := t.x[i:]
		for k, v := range x.Row(i) {
			to[k*lanes] = v
		}
	}
	for range sweeps {
		kernel.Sweep(t.x, t.b, s.coupling.Data, t.moved[:], rank)
	}
	for i := range x.Rows {
		overlap += t.store(i, x, b)
	}
	return overlap, nil
}

// solve takes each row out as soon as it has settled, so its result does not depend on the others.
func (t *tile) solve(ctx context.Context, s system, x, b dense) (overlap float64, err error) {
	var first [lanes]float32
	var done [lanes]bool
	for sweep, left := 0, x.Rows; left > 0; sweep++ {
		if err := checkSweep(ctx, sweep); err != nil {
			return 0, err
		}
		clear(t.moved[:])
		kernel.Sweep(t.x, t.b, s.coupling.Data, t.moved[:], x.Cols)
		if sweep == 0 {
			first = t.moved
		}
		for i := range x.Rows {
			if !done[i] && !(t.moved[i] > settledShare*first[i]) {
				done[i], left = true, left-1
				overlap += t.store(i, x, b)
			}
		}
	}
	return overlap, nil
}

// store copies problem i to its row of x, and returns its product with that of b.
func (t *tile) store(i int, x, b dense) float64 {
	row, from := t.row, t.x[i:]
	for k := range row {
		row[k] = from[k*lanes]
	}
	overlap := kernel.For[float32]().Dot(row, b.Row(i))
	copy(x.Row(i), row)
	return float64(overlap)
}

// checkSweep says why a row that is being projected should get no further sweep.
func checkSweep(ctx context.Context, sweep int) error {
	switch {
	case sweep == maxSweeps:
		return fmt.Errorf("projecting a row: %w", ErrNotConverged)
	case sweep%64 == 63:
		return ctx.Err()
	}
	return nil
}
