package svd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	if err := m.checkFitted(); err != nil {
		return nil, err
	}
	if m.trimmed {
		return nil, errors.New("svd: a trimmed model has no vectors")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var err error
	if m.space == nil {
		left := m.u
		if m.placed.Cols > 0 {
			left = m.placed
		}
		m.space, err = m.weighted(ctx, left.ColRange(m.view.Skip, m.view.Rank), m.rows)
	}
	return m.space, err
}

// ColumnSpace returns the rows of V·Σᵖ, labelled as the columns of A: the
// vectors of contexts in a word model, or of terms in a document model.
func (m *Model) ColumnSpace(ctx context.Context) (*dsm.Space, error) {
	if err := m.checkFitted(); err != nil {
		return nil, err
	}
	v, err := m.rightVectors(ctx, nil, m.view.Skip, m.view.Rank)
	if err != nil {
		return nil, err
	}
	return m.weighted(ctx, v, m.cols)
}

func (m *Model) weights(power float64) []float64 {
	weights := linalg.Powers(m.values[m.view.Skip:m.view.Rank], power)
	if m.view.Whiten {
		floats.Scale(m.degrees(), weights)
	}
	return weights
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
