package dsm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Pipeline is a [Reducer] that runs its steps in order, each on the vectors of
// the one before.
type Pipeline []Reducer

// Reduce implements [Reducer] by calling [Pipeline.Fit].
func (p Pipeline) Reduce(ctx context.Context, a mat.Matrix) (Model, error) {
	model, err := p.Fit(ctx, a)
	if err != nil {
		return nil, err
	}
	return model, nil
}

// Fit fits every step. The steps of a nested pipeline become steps of this one.
func (p Pipeline) Fit(ctx context.Context, a mat.Matrix) (*PipelineModel, error) {
	if len(p) == 0 {
		return nil, errors.New("dsm: the pipeline has no steps")
	}
	if i := slices.Index(p, nil); i >= 0 {
		return nil, fmt.Errorf("dsm: step %d of the pipeline is nil", i+1)
	}
	var fitted PipelineModel
	for _, step := range p {
		fitted.trimLast()
		model, err := step.Reduce(ctx, a)
		if err != nil {
			return nil, err
		}
		if nested, ok := model.(*PipelineModel); ok {
			fitted.steps = append(fitted.steps, nested.steps...)
		} else {
			fitted.steps = append(fitted.steps, model)
		}
		a = model.Vectors()
	}
	return &fitted, nil
}

// A PipelineModel is the chain of models that a [Pipeline] has fitted.
type PipelineModel struct{ steps []Model }

func (m *PipelineModel) trimLast() {
	if last := len(m.steps) - 1; last >= 0 {
		if t, ok := m.steps[last].(Trimmer); ok {
			m.steps[last] = t.Trim()
		}
	}
}

// Steps returns the models of the steps, in order. Only the last is sure to
// have its vectors; see [Trimmer].
func (m *PipelineModel) Steps() []Model { return slices.Clone(m.steps) }

// Vectors returns the vectors of the last step.
func (m *PipelineModel) Vectors() Vectors { return m.steps[len(m.steps)-1].Vectors() }

// Project passes new rows through every step.
func (m *PipelineModel) Project(ctx context.Context, rows mat.Matrix) (Vectors, error) {
	var projected Vectors
	for _, step := range m.steps {
		var err error
		if projected, err = step.Project(ctx, rows); err != nil {
			return nil, err
		}
		rows = projected
	}
	return projected, nil
}

// Step finds a model of type M, as [errors.AsType] finds an error: m itself if
// it has that type, or else the last such model among its steps. A model has
// steps if it has a method Steps() []Model, as [*PipelineModel] does.
func Step[M Model](m Model) (step M, ok bool) {
	if step, ok = m.(M); ok {
		return step, true
	}
	if chain, ok := m.(interface{ Steps() []Model }); ok {
		for _, inner := range slices.Backward(chain.Steps()) {
			if step, ok := Step[M](inner); ok {
				return step, true
			}
		}
	}
	return step, false
}
