package randproj

import (
	"context"
	"errors"
	"fmt"

	"github.com/semspace/semspace/dsm"
)

var _ dsm.Updater = (*Model)(nil)

// Absorb implements [dsm.Updater]. There is nothing to learn, so the earlier rows
// keep their vectors, and the new ones get those that a refit would give them.
func (m *Model) Absorb(ctx context.Context, c dsm.Change) (dsm.Model, dsm.Move, error) {
	if c.Moved != nil {
		return nil, nil, fmt.Errorf("randproj: an update would change all the input of the projection, so refit the model to all rows: %w", errors.ErrUnsupported)
	}
	if m.space == nil {
		return m, nil, nil
	}
	all, err := m.Project(ctx, c.Rows)
	if err == nil {
		all, err = dsm.AppendRows(ctx, m.space, all)
	}
	if err != nil {
		return nil, nil, err
	}
	updated := *m
	updated.space = all.(*dsm.Space)
	return &updated, nil, nil
}
