package dsm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/parallel"
)

// maxProductCells bounds the result of [Product]: 24 GiB.
const maxProductCells = 1 << 31

// Product returns the sparse product a·b, with the row labels of a and the
// column labels of b. If a holds the words of contexts and b the vectors of
// words, the product holds the second-order vectors of the contexts.
//
// The columns of a are matched with the rows of b as [MatchColumns] does, but at
// least one label must be common to both. A product of more than 2³¹ cells is
// refused before it is formed.
func Product(ctx context.Context, a, b mat.Matrix) (*Matrix, error) {
	left, right, err := factors(ctx, a, b)
	if err != nil {
		return nil, err
	}
	p := &product{left: left.cells, right: right.cells, summers: newSummers(ctx, right.cells.Cols)}
	bounds, err := p.plan(ctx)
	if err != nil {
		return nil, err
	}
	room, err := p.room(ctx, bounds)
	if err != nil {
		return nil, err
	}
	labels := labelling{left.rowLabels, right.colLabels}
	cells, err := csr.Build(ctx, p.right.Cols, bounds, room, func(worker, i int, columns []int32, values []float64) (int, error) {
		s := p.termsOf(worker, i)
		n := s.Sum(s.terms, columns, values)
		return n, labels.checkFinite(i, columns[:n], values[:n])
	})
	if err != nil {
		return nil, err
	}
	return newMatrix(cells, labels), nil
}

// factors returns a and b with the columns of one in line with the rows of the other.
func factors(ctx context.Context, a, b mat.Matrix) (left, right *Matrix, err error) {
	if left, err = AsMatrix(ctx, a); err != nil {
		return nil, nil, err
	}
	if right, err = AsMatrix(ctx, b); err != nil {
		return nil, nil, err
	}
	known := func(label string) bool {
		_, ok := right.rowLabels.Index(label)
		return ok
	}
	switch {
	case left.colLabels == nil || right.rowLabels == nil:
		if left.cells.Cols != right.cells.Rows {
			return nil, nil, fmt.Errorf("dsm: cannot multiply %d columns by %d rows, with no labels to match them by", left.cells.Cols, right.cells.Rows)
		}
	case left.cells.Cols > 0 && !slices.ContainsFunc(left.colLabels.labels, known):
		return nil, nil, errors.New("dsm: no column label of the first factor is a row label of the second; should one be transposed?")
	}
	left, err = MatchColumns(ctx, left, right.cells.Rows, right.rowLabels)
	return left, right, err
}

// A product forms each row as a sum of rows of the right factor (Gustavson's
// method): once to count its cells, and once to fill them.
type product struct {
	left, right csr.Matrix[float64]
	masks       [][]uint64 // for the long rows of right
	summers     []rowSummer
}

// plan makes the masks, and cuts the rows into tasks with equally many multiplications.
func (p *product) plan(ctx context.Context) (bounds []int, err error) {
	work, err := csr.Room(ctx, csr.Split(p.left.Offsets, csr.Grain), func(_, i int) (n int) {
		columns, _ := p.left.Row(i)
		for _, k := range columns {
			n += 1 + p.right.Offsets[k+1] - p.right.Offsets[k]
		}
		return n
	})
	// A mask costs a pass over its row, which pays only if rows are used again and again.
	if err == nil && work[p.left.Rows] > 2*len(p.right.Columns) {
		p.masks = make([][]uint64, p.right.Rows)
		err = parallel.Spans(ctx, csr.Split(p.right.Offsets, csr.Grain), func(worker, lo, hi int) error {
			for k := lo; k < hi; k++ {
				columns, _ := p.right.Row(k)
				p.masks[k] = p.summers[worker].Mask(columns)
			}
			return nil
		})
	}
	return csr.Split(work, 4*csr.Grain), err
}

// room counts the cells of each row, and stops once there are too many.
func (p *product) room(ctx context.Context, bounds []int) ([]int, error) {
	room := make([]int, p.left.Rows+1)
	var cells atomic.Int64
	err := parallel.Spans(ctx, bounds, func(worker, lo, hi int) error {
		n := 0
		for i := lo; i < hi; i++ {
			s := p.termsOf(worker, i)
			room[i+1] = s.Count(s.terms)
			n += room[i+1]
		}
		if cells.Add(int64(n)) > maxProductCells {
			return fmt.Errorf("dsm: the %d × %d product would have more than %d cells and take more than %d GiB; use fewer rows or columns, or reduce a factor first",
				p.left.Rows, p.right.Cols, int64(maxProductCells), maxProductCells*12>>30)
		}
		return nil
	})
	csr.Accumulate(room)
	return room, err
}

// termsOf returns a worker's summer, loaded with the terms of row i.
func (p *product) termsOf(worker, i int) *rowSummer {
	s := &p.summers[worker]
	columns, factors := p.left.Row(i)
	s.terms = slices.Grow(s.terms[:0], len(columns))[:len(columns)]
	for n, k := range columns {
		t := &s.terms[n]
		t.Factor = factors[n]
		t.Columns, t.Values = p.right.Row(int(k))
		if p.masks != nil {
			t.Mask = p.masks[k]
		}
	}
	return s
}
