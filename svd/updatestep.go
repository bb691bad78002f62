package svd

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
)

var (
	_ dsm.Updater = (*Model)(nil)
	_ dsm.Updater = (*Alignment)(nil)
)

// Grow is [Model.Update] to a higher rank, or to as much of it as the shape allows.
// The further dimensions come from the new cells, as the old ones are gone.
func (m *Model) Grow(ctx context.Context, more mat.Matrix, rank int) (*Model, error) {
	if rank < m.view.Rank {
		return nil, fmt.Errorf("svd: a model of rank %d cannot grow to rank %d", m.view.Rank, rank)
	}
	return m.update(ctx, more, rank)
}

// Absorb implements [dsm.Updater] by calling [Model.Update].
func (m *Model) Absorb(ctx context.Context, c dsm.Change) (dsm.Model, dsm.Move, error) {
	switch {
	case m.centring != nil:
		return nil, nil, mustRefit("new rows would shift the means of a PCA")
	case c.Moved != nil:
		return nil, nil, mustRefit("an update would change all the input of the second SVD")
	}
	updated, err := m.Update(ctx, c.Rows)
	if err != nil || !m.trimmed {
		model, err := withVectors(ctx, updated, err)
		return model, nil, err
	}
	return updated, func(ctx context.Context, before dsm.Vectors) (dsm.Vectors, error) {
		return m.move(ctx, before, updated)
	}, nil
}

func mustRefit(why string) error {
	return fmt.Errorf("svd: %s, so refit the model to all rows: %w", why, errors.ErrUnsupported)
}

// move projects the rows that vectors of m stand for, which are vectors·Σ¹⁻ᵖ·Vᵀ,
// with an update of m. It does not form them.
func (m *Model) move(ctx context.Context, vectors dsm.Vectors, updated *Model) (dsm.Vectors, error) {
	k := m.view.Rank
	if m.view.Skip > 0 {
		return nil, mustRefit("the step after the SVD has lost the skipped dimensions of the earlier rows")
	}
	before, err := m.rightVectors(ctx, nil, 0, k)
	if err != nil {
		return nil, err
	}
	after, err := updated.rightVectors(ctx, m.cols.within(updated.cols), 0, k)
	if err != nil {
		return nil, err
	}
	turn := linalg.NewDense[float64](k, k)
	if err := linalg.NewScaled[float64](before, 1).Apply(ctx, linalg.Products[float64]{Mid: after, Y: turn}); err != nil {
		return nil, err
	}
	turn.ScaleCols(updated.weights(m.view.Power - 1))
	for i, weight := range m.weights(1 - m.view.Power) {
		for j := range k {
			turn.Row(i)[j] *= weight
		}
	}
	return multiplyBy(ctx, vectors, turn)
}

func multiplyBy(ctx context.Context, vectors dsm.Vectors, factor dense) (dsm.Vectors, error) {
	return (&Alignment{rotation: factor, cols: axis{size: factor.Rows}}).Project(ctx, vectors)
}

// Absorb implements [dsm.Updater]. Where the earlier rows have moved, a model that
// holds its vectors finds the rotation that brings them closest to those again.
// So a space stays comparable through any number of updates.
func (m *Alignment) Absorb(ctx context.Context, c dsm.Change) (dsm.Model, dsm.Move, error) {
	updated := m
	switch {
	case m.vectors == nil && c.Moved == nil:
		return m, nil, nil
	case m.vectors == nil:
		return m, func(ctx context.Context, before dsm.Vectors) (dsm.Vectors, error) {
			input, err := m.movedInput(ctx, before, c.Moved)
			if err != nil {
				return nil, err
			}
			return m.Project(ctx, input)
		}, nil
	case c.Moved != nil:
		input, err := m.movedInput(ctx, m.vectors, c.Moved)
		if err == nil {
			updated, err = Align{To: m.vectors}.Fit(ctx, input)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	all, err := updated.Project(ctx, c.Rows)
	if err == nil {
		all, err = dsm.AppendRows(ctx, updated.vectors, all)
	}
	if err != nil {
		return nil, nil, err
	}
	return &Alignment{rotation: updated.rotation, cols: updated.cols, vectors: all}, nil, nil
}

// movedInput undoes the rotation of vectors, and then moves them.
func (m *Alignment) movedInput(ctx context.Context, vectors dsm.Vectors, moved dsm.Move) (dsm.Vectors, error) {
	back := linalg.NewDense[float64](m.rotation.Cols, m.rotation.Rows)
	linalg.Copy(back, m.rotation.T())
	input, err := multiplyBy(ctx, vectors, back)
	if err != nil {
		return nil, err
	}
	return moved(ctx, input)
}
