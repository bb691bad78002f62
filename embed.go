package semspace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/weighting"
)

// ErrNoKnownWords reports text in which a model knows not a single word.
var ErrNoKnownWords = errors.New("the model knows no word of the text")

// Embed returns a vector for each unit of new text, in the space of
// [Model.Vectors]. The units are those of the corpus, unless [Model.WithUnit]
// sets others; by default each line of a file is one, and each text in memory.
//
// A model of documents weights and projects the text as it did its own. A model
// of words takes the mean of the vectors of the words. Either way unknown words
// add nothing, so a unit without a known word has the zero vector. If that goes
// for every unit, the error is [ErrNoKnownWords].
func (m *Model) Embed(ctx context.Context, sources ...corpus.Source) (dsm.Vectors, error) {
	o, lexicon := m.counting, m.lexicon
	ofWords := o.Kind != corpus.DocumentTerm
	if ofWords && lexicon.Terms != nil {
		// With the row labels as the lexicon, column j counts the word of vector j.
		o.Kind, o.Subsample, o.Targets, o.Features = corpus.DocumentTerm, 0, nil, nil
		lexicon = corpus.Lexicon{Terms: m.Vectors().RowLabels()}
	}
	counts, err := m.countAgainst(ctx, o, lexicon, sources)
	if err != nil {
		return nil, err
	}
	if ofWords {
		return meanVectors(ctx, counts, m.Vectors())
	}
	return m.Project(ctx, counts)
}

// EmbedWords returns a vector for each distinct word of new text, from its
// contexts in that text. This places words that the corpus did not have. It needs
// a model of the kind TermTerm or Dependency.
func (m *Model) EmbedWords(ctx context.Context, sources ...corpus.Source) (dsm.Vectors, error) {
	if kind := m.counting.Kind; kind == corpus.DocumentTerm || kind == corpus.TermDocument {
		return nil, fmt.Errorf("semspace: a %s model cannot place words by their contexts: %w", kind, errors.ErrUnsupported)
	}
	counts, err := m.countAgainst(ctx, m.counting, m.lexicon, sources)
	if err != nil {
		return nil, err
	}
	return m.Project(ctx, counts)
}

// WithUnit returns a model that shares all with m but cuts new text into other
// units. A model of whole files can so take a file with a query on each line.
func (m *Model) WithUnit(unit corpus.Unit) *Model {
	with := *m
	with.counting.Unit = unit
	return &with
}

func (m *Model) countAgainst(ctx context.Context, o corpus.Options, lexicon corpus.Lexicon, sources []corpus.Source) (*dsm.Matrix, error) {
	if lexicon.Terms == nil {
		return nil, fmt.Errorf("semspace: the model was fitted to a matrix, so it cannot read text: %w", errors.ErrUnsupported)
	}
	counter, err := corpus.NewCounter(o, lexicon)
	if err != nil {
		return nil, err
	}
	counts, err := counter.Count(ctx, sources...)
	if err != nil {
		return nil, err
	}
	_, columns, _ := counts.Matrix.Raw()
	if !slices.ContainsFunc(columns, func(j int32) bool { return !m.isRare(counts.Matrix.ColLabels().Label(int(j))) }) {
		return nil, ErrNoKnownWords
	}
	return counts.Matrix, nil
}

// meanVectors returns, for each row of counts, the mean of the vectors that it counts.
func meanVectors(ctx context.Context, counts *dsm.Matrix, words dsm.Vectors) (dsm.Vectors, error) {
	shares, err := weighting.Normalize{P: 1}.Fit(ctx, counts)
	if err != nil {
		return nil, err
	}
	space, dense := words.(*dsm.Space)
	if !dense {
		return dsm.Product(ctx, shares.Vectors(), words)
	}
	weights, err := dsm.AsMatrix(ctx, shares.Vectors())
	if err != nil {
		return nil, err
	}
	var cells csr.Matrix[float64]
	cells.Rows, cells.Cols = weights.Dims()
	cells.Offsets, cells.Columns, cells.Values = weights.Raw()
	rows, dims := space.Dims()
	means, err := linalg.MixRows(ctx, cells, linalg.Wrap(rows, dims, space.Raw()))
	if err != nil {
		return nil, err
	}
	if space, err = dsm.NewSpace(means.Rows, dims, means.Data); err != nil {
		return nil, err
	}
	return space.WithLabels(counts.RowLabels(), words.ColLabels())
}
