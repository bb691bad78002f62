package corpus

import (
	"context"
	"math/bits"
	"slices"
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

	blocks []*block // the finished rows
}

// A block holds finished rows until their places in the matrix are known.
type block struct {
	columns []int32
	values  []float64
	runs    [][2]int // the first row and the end of each run of rows in it
}

// maxBlock is in cells: large enough that a block can go back to the system at once.
const maxBlock = 1 << 20

func newAccumulator(width int) *accumulator {
	return &accumulator{
		sums: make([]uint64, width), touched: make([]int32, width+1),
		marks: make([]uint64, width>>6+1), groups: make([]uint64, width>>12+1),
	}
}

// blockFor returns a block with room for the current row. Blocks start small.
func (a *accumulator) blockFor(row int) *block {
	n := len(a.blocks)
	if n == 0 || cap(a.blocks[n-1].values)-len(a.blocks[n-1].values) < a.n {
		size := max(a.n, min(1<<min(11+3*n, 30), maxBlock))
		a.blocks = append(a.blocks, &block{columns: mem.Make[int32](size)[:0], values: mem.Make[float64](size)[:0]})
	}
	b := a.blocks[len(a.blocks)-1]
	if len(b.runs) == 0 || b.runs[len(b.runs)-1][1] != row {
		b.runs = append(b.runs, [2]int{row, row})
	}
	b.runs[len(b.runs)-1][1]++
	return b
}

// endRow appends to b the sums of the first cols columns, divided by scale, and
// returns their number. It clears all sums.
func (a *accumulator) endRow(b *block, cols int, scale float64) int {
	sums, marks, groups := a.sums, a.marks, a.groups
	for _, j := range a.touched[:a.n] {
		marks[j>>6] |= 1 << (j & 63)
		groups[j>>12] |= 1 << (j >> 6 & 63)
	}
	columns, values, before := b.columns, b.values, len(b.values)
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
	b.columns, b.values, a.n = columns, values, 0
	return len(values) - before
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

// fill computes the rows in parallel, each worker into blocks of its own, and
// then moves the blocks together. Each goes back to the system once it has been
// moved, so the cells are never in memory twice.
func (p rowPlan) fill(ctx context.Context) (csr.Matrix[float64], error) {
	m := csr.Matrix[float64]{Rows: len(p.work) - 1, Cols: p.cols, Offsets: make([]int, len(p.work))}
	bounds := csr.Split(p.work, p.grain)
	accumulators := make([]*accumulator, parallel.Workers(ctx))
	var done atomic.Int64
	err := parallel.Spans(ctx, bounds, func(worker, lo, hi int) error {
		if accumulators[worker] == nil {
			accumulators[worker] = newAccumulator(p.cols + p.spare)
		}
		a := accumulators[worker]
		for row := lo; row < hi; row++ {
			p.sum(a, row)
			m.Offsets[row+1] = a.endRow(a.blockFor(row), p.cols, p.scale)
		}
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
	var blocks []*block
	for _, a := range accumulators {
		if a != nil {
			blocks = append(blocks, a.blocks...)
		}
	}
	slices.SortFunc(blocks, func(a, b *block) int { return a.runs[0][0] - b.runs[0][0] })
	return m, parallel.For(ctx, len(blocks), func(_, k int) error {
		b, at := blocks[k], 0
		for _, run := range b.runs {
			lo, hi := m.Offsets[run[0]], m.Offsets[run[1]]
			copy(m.Columns[lo:hi], b.columns[at:])
			at += copy(m.Values[lo:hi], b.values[at:])
		}
		mem.Release(b.columns[:cap(b.columns)])
		mem.Release(b.values[:cap(b.values)])
		return nil
	})
}

func labelled(c csr.Matrix[float64], rows, cols *dsm.Vocab) (*dsm.Matrix, error) {
	m, err := dsm.NewMatrix(c.Rows, c.Cols, c.Offsets, c.Columns, c.Values)
	if err != nil {
		return nil, err
	}
	return m.WithLabels(rows, cols)
}
