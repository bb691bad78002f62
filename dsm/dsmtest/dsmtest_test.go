package dsmtest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/dsmtest"
	"github.com/semspace/semspace/internal/parallel"
)

// folder sums the columns into three dimensions, weighted by their training
// frequencies. It keeps the contract, but for the fault that it is given.
type folder struct {
	fault string
	done  chan struct{} // ends the goroutine that it leaks
}

type folded struct {
	fault   string
	weights []float64
	columns *dsm.Vocab
	vectors dsm.Vectors
}

func (f folder) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	if f.fault == "always fails" {
		return nil, errors.New("bad option")
	}
	if f.fault == "panics" {
		a.Dims()
	}
	if f.fault == "ignores the context" {
		ctx = context.WithoutCancel(ctx)
	}
	m, err := dsm.AsMatrix(ctx, a)
	if err != nil && f.fault == "vague error" {
		err = errors.New("failed")
	}
	if err != nil {
		return nil, err
	}
	model := &folded{fault: f.fault, weights: slices.Clone(m.Marginals().Cols), columns: m.ColLabels()}
	switch _, _, values := m.Raw(); f.fault {
	case "changes the input":
		if len(values) > 0 {
			values[0] = 77
		}
	case "depends on workers":
		for j := range model.weights {
			model.weights[j] *= 1 + 1e-6*float64(parallel.Workers(ctx))
		}
	case "leaks":
		go func() { <-f.done }()
	}
	model.vectors, err = model.fold(ctx, m)
	return model, err
}

func (m *folded) Vectors() dsm.Vectors { return m.vectors }

func (m *folded) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	labels := m.columns
	switch m.fault {
	case "cannot project":
		return nil, errors.ErrUnsupported
	case "matches by position":
		labels = nil
	}
	matched, err := dsm.MatchColumns(ctx, rows, len(m.weights), labels)
	if err != nil {
		return nil, err
	}
	if m.fault == "uses the batch" {
		return (&folded{weights: matched.Marginals().Cols}).fold(ctx, matched)
	}
	return m.fold(ctx, matched)
}

func (m *folded) fold(ctx context.Context, a *dsm.Matrix) (dsm.Vectors, error) {
	rows, _ := a.Dims()
	data := make([]float32, 3*rows)
	for i := range rows {
		if err := ctx.Err(); err != nil && m.fault == "stops silently" && i > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		a.DoRowNonZero(i, func(_, j int, v float64) { data[3*i+j%3] += float32(v * m.weights[j]) })
		if m.fault == "has an offset" {
			data[3*i] += 1e4
		}
	}
	s, err := dsm.NewSpace(rows, 3, data)
	if err != nil {
		return nil, err
	}
	return s.WithLabels(a.RowLabels(), nil)
}

func (m *folded) Trim() dsm.Model { return &folded{m.fault, m.weights, m.columns, nil} }

func (m *folded) Record() (*dsm.Record, error) {
	r := &dsm.Record{Kind: "folded", Vectors: m.vectors, Arrays: map[string]dsm.Array{"weights": dsm.NewArray(m.weights)}}
	r.Vocabs = map[string]*dsm.Vocab{"columns": m.columns}
	if m.fault == "saves badly" {
		r.Arrays["weights"] = dsm.NewArray(make([]float64, len(m.weights)))
	}
	return r, nil
}

var decoders = dsm.Decoders{"folded": func(_ context.Context, r *dsm.Record) (dsm.Model, error) {
	weights, err := dsm.ArrayOf[float64](r, "weights", -1)
	return &folded{weights: weights, columns: r.Vocabs["columns"], vectors: r.Vectors}, err
}}

func TestSoundReducersPass(t *testing.T) {
	failing := folder{fault: "always fails"}
	o := dsmtest.Options{Decoders: decoders, Invalid: []dsm.Reducer{failing}, Unconverged: failing}
	for _, r := range []dsm.Reducer{folder{}, folder{fault: "cannot project"}, dsm.Pipeline{folder{}, folder{}}} {
		dsmtest.TestReducer(t, r, o)
	}
}

// witness collects the failures of a test.
type witness struct {
	testing.TB
	said strings.Builder
}

func (w *witness) Errorf(format string, args ...any) { fmt.Fprintf(&w.said, format+"\n", args...) }

func TestBrokenReducersAreCaught(t *testing.T) {
	for _, c := range []struct {
		fault, want string
		options     dsmtest.Options
	}{
		{fault: "always fails", want: "fitting: bad option"},
		{fault: "changes the input", want: "unchanged input:"},
		{fault: "uses the batch", want: "projection: row 0 alone"},
		{fault: "matches by position", want: "column matching: columns in reverse order"},
		{fault: "depends on workers", want: "determinism:"},
		{fault: "ignores the context", want: "succeeds under a context that has ended"},
		{fault: "stops silently", want: "partial result"},
		{fault: "leaks", want: "a goroutine outlives the call"},
		{fault: "panics", want: "bad input: panic"},
		{fault: "vague error", want: `does not mention "NaN"`},
		{fault: "has an offset", want: "empty rows:"},
		{fault: "saves badly", want: "saving: after loading"},
		{want: "bad options:", options: dsmtest.Options{Invalid: []dsm.Reducer{folder{}}}},
		{want: "passes for converged", options: dsmtest.Options{Unconverged: folder{}}},
		{want: "a negative cell: Reduce: it is accepted", options: dsmtest.Options{NonNegative: true}},
		{want: "the model was saved", options: dsmtest.Options{Unsaveable: true}},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			w, done := &witness{TB: t}, make(chan struct{})
			defer close(done)
			c.options.Decoders, c.options.Input = decoders, smallCounts(t)
			dsmtest.TestReducer(w, folder{c.fault, done}, c.options)
			if !strings.Contains(w.said.String(), c.want) {
				t.Errorf("the report is %q", &w.said)
			}
		})
	}
}

func smallCounts(t *testing.T) *dsm.Matrix {
	var b dsm.Builder
	for i := range 20 {
		for j := range 12 {
			b.Add(fmt.Sprint("r", i), fmt.Sprint("c", j), float64((i*j+i+2*j+1)%5))
		}
	}
	m, err := b.Matrix()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func ExampleTestReducer() {
	// In a test file, this is func TestFolder(t *testing.T).
	_ = func(t *testing.T) {
		dsmtest.TestReducer(t, folder{}, dsmtest.Options{Decoders: decoders})
	}
}
