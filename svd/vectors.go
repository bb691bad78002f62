package svd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
)

// Vectors implements [dsm.Model]. It returns what [Model.Space] does, or nil
// where that fails. A model that Reduce returned always has vectors.
func (m *Model) Vectors() dsm.Vectors {
	space, err := m.Space(context.Background())
	if err != nil {
		return nil
	}
	return space
}

// Space returns the rows of U·Σᵖ, labelled as the rows of A. It is an error if
// their scale is outside the range of float32, or if the model was trimmed.
func (m *Model) Space(ctx context.Context) (*dsm.Space, error) {
	if m.trimmed {
		return nil, errors.New("svd: a trimmed model has no vectors")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var err error
	if m.space == nil {
		m.space, err = m.weighted(ctx, m.u.ColRange(m.view.Skip, m.view.Rank), m.rows)
	}
	return m.space, err
}

// ColumnSpace returns the rows of V·Σᵖ, labelled as the columns of A: the
// vectors of contexts in a word model, or of terms in a document model.
func (m *Model) ColumnSpace(ctx context.Context) (*dsm.Space, error) {
	v, err := m.rightVectors(ctx, nil, m.view.Skip, m.view.Rank)
	if err != nil {
		return nil, err
	}
	return m.weighted(ctx, v, m.cols)
}

func (m *Model) weights(power float64) []float64 {
	return powers(m.values[m.view.Skip:m.view.Rank], power)
}

// checkScale tests the lengths of the columns of U·Σᵖ, which bound their entries.
func (m *Model) checkScale() error {
	const least = 0x1p-110 // leaves normal numbers to a column spread over 2³² rows
	if scale := slices.Max(m.weights(m.view.Power)); scale > math.MaxFloat32 || scale < least && m.values[m.view.Skip] > 0 {
		return fmt.Errorf("svd: vectors of scale %.3g (σ = %.3g to the power %g) are outside the range of float32; rescale the input",
			scale, m.values[m.view.Skip], m.view.Power)
	}
	return nil
}

// weighted returns stored singular vectors times Σᵖ.
func (m *Model) weighted(ctx context.Context, stored dense, along axis) (*dsm.Space, error) {
	if err := m.checkScale(); err != nil {
		return nil, err
	}
	weights, out := m.weights(m.view.Power), linalg.NewDense[float32](along.size, stored.Cols)
	err := linalg.EachRowRange(ctx, stored, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			from, to := stored.Row(i)[:len(weights)], out.Row(along.position(i))[:len(weights)]
			for j, w := range weights {
				to[j] = float32(from[j] * w)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	space, err := dsm.NewSpace(out.Rows, out.Cols, out.Data)
	if err != nil {
		return nil, err
	}
	return space.WithLabels(along.labels, nil)
}

// Project implements [dsm.Model]: a row x becomes x·V·Σᵖ⁻¹. The training rows
// come out as their vectors, to within the tolerance of the fit.
func (m *Model) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	product, labels, err := m.timesV(ctx, rows, m.view.Skip, m.view.Rank)
	if err != nil {
		return nil, err
	}
	defer product.Release()
	if err := scaleCols(ctx, product, m.weights(m.view.Power-1)); err != nil {
		return nil, err
	}
	space, err := dsm.AsSpace(ctx, asGonum(product))
	if err != nil {
		return nil, err
	}
	if space, err = space.WithLabels(labels, nil); err != nil {
		return nil, err
	}
	return space, nil
}

// timesV returns dimensions lo to hi of rows·V, and the labels of the rows. It
// touches only the rows of V that it needs, so one short row is quick.
func (f *factors) timesV(ctx context.Context, rows mat.Matrix, lo, hi int) (product dense, labels *dsm.Vocab, err error) {
	op, columns, labels, err := f.match(ctx, rows)
	if err != nil {
		return product, nil, err
	}
	var stored []int
	height, width := op.Dims()
	if columns.used != nil || f.cols.used != nil {
		stored = make([]int, width)
		for j := range stored {
			var ok bool
			if stored[j], ok = f.cols.find(columns.position(j)); !ok {
				stored[j] = -1
			}
		}
	}
	v, err := f.rightVectors(ctx, stored, lo, hi)
	if err != nil {
		return product, nil, err
	}
	product = linalg.NewDense[float64](height, hi-lo)
	return product, labels, op.Apply(ctx, linalg.Products[float64]{X: v, Mid: product})
}

// match returns new rows as an operator, which of the model's columns it has, and the rows' labels.
func (f *factors) match(ctx context.Context, rows mat.Matrix) (op linalg.Operator[float64], columns axis, labels *dsm.Vocab, err error) {
	columns.size = f.cols.size
	switch a := rows.(type) {
	case *dsm.Space:
		if a == nil {
			break
		}
		if height, width := a.Dims(); width == columns.size && (f.cols.labels == nil || a.ColLabels() == nil || f.cols.labels.Equal(a.ColLabels())) {
			return linalg.NewScaled[float64](linalg.Wrap(height, width, a.Raw()), 1), columns, a.RowLabels(), nil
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
