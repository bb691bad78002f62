package similarity

import (
	"context"
	"slices"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/parallel"
)

// narrow sets the cells of a sparse index, so that an array with an element for
// each of their columns takes no more memory than they do.
func (x *Index) narrow(ctx context.Context) (err error) {
	x.cells.Rows, x.cells.Cols = x.sparse.Dims()
	x.cells.Offsets, x.cells.Columns, x.cells.Values = x.sparse.Raw()
	if x.cells.Cols > len(x.cells.Values)+1<<16 {
		x.cells, x.kept, err = linalg.DropEmptyCols(ctx, x.cells, 1)
	}
	return err
}

// eachCell visits what q contributes to the sum S, by the columns of the cells.
func (x *Index) eachCell(q *vector, visit func(j int, v float64)) {
	unit := x.unit(q.size)
	for k, column := range q.columns {
		j, present := int(column), true
		if x.kept != nil {
			j, present = slices.BinarySearch(x.kept, column)
		}
		if present {
			visit(j, q.values[k]*unit)
		}
	}
}

// postings list for each column the rows that have it, and what they contribute to the sum S.
type postings = csr.Matrix[float64]

func (x *Index) invert(ctx context.Context) (*postings, error) {
	post, err := x.cells.Transpose(ctx)
	if err != nil || x.shape == asGiven {
		return &post, err
	}
	units := make([]float64, x.rows)
	for i, g := range x.gauges {
		units[i] = x.unit(g.size)
	}
	return &post, parallel.Range(ctx, len(post.Values), csr.Grain, func(_, lo, hi int) error {
		values := post.Values[lo:hi]
		for k, row := range post.Columns[lo:hi] {
			values[k] = x.reshaped(values[k], x.gauges[row].divisor) * units[row]
		}
		return nil
	})
}

// sparseSums sets sums to the sums S of q with the rows from top on.
func (w *worker) sparseSums(sums []float64, post *postings, q *vector, top int) {
	if post == nil {
		w.sumsByRow(sums, q, top)
		return
	}
	clear(sums)
	w.eachCell(q, func(j int, v float64) { w.addColumn(sums, post, j, v, top) })
}

// addColumn adds the terms of a query's value v in column j to the sums of the rows from top on.
func (x *Index) addColumn(sums []float64, post *postings, j int, v float64, top int) {
	rows, values := post.Row(j)
	if len(sums) < x.rows {
		from, _ := slices.BinarySearch(rows, int32(top))
		to, _ := slices.BinarySearch(rows, int32(top+len(sums)))
		rows, values = rows[from:to], values[from:to]
	}
	if x.shared == nil {
		addProducts(sums, int32(top), rows, values, v)
		return
	}
	for k, row := range rows {
		sums[int(row)-top] += x.shared(v, values[k])
	}
}

// addProducts loads four sums before it stores any, for the reason that package csr gives.
func addProducts(sums []float64, top int32, rows []int32, values []float64, factor float64) {
	for ; len(rows) >= 4 && len(values) >= 4; rows, values = rows[4:], values[4:] {
		a, b, c, d := &sums[rows[0]-top], &sums[rows[1]-top], &sums[rows[2]-top], &sums[rows[3]-top]
		*a, *b, *c, *d = *a+factor*values[0], *b+factor*values[1], *c+factor*values[2], *d+factor*values[3]
	}
	for k, row := range rows {
		sums[row-top] += factor * values[k]
	}
}

// sumsByRow needs no postings, and reads every cell of the rows.
func (w *worker) sumsByRow(sums []float64, q *vector, top int) {
	if w.sums.spread == nil {
		w.sums.spread = make([]float64, w.cells.Cols)
	}
	spread := w.sums.spread
	w.eachCell(q, func(j int, v float64) { spread[j] = v })
	defer w.eachCell(q, func(j int, _ float64) { spread[j] = 0 })
	for i := range sums {
		row := w.shaped(&w.row, top+i)
		columns, _ := w.cells.Row(top + i)
		values, sum := row.values[:len(columns)], 0.0
		if w.shared == nil {
			for k, j := range columns {
				sum += spread[j] * values[k]
			}
		} else {
			for k, j := range columns {
				if v := spread[j]; v != 0 {
					sum += w.shared(v, values[k])
				}
			}
		}
		sums[i] = sum * w.unit(row.size)
	}
}
