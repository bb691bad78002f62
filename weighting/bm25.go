package weighting

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// A BM25Variant names one of the published forms of [BM25].
type BM25Variant string

// The variants of [BM25], for a term that is in df of D documents.
const (
	// Lucene is ln((D + 1)/(df + ½))·tf/(tf + K), which is always positive.
	Lucene BM25Variant = "lucene"
	// ATIRE is ln(D/df)·tf·(K1 + 1)/(tf + K).
	ATIRE BM25Variant = "atire"
	// Okapi is ln((D − df + ½)/(df + ½))·tf·(K1 + 1)/(tf + K). As in gensim, a
	// negative logarithm gives way to a quarter of the mean of all of them, which
	// in a small collection can itself be negative.
	Okapi BM25Variant = "okapi"
)

// BM25Variants returns the variants in alphabetical order.
func BM25Variants() []BM25Variant { return []BM25Variant{ATIRE, Lucene, Okapi} }

// BM25 is a tf-idf whose counts saturate, and sooner in short documents: a count
// reaches half its limit at K = K1·(1 − B + B·length/average length). Rows are
// documents, and their lengths are their marginals.
type BM25 struct {
	// Variant is the formula. The default is [Lucene].
	Variant BM25Variant `json:"variant,omitempty"`
	// K1 sets how slowly counts saturate. The default is 1.5.
	K1 float64 `json:"k1,omitempty"`
	// B, from 0 to 1, sets how much length matters. The default is 0.75; new(0.0)
	// ignores length.
	B *float64 `json:"b,omitempty"`
}

// Fit weights the documents in a.
func (o BM25) Fit(ctx context.Context, a mat.Matrix) (*Model, error) {
	return fit(ctx, o.frozen(), a)
}

// Reduce implements [dsm.Reducer] as [BM25.Fit] does.
func (o BM25) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	return reduce(ctx, o.frozen(), a)
}

// frozen returns options that share no memory with the caller's.
func (o BM25) frozen() BM25 {
	o.B = new(o.b())
	return o
}

func (o BM25) k1() float64 { return cmp.Or(o.K1, 1.5) }

func (o BM25) b() float64 {
	if o.B == nil {
		return 0.75
	}
	return *o.B
}

func (o BM25) check() error {
	return cmp.Or(
		checkChoice("variant of BM25", o.Variant, BM25Variants()),
		checkRange("K1", o.K1, 0, math.MaxFloat64, "positive and finite"),
		checkRange("B", o.b(), 0, 1, "from 0 to 1"),
	)
}

func (BM25) needsCounts() bool { return true }

func (o BM25) learn(ctx context.Context, in *input) (statistics, error) {
	f, err := in.marginals(ctx)
	if err != nil {
		return statistics{}, err
	}
	var s statistics
	for _, length := range f.Rows {
		s.size += length / float64(in.rows)
	}
	var sum, terms float64
	s.weights, err = in.termWeights(ctx, func(df, d float64) float64 {
		weight := o.termWeight(df, d)
		sum, terms = sum+weight, terms+1
		return weight
	})
	for j, weight := range s.weights {
		if weight < 0 {
			s.weights[j] = 0.25 * sum / terms
		}
	}
	return s, err
}

func (o BM25) termWeight(df, documents float64) float64 {
	switch o.Variant {
	case ATIRE:
		return (o.k1() + 1) * math.Log(documents/df)
	case Okapi:
		return (o.k1() + 1) * math.Log((documents-df+0.5)/(df+0.5))
	}
	return math.Log((documents + 1) / (df + 0.5))
}

func (o BM25) apply(ctx context.Context, in *input, s statistics) (dsm.Vectors, error) {
	k1, b := o.k1(), o.b()
	return in.weighDocuments(ctx, func(counts, out []float64, length float64) {
		half := k1
		if s.size > 0 {
			half *= 1 - b + b*length/s.size
		}
		for k, tf := range counts {
			out[k] = tf / (tf + half)
		}
	}, s.weights, nil)
}
