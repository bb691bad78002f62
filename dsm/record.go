package dsm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// A Recorder is a [Model] that can be saved.
type Recorder interface {
	Model
	// Record describes the model, also after [Trimmer.Trim]. The record may share
	// the model's memory. A model that holds something which cannot be saved,
	// such as a user's function, returns an error.
	Record() (*Record, error)
}

// A Record is a model as a file holds it. Every field but Kind may be empty, and
// a nil vocabulary or matrix is left out, so it comes back as nil. An array,
// vocabulary or matrix that several records share is stored once.
//
// Names consist of ASCII letters, digits and underscores. NumPy finds an array
// under its bare name unless a later step has taken that, so "values" are the
// singular values and "components" the H of A ≈ vectors·H.
type Record struct {
	Kind     string             // names the [Decoder], such as "svd"
	Options  json.RawMessage    // settings and single numbers; JSON keeps only valid UTF-8, so words belong in Vocabs
	Vectors  Vectors            // what the model's Vectors method returns
	Arrays   map[string]Array   // see [NewArray] and [ArrayOf]
	Vocabs   map[string]*Vocab  // labels, of any bytes
	Matrices map[string]*Matrix // with their labels and marginals
	Steps    []Model            // nested models, each a [Recorder]
}

// A Decoder rebuilds a model from its record, whose memory it may keep but not
// change. A file can hold anything, so it checks that the parts fit together.
type Decoder func(ctx context.Context, r *Record) (Model, error)

// Decoders gives the [Decoder] for each kind of record. Every package that has
// models has a function Decoders that returns its own.
type Decoders map[string]Decoder

// Element is a type that an [Array] can hold.
type Element interface {
	float64 | float32 | int64 | int32 | uint8
}

// An Array is a dense array of finite numbers within a [Record].
type Array struct {
	shape  []int
	values elements
}

// NewArray returns values, without copying them, as an array of the given
// shape, the last index varying fastest. With no shape it has one dimension.
func NewArray[T Element](values []T, shape ...int) Array {
	if len(shape) == 0 {
		shape = []int{len(values)}
	}
	return Array{slices.Clone(shape), elementsOf[T](values)}
}

// Shape returns the length of each dimension.
func (a Array) Shape() []int { return slices.Clone(a.shape) }

// ArrayOf returns the values of the named array of r. It is an error if there
// is none, or if it has another element type or shape. A side of -1 matches any
// length, and no shape matches any shape.
func ArrayOf[T Element](r *Record, name string, shape ...int) ([]T, error) {
	a, ok := r.Arrays[name]
	if !ok {
		return nil, fmt.Errorf("the array %q is missing", name)
	}
	values, ok := a.values.(elementsOf[T])
	if !ok {
		return nil, fmt.Errorf("the array %q does not hold %T", name, T(0))
	}
	if len(shape) > 0 && !slices.EqualFunc(a.shape, shape, func(got, want int) bool { return got == want || want == -1 }) {
		return nil, fmt.Errorf("the array %q has shape %v, not %v", name, a.shape, shape)
	}
	return values, nil
}

const pipelineKind = "pipeline"

// Record implements [Recorder]. Its decoder is built into loading.
func (m *PipelineModel) Record() (*Record, error) {
	return &Record{Kind: pipelineKind, Steps: m.Steps()}, nil
}

func decodePipeline(_ context.Context, r *Record) (Model, error) {
	if len(r.Steps) == 0 {
		return nil, errors.New("it has no steps")
	}
	return &PipelineModel{steps: r.Steps}, nil
}
