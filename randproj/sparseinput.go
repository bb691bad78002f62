package randproj

import (
	"context"
	"runtime"
	"slices"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// These bound the workspace, whatever the size of the input.
const (
	shardEntries = 1 << 23 // of the sparse index vectors that exist at a time
	bandCells    = 1 << 23 // of the rows that are held in float32 at a time
)

// projectSparse sets out, which holds zeros, to a times the index vectors.
func (g *generator) projectSparse(ctx context.Context, out dense, a csr.Matrix[float64], label labeller) error {
	if g.sparse() {
		return g.scatter(ctx, out, a, label, shardEntries)
	}
	return g.gather(ctx, out, a, label, bandCells)
}

// scatter adds each cell's sparse index vector to the cell's row. It takes the
// columns a shard at a time, so that each vector is made once and soon dropped.
func (g *generator) scatter(ctx context.Context, out dense, a csr.Matrix[float64], label labeller, shardEntries int) (err error) {
	if len(a.Values)/4 < a.Cols { // otherwise vectors for empty columns cost less than finding them
		if a, label, err = usedColumns(ctx, a, label); err != nil {
			return err
		}
	}
	var t table
	defer func() { mem.Release(t.entries) }()
	next := slices.Clone(a.Offsets) // the first cell of each row that is still to add
	bounds := g.scatterTasks(a.Offsets)
	for lo, hi := 0, 0; lo < a.Cols; lo = hi {
		hi = lo + min(1+shardEntries/(g.meanEntries()+4), a.Cols-lo) // a span is as large as four entries
		if err := t.load(ctx, g, label, lo, hi); err != nil {
			return err
		}
		err := parallel.Spans(ctx, bounds, func(_, top, bottom int) error {
			for i := top; i < bottom; i++ {
				columns := a.Columns[next[i]:a.Offsets[i+1]]
				if hi < a.Cols {
					n, _ := slices.BinarySearch(columns, int32(hi))
					columns = columns[:n]
				}
				if lo == 0 && len(columns) > 0 {
					clear(out.Row(i)) // reading fresh memory before writing it would fault twice
				}
				t.addCells(out.Row(i), columns, a.Values[next[i]:], int32(lo))
				next[i] += len(columns)
			}
			return nil
		})
		if err != nil {
			return err
		}
		report(ctx, hi, a.Cols)
	}
	return nil
}

// scatterTasks cuts rows into runs of equal work that are long enough for
// workers seldom to wait for the same fresh page.
func (g *generator) scatterTasks(offsets []int) []int {
	const taskElements = 1 << 22
	bounds := []int{0}
	for i := 1; i < len(offsets); i++ {
		top := bounds[len(bounds)-1]
		work := int64(i-top)*int64(g.Dims) + int64(offsets[i]-offsets[top])*int64(g.meanEntries())/2
		if work >= taskElements || i == len(offsets)-1 {
			bounds = append(bounds, i)
		}
	}
	return bounds
}

// addCells adds to dst the vectors of the columns, counted from first, times the values.
func (t *table) addCells(dst []float32, columns []int32, values []float64, first int32) {
	const group = 32
	for lo := 0; lo < len(columns); lo += group {
		some := columns[lo:min(lo+group, len(columns))]
		t.fetch(some, first)
		for k, j := range some {
			entries, size := t.vector(j - first)
			addEntries(dst, entries, size*float32(values[lo+k]))
		}
	}
}

// fetch brings vectors into the cache. They lie all over the table, and this loop
// lets the processor wait for many of them at once.
func (t *table) fetch(columns []int32, first int32) {
	var sum entry
	for _, j := range columns {
		entries, _ := t.vector(j - first)
		for i := 0; i < len(entries); i += mem.Line / 4 {
			sum += entries[i]
		}
		sum += entries[len(entries)-1]
	}
	runtime.KeepAlive(sum)
}

// gather multiplies bands of rows by dense index vectors.
func (g *generator) gather(ctx context.Context, out dense, a csr.Matrix[float64], label labeller, bandCells int) error {
	bounds := csr.Split(a.Offsets, bandCells)
	for b, bottom := range bounds[1:] {
		top := bounds[b]
		lo, hi := a.Offsets[top], a.Offsets[bottom]
		band := csr.Matrix[float64]{
			Rows: bottom - top, Cols: a.Cols, Offsets: slices.Clone(a.Offsets[top : bottom+1]),
			Columns: a.Columns[lo:hi], Values: a.Values[lo:hi],
		}
		for i := range band.Offsets {
			band.Offsets[i] -= lo
		}
		progress := func(dims int) { report(ctx, b*g.Dims+dims, (len(bounds)-1)*g.Dims) }
		if err := g.gatherBand(ctx, out.RowRange(top, bottom), band, label, progress); err != nil {
			return err
		}
	}
	return nil
}

// gatherBand makes the index vectors one block of dimensions at a time.
func (g *generator) gatherBand(ctx context.Context, out dense, band csr.Matrix[float64], label labeller, progress func(dims int)) error {
	if len(band.Values) == 0 {
		return nil
	}
	a, label, err := usedColumns(ctx, band, label)
	if err != nil {
		return err
	}
	if a.Cols < band.Cols {
		defer mem.Release(a.Columns)
	}
	values, err := linalg.ScaledCopy[float32](ctx, a.Values, 1)
	if err != nil {
		return err
	}
	defer mem.Release(values)
	product := linalg.NewSparse(csr.Matrix[float32]{Rows: a.Rows, Cols: a.Cols, Offsets: a.Offsets, Columns: a.Columns, Values: values})
	return g.eachSlab(ctx, label, a.Cols, kernel.Lanes[float32](), func(q dense, lo, hi int) error {
		defer progress(hi)
		return product.Apply(ctx, linalg.Products[float32]{X: q, Mid: out.ColRange(lo, hi)})
	})
}

// usedColumns drops the empty columns of a, and keeps the labels of the others.
func usedColumns(ctx context.Context, a csr.Matrix[float64], label labeller) (csr.Matrix[float64], labeller, error) {
	a, kept, err := linalg.DropEmptyCols(ctx, a, 0)
	if kept == nil {
		return a, label, err
	}
	return a, func(j int) string { return label(int(kept[j])) }, err
}
