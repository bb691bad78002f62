package format

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// maxEmptyRows bounds how far the rows of a matrix may outnumber the values in
// its file. Each row costs eight bytes, which a header alone must not command.
const maxEmptyRows = 1 << 25

// checkShape checks the shape that a file of so many values claims.
func checkShape(rows, cols, values int) error {
	if min(rows, cols) < 0 || max(rows, cols) > math.MaxInt32 {
		return fmt.Errorf("the shape %d × %d is out of range: each side must be from 0 to %d", rows, cols, math.MaxInt32)
	}
	if rows-values > maxEmptyRows {
		return fmt.Errorf("%d rows with only %d values pass the limit of %d empty rows", rows, values, maxEmptyRows)
	}
	return nil
}

// cells are the entries of a sparse matrix, in the order of the file.
type cells struct {
	rows, cols []int32
	values     []float64
}

func (c *cells) reset() { c.rows, c.cols, c.values = c.rows[:0], c.cols[:0], c.values[:0] }

func (c *cells) add(i, j int, v float64) {
	c.rows, c.cols, c.values = append(c.rows, int32(i)), append(c.cols, int32(j)), append(c.values, v)
}

func (c *cells) extend(s *source, more *cells, claimed int) {
	c.rows = extend(s, c.rows, more.rows, claimed)
	c.cols = extend(s, c.cols, more.cols, claimed)
	c.values = extend(s, c.values, more.values, claimed)
}

// matrix assembles cells that lie within the shape, and uses them up. Most
// files are in the order of their rows or columns, and need no sorting.
func (c *cells) matrix(ctx context.Context, rows, cols int) (*dsm.Matrix, error) {
	if err := checkShape(rows, cols, len(c.values)); err != nil {
		return nil, err
	}
	defer mem.Release(c.rows)
	if offsets := offsetsOf(ctx, c.rows, rows); offsets != nil {
		return dsm.NewMatrix(rows, cols, offsets, c.cols, c.values)
	}
	if cols <= len(c.values) {
		if offsets := offsetsOf(ctx, c.cols, cols); offsets != nil {
			return fromColumns(ctx, rows, cols, offsets, c.rows, c.values)
		}
	}
	// Grouping by column and transposing sorts the rows faster than comparisons do.
	// Cells that start in order, as those of a symmetric file do, seldom need it.
	start := min(len(c.values), 256)
	if cols <= len(c.values) && !slices.IsSorted(c.rows[:start]) && !slices.IsSorted(c.cols[:start]) {
		t, err := groupCells(ctx, cols, c.cols, c.rows, c.values)
		if err != nil {
			return nil, err
		}
		return fromColumns(ctx, rows, cols, t.Offsets, t.Columns, t.Values)
	}
	m, err := groupCells(ctx, rows, c.rows, c.cols, c.values)
	if err != nil {
		return nil, err
	}
	return dsm.NewMatrix(rows, cols, m.Offsets, m.Columns, m.Values)
}

// groupCells gathers the cells of each of n keys, keeping their order, and uses
// them up. Each worker reads all the keys and moves those of its own range.
func groupCells(ctx context.Context, n int, keys, others []int32, values []float64) (csr.Matrix[float64], error) {
	defer mem.Release(others)
	defer mem.Release(values)
	offsets := make([]int, n+1)
	for _, key := range keys {
		offsets[key+1]++
	}
	for key := range n {
		offsets[key+1] += offsets[key]
	}
	m := csr.Matrix[float64]{Offsets: offsets, Columns: mem.Make[int32](len(keys)), Values: mem.Make[float64](len(keys))}
	bounds := csr.Split(offsets, max(csr.Grain, (len(keys)+n)/parallel.Workers(ctx)+1))
	return m, parallel.Spans(ctx, bounds, func(_, lo, hi int) error {
		cursors := slices.Clone(offsets[lo:hi])
		var own [1024]int32 // picked out first, without a branch that shuffled keys would mispredict
		for at := 0; at < len(keys) && ctx.Err() == nil; at += len(own) {
			found := 0
			for k, key := range keys[at:min(at+len(own), len(keys))] {
				own[found] = int32(k)
				if uint(int(key)-lo) < uint(len(cursors)) {
					found++
				}
			}
			for _, k := range own[:found] {
				from := at + int(k)
				cursor := &cursors[int(keys[from])-lo]
				m.Columns[*cursor], m.Values[*cursor] = others[from], values[from]
				*cursor++
			}
		}
		return ctx.Err()
	})
}

// offsetsOf returns where the run of each of n keys starts, or nil if the keys
// are not in order.
func offsetsOf(ctx context.Context, keys []int32, n int) []int {
	if !slices.IsSorted(keys[:min(len(keys), csr.Grain)]) {
		return nil
	}
	err := parallel.Range(ctx, len(keys), csr.Grain, func(_, lo, hi int) error {
		if !slices.IsSorted(keys[max(lo-1, 0):hi]) {
			return context.Canceled // any error stops the other tasks
		}
		return nil
	})
	if err != nil {
		return nil
	}
	offsets := make([]int, n+1)
	at := 0
	for key := range n {
		// Galloping costs the logarithm of the run, whether rows are long or short.
		step := 1
		for at+step <= len(keys) && int(keys[at+step-1]) == key {
			at, step = at+step, 2*step
		}
		rest, _ := slices.BinarySearch(keys[at:min(at+step-1, len(keys))], int32(key+1))
		at += rest
		offsets[key+1] = at
	}
	return offsets
}

// fromColumns returns a matrix that is given in compressed sparse column form.
func fromColumns(ctx context.Context, rows, cols int, offsets []int, indices []int32, values []float64) (*dsm.Matrix, error) {
	if err := checkShape(rows, cols, len(values)); err != nil {
		return nil, err
	}
	if len(offsets) != cols+1 || offsets[0] != 0 || offsets[cols] != len(values) || len(indices) != len(values) || !slices.IsSorted(offsets) {
		return nil, fmt.Errorf("the offsets do not fit %d columns with %d values", cols, len(values))
	}
	if k := slices.IndexFunc(indices, func(i int32) bool { return uint32(i) >= uint32(rows) }); k >= 0 {
		return nil, fmt.Errorf("row %d is outside a matrix of %d rows", indices[k], rows)
	}
	m, err := csr.Matrix[float64]{Rows: cols, Cols: rows, Offsets: offsets, Columns: indices, Values: values}.Transpose(ctx)
	if err != nil {
		return nil, err
	}
	return dsm.NewMatrix(rows, cols, m.Offsets, m.Columns, m.Values)
}

// fromDense returns a matrix whose values are given row by row, and uses them up.
func fromDense(ctx context.Context, rows, cols int, values []float64) (*dsm.Matrix, error) {
	if err := checkShape(rows, cols, len(values)); err != nil {
		return nil, err
	}
	offsets, columns := make([]int, rows+1), mem.Make[int32](len(values))
	every := make([]int32, min(cols, len(values)))
	for j := range every {
		every[j] = int32(j)
	}
	err := parallel.Range(ctx, rows, csr.Grain/(cols+1), func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			row := values[i*cols : (i+1)*cols]
			offsets[i+1] = kernel.CopyNonzero(columns[i*cols:], row, every, row)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	csr.Accumulate(offsets)
	n := offsets[rows]
	for i := 0; i < rows && n < len(values); i++ {
		copy(columns[offsets[i]:offsets[i+1]], columns[i*cols:])
		copy(values[offsets[i]:offsets[i+1]], values[i*cols:])
	}
	if n < len(values)/2 {
		columns, values = slices.Clone(columns[:n]), slices.Clone(values[:n])
	}
	return dsm.NewMatrix(rows, cols, offsets, columns[:n], values[:n])
}

// readNumbers returns the rest of the text as numbers, wherever its lines break.
func readNumbers(ctx context.Context, s *source, claimed int) ([]float64, error) {
	var all []float64
	err := parseBody(ctx, s, func(batch *[]float64, text *scanner) error {
		numbers := (*batch)[:0]
		for text.nextField() {
			if v, ok := text.number(); ok {
				numbers = append(numbers, v)
			} else if text.peek() == '%' {
				text.skipLine()
			} else {
				return text.expected(aNumber)
			}
		}
		*batch = numbers
		return nil
	}, func(batch *[]float64) error {
		if all = extend(s, all, *batch, claimed); claimed != unclaimed && len(all) > claimed {
			return miscount(len(all), claimed, "values")
		}
		return nil
	})
	if err == nil && len(all) < claimed {
		err = miscount(len(all), claimed, "values")
	}
	return all, err
}

func newSpace(rows, cols int, values []float32) (*dsm.Space, error) {
	if err := checkShape(rows, cols, len(values)); err != nil {
		return nil, err
	}
	return dsm.NewSpace(rows, cols, values)
}
