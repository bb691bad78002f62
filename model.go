package semspace

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

// A Model is a [dsm.Model] together with the way in which its text was counted.
// It is safe for concurrent use. [dsm.Step] finds its steps, such as the SVD.
type Model struct {
	counting   corpus.Options
	lexicon    corpus.Lexicon // empty if the model was fitted to a matrix
	floor      int64          // terms of the lexicon that are less frequent have no row or column
	candidates []candidate    // for the lexicon, from updates
	reduction  dsm.Model
	index      *lazyIndex
	skipped    []corpus.Skip
}

var _ dsm.Recorder = (*Model)(nil)

func newModel(reduction dsm.Model) *Model { return &Model{reduction: reduction, index: new(lazyIndex)} }

// Vectors returns a vector for each word, or each document, of the corpus.
func (m *Model) Vectors() dsm.Vectors { return m.reduction.Vectors() }

// Project places new rows of counts in the model's space. For text, see [Model.Embed].
func (m *Model) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	return m.reduction.Project(ctx, rows)
}

// Steps returns the models that follow counting, in order.
func (m *Model) Steps() []dsm.Model {
	if pipeline, ok := m.reduction.(*dsm.PipelineModel); ok {
		return pipeline.Steps()
	}
	return []dsm.Model{m.reduction}
}

// Counting returns the options with which the corpus was counted, whose lists
// must not be changed. It reports false if the model was fitted to a matrix.
func (m *Model) Counting() (corpus.Options, bool) { return m.counting, m.lexicon.Terms != nil }

// Skipped returns the files in folders that [Build] or [Model.Update] did not read. They are not saved.
func (m *Model) Skipped() []corpus.Skip { return slices.Clone(m.skipped) }
