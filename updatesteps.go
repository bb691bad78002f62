package semspace

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/svd"
)

// Align returns the model turned to lie as close as it can to other vectors, such
// as those that it had before an update; see [svd.Align]. Later updates keep it there.
func (m *Model) Align(ctx context.Context, to dsm.Vectors) (*Model, error) {
	aligned, err := dsm.Pipeline{fitted{m.reduction}, svd.Align{To: to}}.Fit(ctx, nil)
	if err != nil {
		return nil, err
	}
	return m.with(aligned), nil
}

// fitted lets a pipeline go on from a model.
type fitted struct{ model dsm.Model }

func (f fitted) Reduce(context.Context, mat.Matrix) (dsm.Model, error) { return f.model, nil }

// with returns a model that counts text as m does.
func (m *Model) with(reduction dsm.Model) *Model {
	other := *m
	other.reduction, other.index = reduction, new(lazyIndex)
	return &other
}

// withLast returns a model with another last step.
func (m *Model) withLast(ctx context.Context, last dsm.Model) (*Model, error) {
	var chain dsm.Pipeline
	for _, step := range m.Steps() {
		chain = append(chain, fitted{step})
	}
	chain[len(chain)-1] = fitted{last}
	reduction, err := chain.Fit(ctx, nil)
	if err != nil {
		return nil, err
	}
	return m.with(reduction), nil
}

// lastSVD returns the last step if it is an SVD that takes updates.
func (m *Model) lastSVD() (*svd.Model, bool) {
	steps := m.Steps()
	factors, ok := steps[len(steps)-1].(*svd.Model)
	return factors, ok && factors.Mean() == nil
}

// growingTo returns a model whose next update has the given rank.
func (m *Model) growingTo(ctx context.Context, rank int) (*Model, error) {
	factors, ok := m.lastSVD()
	if !ok {
		return nil, errors.New("semspace: an update can raise the rank only if the last step is an SVD")
	}
	return m.withLast(ctx, growing{factors, rank})
}

type growing struct {
	*svd.Model
	rank int
}

func (g growing) Absorb(ctx context.Context, c dsm.Change) (dsm.Model, dsm.Move, error) {
	if c.Moved != nil {
		return g.Model.Absorb(ctx, c) // which says why it cannot
	}
	grown, err := g.Grow(ctx, c.Rows, g.rank)
	if err == nil {
		_, err = grown.Space(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	return grown, nil, nil
}
