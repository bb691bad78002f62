package randproj

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// A Model is a [Projection] with the rows that it was fitted to. It is immutable
// and safe for concurrent use.
type Model struct {
	index *generator
	space *dsm.Space // nil once trimmed

	// The training columns, which matter only if they or new ones lack labels.
	width   int
	columns *dsm.Vocab
}

var (
	_ dsm.Trimmer  = (*Model)(nil)
	_ dsm.Recorder = (*Model)(nil)
)

// Projection returns the options with every default filled in, and with Dims in
// place of a Distortion. Models fitted with them can be added to this one.
func (m *Model) Projection() Projection { return m.index.Projection }

// IndexVector returns the index vector of a column. The label of a column
// without one is its number in decimal, from 0.
func (m *Model) IndexVector(label string) []float32 { return m.index.vector(label) }

// Vectors returns the projected training rows as a [*dsm.Space].
func (m *Model) Vectors() dsm.Vectors {
	if m.space == nil {
		return nil
	}
	return m.space
}

// Project returns the vectors of new rows as a [*dsm.Space]. Columns that the
// model has not seen count like all others. If only one of the model and the rows
// has column labels, columns are matched by position and must be equal in number.
func (m *Model) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	a, err := asRows(ctx, rows)
	if err != nil {
		return nil, err
	}
	labels := a.ColLabels()
	if _, width := a.Dims(); (labels == nil) != (m.columns == nil) {
		if labels = m.columns; width != m.width {
			return nil, fmt.Errorf("randproj: the rows have %d columns but the model has %d, and there are no labels to match them by", width, m.width)
		}
	}
	s, err := m.index.project(ctx, a, labels)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Trim implements [dsm.Trimmer].
func (m *Model) Trim() dsm.Model { return &Model{index: m.index, width: m.width, columns: m.columns} }

const (
	modelKind   = "randproj"
	indexerKind = "random_indexer"
)

// Decoders returns what [dsm.LoadModel] needs to load a [*Model] or an [*Indexer].
func Decoders() dsm.Decoders {
	return dsm.Decoders{modelKind: decodeModel, indexerKind: decodeIndexer}
}

type modelOptions struct {
	Projection
	Cols int `json:"cols"`
}

// Record implements [dsm.Recorder].
func (m *Model) Record() (*dsm.Record, error) {
	options, err := json.Marshal(modelOptions{m.index.Projection, m.width})
	return &dsm.Record{Kind: modelKind, Options: options, Vectors: m.Vectors(), Vocabs: map[string]*dsm.Vocab{"cols": m.columns}}, err
}

func decodeModel(_ context.Context, r *dsm.Record) (_ dsm.Model, err error) {
	var o modelOptions
	if err := json.Unmarshal(r.Options, &o); err != nil {
		return nil, err
	}
	m := &Model{width: o.Cols, columns: r.Vocabs["cols"]}
	if m.width < 0 || m.columns != nil && m.columns.Len() != m.width {
		return nil, fmt.Errorf("there are %d labels for %d columns", m.columns.Len(), m.width)
	}
	if m.index, err = newGenerator(o.Projection); err != nil {
		return nil, err
	}
	if r.Vectors != nil {
		m.space, err = recordedSpace(r, m.index.Dims)
	}
	return m, err
}

func recordedSpace(r *dsm.Record, dims int) (*dsm.Space, error) {
	s, ok := r.Vectors.(*dsm.Space)
	if !ok {
		return nil, errors.New("it has no dense vectors")
	}
	if _, got := s.Dims(); got != dims {
		return nil, fmt.Errorf("the vectors have %d dimensions, not %d", got, dims)
	}
	return s, nil
}
