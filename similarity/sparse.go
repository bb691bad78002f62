package similarity

import (
	"context"
	"math"
	"slices"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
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
		if present && q.values[k] != 0 { // scaling may leave zeros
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
	plain := x.shape == direction // then shaping nearly always changes nothing
	for i, g := range x.gauges {
		units[i], plain = x.unit(g.size), plain && g.divisor == 1
	}
	return &post, parallel.Range(ctx, len(post.Values), csr.Grain, func(_, lo, hi int) error {
		values := post.Values[lo:hi]
		for k, row := range post.Columns[lo:hi] {
			if !plain {
				values[k] = x.reshaped(values[k], x.gauges[row].divisor)
			}
			values[k] *= units[row]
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
	w.addColumns(sums, post, q, top, nil)
}

// A term is a value of a query and the postings of its column.
type term struct {
	value float64
	kernel.Postings
}

// addColumns adds the terms of q to the sums of the rows from top on. It leaves
// out the columns whose entry in skip, if there is one, is not 0.
func (w *worker) addColumns(sums []float64, post *postings, q *vector, top int, skip []int32) {
	// Listing the postings first lets the processor wait for many of them at once.
	terms := w.sums.terms[:0]
	w.eachCell(q, func(j int, v float64) {
		if skip != nil && skip[j] != 0 {
			return
		}
		rows, values := post.Row(j)
		from, to := 0, len(rows)
		if top > 0 {
			from, _ = slices.BinarySearch(rows, int32(top))
		}
		if end := top + len(sums); end < w.rows {
			to, _ = slices.BinarySearch(rows, int32(end))
		}
		terms = append(terms, term{v, kernel.Postings{Rows: rows[from:to], Values: values[from:to]}})
	})
	w.sums.terms = terms
	for i, t := range terms {
		if w.shared == nil {
			kernel.AddPostings(sums, top, t.Postings, t.value, terms[min(i+2, len(terms)-1)].Postings)
			continue
		}
		for k, row := range t.Rows {
			sums[int(row)-top] += w.shared(t.value, t.Values[k])
		}
	}
}

// emptyRow returns a zero for each column of the cells, which the caller must leave as it found them.
func (w *worker) emptyRow() []float64 {
	if w.sums.spread == nil {
		w.sums.spread = make([]float64, w.cells.Cols)
	}
	return w.sums.spread
}

// byIntersection reports whether scores need only the columns that two sparse
// vectors share, and a whole row fits the cache.
func (x *Index) byIntersection() bool {
	return x.sparse != nil && (x.form == cosineForm || x.form == dotForm) && x.kept == nil && x.cols <= 1<<17
}

// intersect returns the pairs of values whose product is not zero, in the order of their
// columns. Unlike the steps of a merge, its own do not wait for one another.
func (w *worker) intersect(x, y *vector) (a, b []float64) {
	spread, n := w.emptyRow(), 0
	a, b = sized(w.union.x, len(y.columns)), sized(w.union.y, len(y.columns))
	w.union.x, w.union.y = a, b
	for k, j := range x.columns {
		spread[j] = x.values[k]
	}
	for k, j := range y.columns {
		u, v := spread[j], y.values[k]
		if a[n], b[n] = u, v; math.Float64bits(u*v)<<1 != 0 { // a test of bits needs no branch
			n++
		}
	}
	for _, j := range x.columns {
		spread[j] = 0
	}
	return a[:n], b[:n]
}

// sumsByRow needs no postings, and reads every cell of the rows.
func (w *worker) sumsByRow(sums []float64, q *vector, top int) {
	spread := w.emptyRow()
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
