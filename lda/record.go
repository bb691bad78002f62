package lda

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/semspace/semspace/dsm"
)

const kind = "lda"

// Decoders returns what [dsm.LoadModel] needs to load the models of this package.
func Decoders() dsm.Decoders { return dsm.Decoders{kind: decode} }

type recordOptions struct {
	Topics    int         `json:"topics"`
	Eta       float64     `json:"eta"`
	Documents float64     `json:"documents"`
	Fixed     fixedPriors `json:"fixed,omitzero"`
}

// Record implements [dsm.Recorder]. Besides the vectors it holds "components",
// "alpha", and the tokens of each topic as "sizes".
func (m *Model) Record() (*dsm.Record, error) {
	options, err := json.Marshal(recordOptions{m.Topics(), m.eta, m.docs, m.fixed})
	if err != nil {
		return nil, err
	}
	return &dsm.Record{
		Kind: kind, Options: options, Vectors: m.Vectors(),
		Arrays: map[string]dsm.Array{
			"components": dsm.NewArray(m.components().Raw(), m.Topics(), len(m.seen)),
			"alpha":      dsm.NewArray(m.alpha),
			"sizes":      dsm.NewArray(m.sizes),
		},
		Vocabs: map[string]*dsm.Vocab{"cols": m.labels},
	}, nil
}

func decode(_ context.Context, r *dsm.Record) (dsm.Model, error) {
	var o recordOptions
	if err := json.Unmarshal(r.Options, &o); err != nil {
		return nil, err
	}
	if o.Topics < 1 || o.Topics > maxTopics {
		return nil, fmt.Errorf("a model cannot have %d topics", o.Topics)
	}
	components, componentsErr := dsm.ArrayOf[float32](r, "components", o.Topics, -1)
	alpha, alphaErr := dsm.ArrayOf[float64](r, "alpha", o.Topics)
	sizes, sizesErr := dsm.ArrayOf[float64](r, "sizes", o.Topics)
	if err := cmp.Or(componentsErr, alphaErr, sizesErr); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkPrior("eta", o.Eta), checkPrior("alpha", slices.Min(alpha)), checkPrior("alpha", slices.Max(alpha))); err != nil {
		return nil, err
	}
	cols, labels := len(components)/o.Topics, r.Vocabs["cols"]
	switch {
	case cols == 0 || slices.Min(components) < 0 || slices.Max(components) > 1:
		return nil, errors.New("the components are not probabilities")
	case slices.Min(sizes) < 0 || o.Documents < 0:
		return nil, errors.New("a count is negative")
	case labels != nil && labels.Len() != cols:
		return nil, fmt.Errorf("there are %d labels for %d columns", labels.Len(), cols)
	}
	f := &fitted{
		words: newTable(cols, o.Topics), labels: labels, seen: make([]bool, cols), sizes: sizes, docs: o.Documents,
		alpha: alpha, eta: o.Eta, fixed: o.Fixed,
	}
	for j := range cols {
		row := f.words.row(j)
		for k := range row {
			row[k] = components[k*cols+j]
		}
		f.seen[j] = slices.Max(row) > 0
	}
	m := newModel(f)
	if m.vectors, _ = r.Vectors.(*dsm.Space); m.vectors != nil {
		if _, dims := m.vectors.Dims(); dims != o.Topics {
			return nil, fmt.Errorf("the vectors have %d dimensions, not %d", dims, o.Topics)
		}
	}
	return m, nil
}
