package nmf

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/parallel"
)

// observed is a side whose absent cells are missing. Each row has normal equations
// of its own, which cost more to form than to do without: descent works on the
// residuals of the row's cells instead.
type observed struct{ cells csr.Matrix[float32] }

// rowGrain is the number of cells in a task that works on whole factors for each.
const rowGrain = 1 << 12

func (o observed) improve(ctx context.Context, job halfStep) (float64, error) {
	bounds := csr.Split(o.cells.Offsets, rowGrain)
	squaredErrors, scratch := make([]float64, len(bounds)-1), make([]rowProblem, parallel.Workers(ctx))
	err := parallel.For(ctx, len(squaredErrors), func(worker, task int) error {
		p := &scratch[worker]
		for i := bounds[task]; i < bounds[task+1]; i++ {
			columns, values := o.cells.Row(i)
			if len(columns) == 0 {
				clear(job.x.Row(i))
				continue
			}
			p.load(job.other, columns, values)
			if err := p.improve(ctx, job.x.Row(i), job); err != nil {
				return err
			}
			squaredErrors[task] += float64(kernel.For[float32]().Dot(p.residuals, p.residuals))
		}
		return nil
	})
	return floats.Sum(squaredErrors), err
}

// A rowProblem is the cells of one row, padded with zeros to whole lines.
type rowProblem struct {
	components dense // a row for each, over the columns of the cells
	residuals  []float32
	total      []float32 // of the components
	lengths    []float32 // of the components, squared
	buffer     linalg.Buffer[float32]
}

func (p *rowProblem) load(other dense, columns []int32, values []float32) {
	rank, width := other.Cols, linalg.RoundUp(len(columns), kernel.Lanes[float32]())
	room := p.buffer.Dense(rank+2, width)
	clear(room.Data)
	p.components, p.residuals, p.total = room.RowRange(0, rank), room.Row(rank), room.Row(rank+1)
	copy(p.residuals, values)
	for c, j := range columns {
		to := room.Data[c:]
		for k, v := range other.Row(int(j)) {
			to[k*width] = v
		}
	}
	p.lengths = p.lengths[:0]
	for k := range rank {
		p.lengths = append(p.lengths, kernel.For[float32]().Dot(room.Row(k), room.Row(k)))
	}
}

func (p *rowProblem) improve(ctx context.Context, x []float32, job halfStep) error {
	kernels := kernel.For[float32]()
	if job.sweeps == untilSolved {
		p.spreadEvenly(x)
	}
	for k, v := range x {
		if v > 0 {
			kernels.Axpy(-v, p.components.Row(k), p.residuals)
		}
	}
	for range job.sweeps {
		p.sweep(x, job)
	}
	if job.sweeps != untilSolved {
		return nil
	}
	limit := settledShare * kernels.Dot(x, x)
	for sweep := 0; p.sweep(x, job) > max(limit, settledShare*kernels.Dot(x, x)); sweep++ {
		if err := checkSweep(ctx, sweep); err != nil {
			return err
		}
	}
	return nil
}

// spreadEvenly sets x to the best constant vector. From zero, descent would give
// the first components all that a few cells can tell.
func (p *rowProblem) spreadEvenly(x []float32) {
	kernels := kernel.For[float32]()
	for k := range x {
		kernels.Axpy(1, p.components.Row(k), p.total)
	}
	level := kernels.Dot(p.total, p.residuals) / max(negligible, kernels.Dot(p.total, p.total))
	for k := range x {
		x[k] = level
	}
}

// sweep returns the squared length of its step.
func (p *rowProblem) sweep(x []float32, job halfStep) (moved float32) {
	kernels := kernel.For[float32]()
	for k, old := range x {
		component, l1, pivot := p.components.Row(k), float32(job.l1[k]), p.lengths[k]+float32(job.l2[k])
		if pivot > negligible {
			x[k] = max(0, (kernels.Dot(component, p.residuals)+p.lengths[k]*old-l1)/pivot)
		} else if l1 > 0 || job.sweeps == untilSolved {
			x[k] = 0
		}
		if change := x[k] - old; change != 0 {
			kernels.Axpy(-change, component, p.residuals)
			moved += change * change
		}
	}
	return moved
}
