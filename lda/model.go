package lda

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/dsm"
)

// A Model is a set of topics and their priors. It is immutable and safe for concurrent use.
type Model struct {
	*fitted
	vectors *dsm.Space
}

var (
	_ dsm.Trimmer  = (*Model)(nil)
	_ dsm.Recorder = (*Model)(nil)
)

// fitted is the part of a model that projects.
type fitted struct {
	words      table // P(word | topic)
	labels     *dsm.Vocab
	seen       []bool
	sizes      []float64
	docs       float64
	alpha      []float64
	eta        float64
	fixed      fixedPriors
	components func() *dsm.Space // the transpose of words, made on first use
}

// fixedPriors are those that the user gave, which later rows must not change. The others are zero.
type fixedPriors struct {
	Alpha float64 `json:"alpha,omitempty"`
	Eta   float64 `json:"eta,omitempty"`
}

func newModel(f *fitted) *Model {
	f.components = sync.OnceValue(func() *dsm.Space {
		topics, cols := len(f.alpha), len(f.seen)
		cells := make([]float32, topics*cols)
		for j, seen := range f.seen {
			if !seen {
				continue
			}
			for k, p := range f.words.row(j) {
				cells[k*cols+j] = p
			}
		}
		// The cells are finite and the labels fit, so neither call can fail.
		space, _ := dsm.NewSpace(topics, cols, cells)
		space, _ = space.WithLabels(nil, f.labels)
		return space
	})
	return &Model{fitted: f}
}

// Topics returns the number of topics.
func (m *Model) Topics() int { return len(m.alpha) }

// Vectors returns P(topic | document) for the training rows, as [Model.Project]
// found it when the model took them in. It is nil for a trimmed model.
func (m *Model) Vectors() dsm.Vectors {
	if m.vectors == nil {
		return nil
	}
	return m.vectors
}

// Components returns P(word | topic) as a [*dsm.Space] with a row for each topic.
// A column that was empty in training is no part of the model, and holds zeros.
func (m *Model) Components() dsm.Vectors { return m.components() }

// Weights returns each topic's share of the training tokens.
func (m *Model) Weights() []float64 {
	shares := slices.Clone(m.sizes)
	if total := floats.Sum(shares); total > 0 {
		floats.Scale(1/total, shares)
	}
	return shares
}

// Alpha returns the prior count of each topic in a document.
func (m *Model) Alpha() []float64 { return slices.Clone(m.alpha) }

// Eta returns the prior count of each word in a topic.
func (m *Model) Eta() float64 { return m.eta }

// Trim implements [dsm.Trimmer].
func (m *Model) Trim() dsm.Model { return &Model{fitted: m.fitted} }
