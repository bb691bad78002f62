package dsm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// ErrKnownRow is wrapped by the error of an update with a row that the model already has.
var ErrKnownRow = errors.New("the model already has the row")

// Update returns a model that has learned from rows too, as its further training
// rows. It needs none of the earlier ones, and does not change m.
//
// Columns are matched by label, or else by position, and those that the model
// has not seen join it. A row whose label the model has is refused with
// [ErrKnownRow]. Every step must be an [Updater] that can take the change, or
// the error wraps [errors.ErrUnsupported].
func Update(ctx context.Context, m Model, rows mat.Matrix) (Model, error) {
	if m == nil || rows == nil {
		return nil, errors.New("dsm: an update needs a model and rows")
	}
	c := Change{Rows: rows}
	if known := m.Vectors(); known != nil {
		c.Known, _ = known.Dims()
		if err := checkNewRows(known.RowLabels(), rows); err != nil {
			return nil, err
		}
	}
	if n, _ := rows.Dims(); n == 0 {
		return m, ctx.Err()
	}
	updated, _, err := absorb(ctx, m, c)
	return updated, err
}

func checkNewRows(known *Vocab, rows mat.Matrix) error {
	if known == nil {
		return nil
	}
	labelled, ok := rows.(Vectors)
	if !ok || labelled.RowLabels() == nil {
		return errors.New("dsm: the model's rows have labels, so the new rows need them too")
	}
	for _, label := range labelled.RowLabels().labels {
		if _, ok := known.Index(label); ok {
			return fmt.Errorf("dsm: %w %q, and weights are not linear in counts; to change a row, recount and refit with the model as a warm start", ErrKnownRow, label)
		}
	}
	return nil
}

// An Updater is a [Model] that can be a step of an [Update].
type Updater interface {
	Model
	// Absorb returns the model after a change to its input, trimmed if this one is.
	// If that shifts the vectors of the earlier rows, a trimmed model also returns
	// how, for the steps after it. A model that cannot take the change soundly
	// returns an error that wraps [errors.ErrUnsupported].
	Absorb(ctx context.Context, c Change) (Model, Move, error)
}

// A Change is what an [Update] does to the input of one step.
type Change struct {
	Rows  mat.Matrix // the new rows, which may have new columns
	Known int        // the number of earlier rows, or 0 if no step holds them
	Moved Move       // what has become of the earlier rows; nil if they are as they were
}

// A Move takes the vectors that a step gave before an update to those that it
// gives after. Scaling a vector changes at most the length of its image.
type Move func(ctx context.Context, before Vectors) (Vectors, error)

func absorb(ctx context.Context, m Model, c Change) (Model, Move, error) {
	u, ok := m.(Updater)
	if !ok {
		return nil, nil, fmt.Errorf("dsm: a %T takes no new rows, so refit it to all of them: %w", m, errors.ErrUnsupported)
	}
	return u.Absorb(ctx, c)
}

// Absorb implements [Updater]. Each step gets the new rows as the updated steps
// before it project them.
func (m *PipelineModel) Absorb(ctx context.Context, c Change) (_ Model, _ Move, err error) {
	steps := make([]Model, len(m.steps))
	for i, step := range m.steps {
		if i > 0 {
			if c.Rows, err = steps[i-1].Project(ctx, c.Rows); err != nil {
				return nil, nil, err
			}
		}
		if steps[i], c.Moved, err = absorb(ctx, step, c); err != nil {
			return nil, nil, err
		}
	}
	return &PipelineModel{steps}, c.Moved, nil
}

// AppendRows is [StackRows] for an [Updater] that holds vectors: it keeps a
// *Space dense, and drops the row labels of more if v has none.
func AppendRows(ctx context.Context, v, more Vectors) (Vectors, error) {
	var labels *Vocab
	var err error
	if v.RowLabels() != nil {
		if labels, err = NewVocab(append(v.RowLabels().Labels(), more.RowLabels().Labels()...)); err != nil {
			return nil, err
		}
	}
	var all Vectors
	if s, dense := v.(*Space); dense {
		all, err = s.appendRows(ctx, more, labels)
	} else {
		all, err = appendSparse(ctx, v, more, labels)
	}
	if err != nil {
		return nil, err
	}
	return all, nil
}

func (s *Space) appendRows(ctx context.Context, more Vectors, labels *Vocab) (*Space, error) {
	t, err := AsSpace(ctx, more)
	if err != nil {
		return nil, err
	}
	rows, cols := s.Dims()
	n, _ := t.Dims()
	all, err := NewSpace(rows+n, cols, slices.Concat(s.Raw(), t.Raw()))
	if err != nil {
		return nil, err
	}
	return all.WithLabels(labels, s.ColLabels())
}

func appendSparse(ctx context.Context, v, more Vectors, labels *Vocab) (*Matrix, error) {
	_, cols := more.Dims()
	var parts []*Matrix
	for _, part := range []Vectors{v, more} {
		m, err := AsMatrix(ctx, part)
		if err != nil {
			return nil, err
		}
		cells := m.cells
		if m.colLabels == nil { // further columns follow by position
			cells.Cols = max(cells.Cols, cols)
		}
		parts = append(parts, newMatrix(cells, labelling{colLabels: m.colLabels}))
	}
	all, err := StackRows(ctx, parts...)
	if err != nil {
		return nil, err
	}
	return all.WithLabels(labels, all.colLabels)
}
