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
	gram       gramRoom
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
	gram, err := c.gram.of(ctx, job.other)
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
	own, err := c.gram.of(ctx, job.x)
	squaredError := c.in.square - 2*floats.Sum(overlaps)
	for i, v := range own.Data {
		squaredError += float64(v) * float64(gram.Data[i])
	}
	return squaredError, err
}

// newSystem returns the normal equations as [kernel.Sweep] takes them, each solved for its own unknown.
func newSystem(gram dense, job halfStep) dense {
	rank := gram.Cols
	system := linalg.NewDense[float32](rank, rank+2)
	for k := range rank {
		row, pivot := system.Row(k), float64(gram.Row(k)[k])+job.l2[k]
		if pivot > negligible {
			kernel.Scale(row[2:], gram.Row(k), -1/pivot)
			row[0], row[1], row[2+k] = float32(-job.l1[k]/pivot), float32(1/pivot), 0
		} else if job.l1[k] == 0 {
			row[2+k] = 1 // stays as it is, so that the other factor can take the component up again
		}
	}
	return system
}

// A tile holds a few rows as columns, so that a vector register spans as many problems.
type tile struct {
	x, b  []float32
	rows  dense // the result
	moved [lanes]float32
}

// improve sweeps the rows of x, whose right-hand sides are in b, and returns ⟨b, x⟩.
func (t *tile) improve(ctx context.Context, system, x, b dense, sweeps int) (overlap float64, err error) {
	rank := x.Cols
	if t.x == nil {
		room := linalg.NewDense[float32](3, rank*lanes)
		t.x, t.b, t.rows = room.Row(0), room.Row(1), linalg.Wrap(lanes, rank, room.Row(2))
	}
	if sweeps == untilSolved || x.Rows < lanes {
		clear(t.x)
		clear(t.b)
	}
	kernel.Transpose(t.b, lanes, b.Data, b.Stride, b.Rows, rank)
	if sweeps == untilSolved {
		err = t.solve(ctx, system, x.Rows)
	} else {
		kernel.Transpose(t.x, lanes, x.Data, x.Stride, x.Rows, rank)
		for range sweeps {
			kernel.Sweep(t.x, t.b, system.Data, t.moved[:], rank)
		}
		kernel.Transpose(t.rows.Data, rank, t.x, lanes, rank, x.Rows)
	}
	for i := range x.Rows {
		overlap += float64(kernel.For[float32]().Dot(t.rows.Row(i), b.Row(i)))
		copy(x.Row(i), t.rows.Row(i))
	}
	return overlap, err
}

// solve takes each row out as soon as it has settled, so its result does not depend on the others.
func (t *tile) solve(ctx context.Context, system dense, rows int) error {
	var first [lanes]float32
	var done [lanes]bool
	for sweep, left := 0, rows; left > 0; sweep++ {
		if err := checkSweep(ctx, sweep); err != nil {
			return err
		}
		clear(t.moved[:])
		kernel.Sweep(t.x, t.b, system.Data, t.moved[:], system.Rows)
		if sweep == 0 {
			first = t.moved
		}
		for i := range rows {
			if !done[i] && !(t.moved[i] > settledShare*first[i]) {
				done[i], left = true, left-1
				kernel.Transpose(t.rows.Row(i), system.Rows, t.x[i:], lanes, system.Rows, 1)
			}
		}
	}
	return nil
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
