package semspace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

// An encoder turns texts into vectors of two parts. Counts are weighted by
// log-entropy. The common words are then projected on the right singular vectors,
// and stretched back to the length that they had, so that the loss in projecting
// does not shift weight to the other words. Each of those is a dimension of its own.
type encoder struct {
	counting corpus.Options
	terms    *dsm.Vocab // those of the fitted documents, by falling frequency
	weights  []float64  // for each term; other words weigh 1, as a word of one document does
	latent   *dsm.Space // a row for each of the first terms
}

// unshared is the share of its weight that an exact word of a document keeps if the
// query lacks it. Such words weigh most, and in full they would push a document
// that has all of a query's words behind others that are merely less specific.
const unshared = 0.5

// regained is what a word adds to the squared length of a document by being shared.
func regained(weight float64) float64 { return (1 - unshared*unshared) * weight * weight }

// encoded are documents as vectors, each of length 1 when it shares no exact word.
type encoded struct {
	ids    []string
	dims   int
	latent []float32 // row by row
	exact  [][]weightedWord
}

type weightedWord struct {
	word   string
	weight float64
}

func (e encoded) latentRow(i int) []float32 { return e.latent[i*e.dims:][:e.dims] }

const (
	mostFitted      = 250_000 // documents; more would change the leading dimensions little
	mostLatentTerms = 50_000
	fewestForLatent = 100 // documents
)

func fitEncoder(ctx context.Context, o IndexOptions, documents []Document) (*encoder, error) {
	switch {
	case len(documents) == 0:
		return nil, errors.New("semspace: an index needs at least one document to learn from")
	case o.Rank < 0:
		return nil, fmt.Errorf("semspace: the rank of an index cannot be %d", o.Rank)
	case len(documents) > mostFitted:
		documents = sample(documents, mostFitted)
	}
	e := &encoder{counting: corpus.Options{
		Kind: corpus.DocumentTerm, Tokenizer: o.Tokenizer, StopWords: slices.Clone(o.StopWords), Phrases: slices.Clone(o.Phrases),
	}}
	counts, err := e.count(ctx, documents)
	if err != nil {
		return nil, err
	}
	weighted, err := weighting.LogEntropy{}.Fit(ctx, counts.Matrix)
	if err != nil {
		return nil, err
	}
	e.terms = counts.Lexicon.Terms
	if e.weights, err = termWeights(ctx, weighted, e.terms.Len()); err != nil {
		return nil, err
	}
	common := commonTerms(counts.Lexicon.Frequencies, len(documents))
	if o.Rank == 0 && len(documents) >= fewestForLatent {
		o.Rank = min(300, len(documents)/2, len(common)/2)
	}
	e.latent, err = termVectors(ctx, weighted.Vectors(), common, min(o.Rank, len(documents), len(common)))
	return e, err
}

// commonTerms picks the words that are frequent enough for a few hundred dimensions
// to tell them apart. Rarer ones serve searches better as themselves.
func commonTerms(falling []int64, documents int) (common dsm.ByIndex) {
	floor := int64(max(5, documents/2000))
	if documents < fewestForLatent {
		floor = 2
	}
	for j := 0; j < min(len(falling), mostLatentTerms) && falling[j] >= floor; j++ {
		common = append(common, j)
	}
	return common
}

// sample draws n documents, in their order and the same ones each time.
func sample(documents []Document, n int) []Document {
	random, drawn := rand.New(rand.NewPCG(1, 1)), make([]Document, 0, n)
	for i, d := range documents {
		if random.IntN(len(documents)-i) < n-len(drawn) {
			drawn = append(drawn, d)
		}
	}
	return drawn
}

// termWeights reads the weights off a document that has every term e − 1 times, for which ln(1 + tf) is 1.
func termWeights(ctx context.Context, m *weighting.Model, terms int) ([]float64, error) {
	columns := make([]int32, terms)
	for j := range columns {
		columns[j] = int32(j)
	}
	document, err := dsm.NewMatrix(1, terms, []int{0, terms}, columns, slices.Repeat([]float64{math.E - 1}, terms))
	if err != nil {
		return nil, err
	}
	weighted, err := m.Project(ctx, document)
	if err != nil {
		return nil, err
	}
	weights := make([]float64, terms)
	for j := range weights {
		weights[j] = weighted.At(0, j)
	}
	return weights, nil
}

// termVectors returns the right singular vectors of some columns of the documents at unit length.
func termVectors(ctx context.Context, weighted dsm.Vectors, columns dsm.ByIndex, rank int) (*dsm.Space, error) {
	if rank == 0 {
		return dsm.NewSpace(0, 0, nil)
	}
	unit, err := weighting.Normalize{P: 2}.Fit(ctx, weighted)
	if err != nil {
		return nil, err
	}
	a, err := dsm.AsMatrix(ctx, unit.Vectors())
	if err != nil {
		return nil, err
	}
	if a, err = a.Subset(ctx, nil, columns); err != nil {
		return nil, err
	}
	factors, err := svd.Randomized{Rank: rank, Power: new(0.0)}.Fit(ctx, a)
	if err != nil {
		return nil, err
	}
	values := factors.Values()
	if null := slices.IndexFunc(values, func(v float64) bool { return v < 1e-6*values[0] }); null > 0 { // such directions are arbitrary
		if factors, err = factors.WithRank(null); err != nil {
			return nil, err
		}
	}
	return factors.ColumnSpace(ctx)
}

func (e *encoder) dims() int {
	_, dims := e.latent.Dims()
	return dims
}

func (e *encoder) count(ctx context.Context, documents []Document) (*corpus.Counts, error) {
	return corpus.Count(ctx, e.counting, corpus.Documents(documents...))
}

// encode gives a text without words the zero vector.
func (e *encoder) encode(ctx context.Context, documents []Document) (encoded, error) {
	n := len(documents)
	out := encoded{make([]string, n), e.dims(), mem.Make[float32](n * e.dims()), make([][]weightedWord, n)}
	for i, d := range documents {
		out.ids[i] = d.ID
	}
	counts, err := e.count(ctx, documents)
	if errors.Is(err, corpus.ErrEmpty) {
		return out, nil
	} else if err != nil {
		return out, err
	}
	words := e.lookUp(counts.Matrix.ColLabels())
	offsets, _, _ := counts.Matrix.Raw()
	return out, parallel.Spans(ctx, csr.Split(offsets, csr.Grain/8), func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			columns, frequencies := counts.Matrix.Row(i)
			out.exact[i] = encodeRow(out.latentRow(i), words, columns, frequencies)
		}
		return nil
	})
}

// A sense is what an encoder knows about a word.
type sense struct {
	weightedWord
	latent []float32 // nil if the word is a dimension of its own
}

func (e *encoder) lookUp(words *dsm.Vocab) []sense {
	senses := make([]sense, words.Len())
	latentTerms, _ := e.latent.Dims()
	for j := range senses {
		s := &senses[j]
		s.word, s.weight = words.Label(j), 1
		if term, ok := e.terms.Index(s.word); ok {
			if s.word, s.weight = e.terms.Label(term), e.weights[term]; term < latentTerms {
				s.latent = e.latent.Row(term)
			}
		}
	}
	return senses
}

// encodeRow fills the latent part of one document, and returns the other.
func encodeRow(latent []float32, words []sense, columns []int32, frequencies []float64) (exact []weightedWord) {
	kernels := kernel.For[float32]()
	var ofLatent, ofExact float64 // sums of squared weights
	for k, j := range columns {
		s := words[j]
		s.weight *= math.Log1p(frequencies[k])
		if s.latent != nil {
			ofLatent += s.weight * s.weight
			kernels.Axpy(float32(s.weight), s.latent, latent)
		} else if s.weight > 0 {
			ofExact += s.weight * s.weight
			exact = append(exact, s.weightedWord)
		}
	}
	ofAll := ofLatent + unshared*unshared*ofExact
	for k := range exact {
		exact[k].weight /= math.Sqrt(ofAll)
	}
	if ofLatent > 0 {
		stretch := 0.0 // for words at right angles to the latent space, of which only rounding is left
		if projected := float64(kernels.Dot(latent, latent)); projected > 1e-10*ofLatent {
			stretch = math.Sqrt(ofLatent / ofAll / projected)
		}
		kernel.Scale(latent, latent, stretch)
	}
	return exact
}
