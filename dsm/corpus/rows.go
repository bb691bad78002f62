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

	// Passing the touched columns through three levels of bits sorts them, in a
	// time that hardly depends on the width.
	marks, groups, regions []uint64

	blocks []*block // the finished rows
}

// A block holds finished rows until their places in the matrix are known. Most
// cells are 1, and it keeps no sum for those.
type block struct {
	columns []uint32 // twice the column, plus 1 if the cell has a sum
	sums    []uint64
	runs    [][2]int // the first row and the end of each run of rows in it
}

// maxBlock is in cells: large enough that a block can go back to the system at once.
const maxBlock = 1 << 20

func newAccumulator(width int) *accumulator {
	return &accumulator{
		sums: make([]uint64, width), touched: make([]int32, width+1),
		marks: make([]uint64, width>>6+1), groups: make([]uint64, width>>12+1), regions: make([]uint64, width>>18+1),
	}
}

// blockFor returns a block with room for the current row. Blocks start small.
func (a *accumulator) blockFor(row int) *block {
	n := len(a.blocks)
	if n == 0 || !a.blocks[n-1].hasRoom(a.n) {
		size := min(1<<min(11+3*n, 30), maxBlock)
		a.blocks = append(a.blocks, &block{columns: mem.Make[uint32](max(a.n+1, size))[:0], sums: mem.Make[uint64](max(a.n+1, size/2))[:0]})
	}
	b := a.blocks[len(a.blocks)-1]
	if len(b.runs) == 0 || b.runs[len(b.runs)-1][1] != row {
		b.runs = append(b.runs, [2]int{row, row})
	}
	b.runs[len(b.runs)-1][1]++
	return b
}

// hasRoom allows for one more, since cells are written before it is known whether they stay.
func (b *block) hasRoom(cells int) bool {
	return min(cap(b.columns)-len(b.columns), cap(b.sums)-len(b.sums)) > cells
}

// endRow appends to b the first cols columns, in which one is the sum that stands
// for 1, and returns their number. It clears all sums.
func (a *accumulator) endRow(b *block, cols int, one uint64) int {
	sums, marks, groups, regions := a.sums, a.marks, a.groups, a.regions
	for _, j := range a.touched[:a.n] {
		marks[j>>6] |= 1 << (j & 63)
		groups[j>>12] |= 1 << (j >> 6 & 63)
		regions[j>>18] |= 1 << (j >> 12 & 63)
	}
	columns, kept := b.columns[len(b.columns):cap(b.columns)], b.sums[len(b.sums):cap(b.sums)]
	n, k := 0, 0
	for r, region := range regions {
		for ; region != 0; region &= region - 1 {
			g := r<<6 | bits.TrailingZeros64(region)
			for group := groups[g]; group != 0; group &= group - 1 {
				m := g<<6 | bits.TrailingZeros64(group)
				for mark := marks[m]; mark != 0; mark &= mark - 1 {
					j := m<<6 | bits.TrailingZeros64(mark)
					wanted, hasSum := oneIf(j < cols), oneIf(sums[j] != one)
					columns[n], kept[k] = uint32(2*j+hasSum), sums[j]
					n, k = n+wanted, k+wanted&hasSum
					sums[j] = 0
				}
				marks[m] = 0
			}
			groups[g] = 0
		}
		regions[r] = 0
	}
	b.columns, b.sums, a.n = b.columns[:len(b.columns)+n], b.sums[:len(b.sums)+k], 0
	return n
}

// moveTo writes the rows into m, and gives the block's memory back.
func (b *block) moveTo(m csr.Matrix[float64], one uint64) {
	columns, sums, k, scale := b.columns, b.sums[:cap(b.sums)], 0, float64(one)
	for _, run := range b.runs {
		lo, hi := m.Offsets[run[0]], m.Offsets[run[1]]
		toColumns, toValues := m.Columns[lo:hi], m.Values[lo:hi]
		for i, c := range columns[:hi-lo] {
			sum := one + (sums[k]-one)*uint64(c&1)
			toColumns[i], toValues[i] = int32(c>>1), float64(sum)/scale
			k += int(c & 1)
		}
		columns = columns[hi-lo:]
	}
	mem.Release(b.columns[:cap(b.columns)])
	mem.Release(sums)
}

// A rowPlan describes a matrix whose rows can be summed one at a time.
type rowPlan struct {
	work  []int // row i takes work[i+1] − work[i] steps
	grain int   // steps in a task
	cols  int
	spare int    // further columns, which take what is not to be counted
	one   uint64 // the sum that stands for 1
	sum   func(a *accumulator, row int)
	done  func()       // frees what sum needs
	aside func() error // other work to do meanwhile
}

// fill computes the rows in parallel, each worker into blocks of its own, and
// then moves the blocks together. Each goes back to the system once it has been
// moved, so the cells are never in memory twice.
func (p rowPlan) fill(ctx context.Context) (csr.Matrix[float64], error) {
	m := csr.Matrix[float64]{Rows: len(p.work) - 1, Cols: p.cols, Offsets: make([]int, len(p.work))}
	bounds := csr.Split(p.work, p.grain)
	accumulators := make([]*accumulator, parallel.Workers(ctx))
	var done atomic.Int64
	err := parallel.For(ctx, len(bounds), func(worker, task int) error {
		if task == 0 {
			return p.aside()
		}
		if accumulators[worker] == nil {
			accumulators[worker] = newAccumulator(p.cols + p.spare)
		}
		a, lo, hi := accumulators[worker], bounds[task-1], bounds[task]
		for row := lo; row < hi; row++ {
			p.sum(a, row)
			m.Offsets[row+1] = a.endRow(a.blockFor(row), p.cols, p.one)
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
		blocks[k].moveTo(m, p.one)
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
