package lda

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

var _ dsm.Updater = (*Model)(nil)

// Absorb implements [dsm.Updater]: the new rows are the next minibatch of a [Stream].
// Topics keep their numbers, and the earlier rows keep their mixtures.
func (m *Model) Absorb(ctx context.Context, c dsm.Change) (dsm.Model, dsm.Move, error) {
	if c.Moved != nil {
		return nil, nil, fmt.Errorf("lda: an update would change all the counts, so refit the model to all rows: %w", errors.ErrUnsupported)
	}
	updated, err := Stream{Start: m}.Fit(ctx, func(yield func(mat.Matrix, error) bool) { yield(c.Rows, nil) })
	if err != nil {
		return nil, nil, err
	}
	if m.vectors == nil {
		return updated, nil, nil
	}
	all, err := updated.Project(ctx, c.Rows)
	if err == nil {
		all, err = dsm.AppendRows(ctx, m.vectors, all)
	}
	if err != nil {
		return nil, nil, err
	}
	updated.vectors = all.(*dsm.Space)
	return updated, nil, nil
}
