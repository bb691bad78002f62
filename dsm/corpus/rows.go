package corpus

import (
	"context"
	"math/bits"
	"sync/atomic"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// An accumulator sums one row at a time in a dense array, so that counting needs
// no hash table of pairs. The sums are whole numbers: they are exact, and do not
// depend on the order of their terms.
type accumulator struct {
	sums    []uint64
	touched []int32 // the first n are the columns whose sums are not 0
	n       int

	// Passing the touched columns through two levels of bits sorts them.
	marks, groups []uint64

	columns []int32 // the finished rows of the current task
	values  []float64
}

func newAccumulator(width int) *accumulator {
	return &accumulator{
		sums: make([]uint64, width), touched: make([]int32, width+1),
		marks: make([]uint64, width>>6+1), groups: make([]uint64, width>>12+1),
	}
}

// endRow appends the sums of the first cols columns, divided by scale, and clears all.
func (a *accumulator) endRow(cols int, scale float64) {
	sums, marks, groups := a.sums, a.marks, a.groups
	for _, j := range a.touched[:a.n] {
		marks[j>>6] |= 1 << (j & 63)
		groups[j>>12] |= 1 << (j >> 6 & 63)
	}
	columns, values := a.columns, a.values
	for g, group := range groups {
		for ; group != 0; group &= group - 1 {
			m := g<<6 | bits.TrailingZeros64(group)
			for mark := marks[m]; mark != 0; mark &= mark - 1 {
				j := m<<6 | bits.TrailingZeros64(mark)
				if j < cols {
					columns, values = append(columns, int32(j)), append(values, float64(sums[j])/scale)
				}
				sums[j] = 0
			}
			marks[m] = 0
		}
		groups[g] = 0
	}
	a.columns, a.values, a.n = columns, values, 0
}

// A rowPlan describes a matrix whose rows can be summed one at a time.
type rowPlan struct {
	work  []int // row i takes work[i+1] − work[i] steps
	grain int   // steps in a task
	cols  int
	spare int     // further columns, which take what is not to be counted
	scale float64 // the sum that stands for 1
	sum   func(a *accumulator, row int)
	done  func() // frees what sum needs
}

// fill computes the rows in parallel, each task into a block of its own, and
// then moves the blocks together. Each goes back to the system once it has been
// moved, so the cells are never in memory twice.
func (p rowPlan) fill(ctx context.Context) (csr.Matrix[float64], error) {
	m := csr.Matrix[float64]{Rows: len(p.work) - 1, Cols: p.cols, Offsets: make([]int, len(p.work))}
	bounds := csr.Split(p.work, p.grain)
	blocks := make([]csr.Matrix[float64], len(bounds)-1)
	accumulators := make([]*accumulator, parallel.Workers(ctx))
	var done atomic.Int64
	err := parallel.For(ctx, len(blocks), func(worker, task int) error {
		if accumulators[worker] == nil {
			accumulators[worker] = newAccumulator(p.cols + p.spare)
		}
		a, lo, hi := accumulators[worker], bounds[task], bounds[task+1]
		a.columns, a.values = a.columns[:0], a.values[:0]
		for row := lo; row < hi; row++ {
			before := len(a.columns)
			p.sum(a, row)
			a.endRow(p.cols, p.scale)
			m.Offsets[row+1] = len(a.columns) - before
		}
		blocks[task].Columns, blocks[task].Values = clone(a.columns), clone(a.values)
		dsm.Report(ctx, dsm.Progress{Stage: "count", Done: done.Add(int64(p.work[hi] - p.work[lo])), Total: int64(p.work[m.Rows])})
		return nil
	})
	if err != nil {
		return m, err
	}
	p.done()
	for i := range m.Rows {
		m.Offsets[i+1] += m.Offsets[i]
	}
	m.Columns, m.Values = mem.Make[int32](m.Offsets[m.Rows]), mem.Make[float64](m.Offsets[m.Rows])
	return m, parallel.For(ctx, len(blocks), func(_, task int) error {
		at, b := m.Offsets[bounds[task]], blocks[task]
		copy(m.Columns[at:], b.Columns)
		copy(m.Values[at:], b.Values)
		mem.Release(b.Columns)
		mem.Release(b.Values)
		return nil
	})
}

func clone[T mem.Number](s []T) []T {
	c := mem.Make[T](len(s))
	copy(c, s)
	return c
}

func labelled(c csr.Matrix[float64], rows, cols *dsm.Vocab) (*dsm.Matrix, error) {
	m, err := dsm.NewMatrix(c.Rows, c.Cols, c.Offsets, c.Columns, c.Values)
	if err != nil {
		return nil, err
	}
	return m.WithLabels(rows, cols)
}
