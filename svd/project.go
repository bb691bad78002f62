package svd

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
)

// Project implements [dsm.Model]: it folds rows in, taking x to x·V·Σᵖ⁻¹. After a
// [PCA] it first centres and scales them as the training rows were. Those come
// out as their vectors, to rounding; after an exact fit to a matrix with more
// columns than rows, to within its tolerance.
func (m *Model) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	if err := m.checkFitted(); err != nil {
		return nil, err
	}
	product, labels, err := m.timesV(ctx, rows, m.view.Skip, m.view.Rank)
	if err != nil {
		return nil, err
	}
	if m.centring != nil {
		for i := range product.Rows {
			floats.Sub(product.Row(i), m.centring.origin[m.view.Skip:m.view.Rank])
		}
	}
	if err := linalg.ScaleColsParallel(ctx, product, m.weights(m.view.Power-1)); err != nil {
		return nil, err
	}
	return toVectors(ctx, product, labels)
}

// toVectors rounds a product, which it uses up, to a space.
func toVectors(ctx context.Context, product dense, labels *dsm.Vocab) (dsm.Vectors, error) {
	defer product.Release()
	space, err := dsm.AsSpace(ctx, asGonum(product))
	if err == nil {
		space, err = space.WithLabels(labels, nil)
	}
	if err != nil {
		return nil, err
	}
	return space, nil
}

// timesV returns dimensions lo to hi of rows·V, with columns scaled as in a PCA,
// and the labels of the rows. It touches only the rows of V that it needs, so
// one short row is quick.
func (f *factors) timesV(ctx context.Context, rows mat.Matrix, lo, hi int) (product dense, labels *dsm.Vocab, err error) {
	if f.transpose != nil {
		matched, err := dsm.MatchColumns(ctx, rows, f.cols.size, f.cols.labels)
		if err != nil {
			return product, nil, err
		}
		product, err = f.timesDerivedV(ctx, cellsOf(matched), lo, hi)
		return product, matched.RowLabels(), err
	}
	op, columns, labels, err := f.match(ctx, rows)
	if err != nil {
		return product, nil, err
	}
	var stored []int
	scaled := f.centring != nil && f.centring.deviation != nil
	if columns.used != nil || f.cols.used != nil || scaled {
		stored = columns.within(f.cols)
	}
	v, err := f.rightVectors(ctx, stored, lo, hi)
	if err != nil {
		return product, nil, err
	}
	for i, j := range stored {
		if scaled && j >= 0 {
			floats.Scale(1/f.centring.deviation[j], v.Row(i))
		}
	}
	height, _ := op.Dims()
	product = linalg.NewDense[float64](height, hi-lo)
	return product, labels, op.Apply(ctx, linalg.Products[float64]{X: v, Mid: product})
}

// match returns new rows as an operator, which of the model's columns it has, and the rows' labels.
func (f *factors) match(ctx context.Context, rows mat.Matrix) (op linalg.Operator[float64], columns axis, labels *dsm.Vocab, err error) {
	columns.size = f.cols.size
	switch a := rows.(type) {
	case *dsm.Space:
		if a != nil && denseOf(a).Cols == columns.size && (f.cols.labels == nil || a.ColLabels() == nil || f.cols.labels.Equal(a.ColLabels())) {
			return linalg.NewScaled[float64](denseOf(a), 1), columns, a.RowLabels(), nil
		}
	case *mat.Dense:
		if a != nil && a.RawMatrix().Cols == columns.size {
			if _, _, err := linalg.Norm(ctx, dense(a.RawMatrix())); err == nil {
				return linalg.NewScaled[float64](dense(a.RawMatrix()), 1), columns, nil, nil
			}
		}
	}
	matched, err := dsm.MatchColumns(ctx, rows, f.cols.size, f.cols.labels)
	if err != nil {
		return nil, columns, nil, err
	}
	cells, used, err := linalg.DropEmptyCols(ctx, cellsOf(matched), 1)
	columns.used = used
	return linalg.NewSparse(cells), columns, matched.RowLabels(), err
}
