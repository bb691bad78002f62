package nmf

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
)

const (
	kind     = "nmf"
	plsaKind = "plsa"
)

// Decoders returns what [dsm.LoadModel] needs to load the models of this package.
func Decoders() dsm.Decoders {
	return dsm.Decoders{
		plsaKind: decodePLSA,
		kind: func(_ context.Context, r *dsm.Record) (dsm.Model, error) {
			return asModel(decode(r, squares, maskedSquares, divergence))
		},
	}
}

// Record implements [dsm.Recorder]. Besides the vectors it holds "components",
// "weights" and "losses", and in "l1" and "l2" the penalties on each column of W.
func (m *Model) Record() (*dsm.Record, error) {
	options, err := json.Marshal(m.fit)
	h := denseOf(m.components)
	return &dsm.Record{
		Kind: kind, Options: options, Vectors: m.Vectors(),
		Arrays: map[string]dsm.Array{
			"components": dsm.NewArray(h.Data, h.Rows, h.Cols),
			"weights":    dsm.NewArray(m.weights), "losses": dsm.NewArray(m.losses),
			"l1": dsm.NewArray(m.l1), "l2": dsm.NewArray(m.l2),
		},
		Vocabs: map[string]*dsm.Vocab{"cols": m.components.ColLabels()},
	}, err
}

func decode(r *dsm.Record, methods ...method) (*Model, error) {
	var fit outcome
	if err := json.Unmarshal(r.Options, &fit); err != nil {
		return nil, err
	}
	if !slices.Contains(methods, fit.Method) {
		return nil, fmt.Errorf("the method %q is unknown", fit.Method)
	}
	values, err := dsm.ArrayOf[float32](r, "components", -1, -1)
	if err != nil {
		return nil, err
	}
	if len(values) == 0 || slices.Min(values) < 0 || slices.Max(values) > 1.001 {
		return nil, errors.New("the components are empty, or not between 0 and 1")
	}
	shape := r.Arrays["components"].Shape()
	components, err := toSpace(linalg.Wrap(shape[0], shape[1], values), nil, r.Vocabs["cols"])
	if err != nil {
		return nil, err
	}
	m, rank := newModel(fit, components), shape[0]
	var errs [4]error
	m.weights, errs[0] = nonNegative(r, "weights", rank)
	m.losses, errs[1] = nonNegative(r, "losses", -1)
	m.l1, errs[2] = nonNegative(r, "l1", rank)
	m.l2, errs[3] = nonNegative(r, "l2", rank)
	if len(m.losses) == 0 {
		return nil, errors.New("it has no losses")
	}
	if r.Vectors != nil {
		m.vectors, _ = r.Vectors.(*dsm.Space)
		if _, cols := r.Vectors.Dims(); m.vectors == nil || cols != rank {
			return nil, fmt.Errorf("the vectors are not dense with %d dimensions", rank)
		}
	}
	return m, cmp.Or(errs[:]...)
}

func nonNegative(r *dsm.Record, name string, length int) ([]float64, error) {
	values, err := dsm.ArrayOf[float64](r, name, length)
	if slices.ContainsFunc(values, func(v float64) bool { return v < 0 }) {
		return nil, fmt.Errorf("the array %q has a negative element", name)
	}
	return values, err
}

// Record implements [dsm.Recorder]. It holds what [Model.Record] does,
// "log_likelihood", and P(d) in "row_shares".
func (m *PLSAModel) Record() (*dsm.Record, error) {
	r, err := m.factors.Record()
	r.Kind, r.Arrays["log_likelihood"] = plsaKind, dsm.NewArray([]float64{m.logLikelihood})
	if m.rowShares != nil {
		r.Arrays["row_shares"] = dsm.NewArray(m.rowShares)
	}
	return r, err
}

func decodePLSA(_ context.Context, r *dsm.Record) (dsm.Model, error) {
	factors, err := decode(r, mixture)
	if err != nil {
		return nil, err
	}
	likelihood, err := dsm.ArrayOf[float64](r, "log_likelihood", 1)
	if err != nil {
		return nil, err
	}
	m := &PLSAModel{factors: factors, logLikelihood: likelihood[0]}
	if factors.vectors != nil {
		rows, _ := factors.vectors.Dims()
		m.rowShares, err = nonNegative(r, "row_shares", rows)
	}
	return asModel(m, err)
}
