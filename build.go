package semspace

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/lda"
	"github.com/semspace/semspace/nmf"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

// Options say how to build a model. The zero value gives word vectors, and
// setting Counting.Kind to [corpus.DocumentTerm] gives latent semantic analysis.
type Options struct {
	// Counting is as for [corpus.Count], with other defaults. Window is 15 and Decay
	// is Linear. And unless MinCount, MinDocs, MaxTerms, Targets or Features is set,
	// a word needs 2 occurrences in a corpus of 10,000 words to get a row or column.
	// For word vectors that rises to 3 at 100,000 words and to 5 at a million.
	Counting corpus.Options
	// Weighting is applied to the counts. The default is [DefaultWeighting], and
	// an empty [dsm.Pipeline] leaves the counts as they are. That is the default if
	// the Reducer models counts, as [lda.Gibbs], [nmf.PLSA] and [nmf.KL] do.
	Weighting dsm.Reducer
	// SVD reduces the weighted counts. Its default rank is 300, or a fifth of the
	// matrix's smaller side if that is less, but 10 where the matrix allows it, and
	// for words in windows at most half that side. Its default power is ½ for words
	// and 1 for documents.
	SVD svd.Exact
	// Reducer, if not nil, takes the place of SVD.
	Reducer dsm.Reducer
}

// DefaultWindow is the number of words on each side that [Build] counts.
const DefaultWindow = 15

// DefaultWeighting returns the weighting that [Build] gives such counts. For words
// in windows that is the logarithm of local mutual information, after frequent words
// have been downweighted unless they were subsampled. For documents it is
// log-entropy with unit rows, and for the other kinds smoothed PPMI.
func DefaultWeighting(counting corpus.Options) dsm.Pipeline {
	switch counting.Kind {
	case corpus.DocumentTerm:
		return dsm.Pipeline{weighting.LogEntropy{}, weighting.Normalize{P: 2}}
	case corpus.TermDocument, corpus.Dependency:
		return dsm.Pipeline{weighting.PPMI{Smoothing: 0.75}}
	}
	steps := dsm.Pipeline{weighting.Downweight{Threshold: 1e-4}, weighting.Association{Score: weighting.LocalMI}, weighting.Transform{Curve: weighting.Log}}
	if counting.Subsample > 0 {
		return steps[1:]
	}
	return steps
}

// Build counts the sources, weights the counts and reduces them.
func Build(ctx context.Context, o Options, sources ...corpus.Source) (*Model, error) {
	o = o.withDefaults()
	if o.Counting.Kind == corpus.TermDocument && weightsDocuments(o.Weighting) {
		return nil, errors.New("semspace: this weighting takes rows for documents, but those of the kind term-document are terms; use the kind document-term")
	}
	counts, err := corpus.Count(ctx, o.Counting, sources...)
	if err != nil {
		return nil, err
	}
	model := &Model{counting: o.Counting, lexicon: counts.Lexicon, floor: frequencyFloor(counts, o.Counting), skipped: counts.Skipped, index: new(lazyIndex)}
	common, err := model.dropRareWords(ctx, counts.Matrix)
	if err != nil {
		return nil, err
	}
	steps, ok := o.Weighting.(dsm.Pipeline)
	if !ok {
		steps = dsm.Pipeline{o.Weighting}
	}
	if model.reduction, err = append(slices.Clip(steps), o.Reducer).Reduce(ctx, common); err != nil {
		return nil, err
	}
	return model, nil
}

func (o Options) withDefaults() Options {
	o.Counting.Kind = cmp.Or(o.Counting.Kind, corpus.TermTerm)
	if o.Counting.Kind == corpus.TermTerm {
		o.Counting.Window, o.Counting.Decay = cmp.Or(o.Counting.Window, DefaultWindow), cmp.Or(o.Counting.Decay, corpus.Linear)
	}
	if o.Weighting == nil && modelsCounts(o.Reducer) {
		o.Weighting = dsm.Pipeline{}
	} else if o.Weighting == nil {
		o.Weighting = DefaultWeighting(o.Counting)
	}
	if o.SVD.Power == nil && o.Counting.Kind != corpus.DocumentTerm {
		o.SVD.Power = new(0.5)
	}
	if o.Reducer == nil {
		o.Reducer = sizedSVD{o.SVD, o.Counting.Kind}
	}
	return o
}

func modelsCounts(r dsm.Reducer) bool {
	switch r := r.(type) {
	case dsm.Pipeline:
		return len(r) > 0 && modelsCounts(r[0])
	case lda.Gibbs, *lda.Gibbs, nmf.PLSA, *nmf.PLSA, nmf.KL, *nmf.KL:
		return true
	}
	return false
}

func weightsDocuments(r dsm.Reducer) bool {
	switch r := r.(type) {
	case dsm.Pipeline:
		return slices.ContainsFunc(r, weightsDocuments)
	case weighting.TFIDF, weighting.SMART, weighting.LogEntropy, weighting.BM25:
		return true
	}
	return false
}

// DefaultRank returns the rank that [Build] gives a matrix of that kind and shape.
// Near full rank an SVD would only rotate the counts, and not generalise from them.
func DefaultRank(kind corpus.Kind, rows, cols int) int {
	side := min(rows, cols)
	if cmp.Or(kind, corpus.TermTerm) == corpus.TermTerm && side < 20 { // the last dimensions push apart words that are used alike
		return min(side, max(2, side/2))
	}
	return min(300, side, max(10, side/5))
}

// sizedSVD chooses a missing rank once it sees the matrix.
type sizedSVD struct {
	svd.Exact
	kind corpus.Kind
}

func (s sizedSVD) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	if s.Rank == 0 && s.Share == 0 {
		rows, cols := a.Dims()
		s.Rank = DefaultRank(s.kind, rows, cols)
	}
	return s.Exact.Reduce(ctx, a)
}

// frequencyFloor returns the default frequency limit, or 0 if there is none. It
// depends on the size of the corpus, which for a stream is known only after counting.
func frequencyFloor(counts *corpus.Counts, o corpus.Options) (floor int64) {
	switch {
	case counts.Tokens < 10_000 || cmp.Or(o.MinCount, o.MinDocs, o.MaxTerms, len(o.Targets), len(o.Features)) > 0:
		return 0
	case counts.Tokens < 100_000 || o.Kind == corpus.DocumentTerm: // rare words are what tells documents apart
		floor = 2
	case counts.Tokens < 1_000_000:
		floor = 3
	default:
		floor = 5
	}
	const fewestWords = 100 // that the limit may leave
	if f := counts.Lexicon.Frequencies; len(f) < fewestWords || f[fewestWords-1] < floor {
		return 0
	}
	return floor
}

// isRare reports whether a label is a word that was counted but falls under the floor.
func (m *Model) isRare(label string) bool {
	i, ok := m.lexicon.Terms.Index(label)
	return ok && m.lexicon.Frequencies[i] < m.floor
}

func (m *Model) dropRareWords(ctx context.Context, counts *dsm.Matrix) (*dsm.Matrix, error) {
	common := dsm.Where(func(line dsm.Line) bool { return !m.isRare(line.Label) })
	switch {
	case m.floor == 0:
		return counts, nil
	case m.counting.Kind == corpus.DocumentTerm:
		return counts.Subset(ctx, nil, common)
	case m.counting.Kind == corpus.TermDocument:
		return counts.Subset(ctx, common, nil)
	}
	return counts.Subset(ctx, common, common)
}
