package weighting

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// A TF names a way to weight the count tf of a term in a document.
type TF string

// The term frequencies of [TFIDF].
const (
	RawTF       TF = "raw"       // tf
	LogTF       TF = "log"       // 1 + ln tf, but tf itself below 1
	BinaryTF    TF = "binary"    // 1
	RelativeTF  TF = "relative"  // tf over the length of the document
	AugmentedTF TF = "augmented" // ½ + ½·tf over the document's largest tf
)

// An IDF names a way to weight a term that is in df of D documents.
type IDF string

// The inverse document frequencies of [TFIDF].
const (
	SmoothPlusOneIDF IDF = "smooth-plus-one" // ln((D + 1)/(df + 1)) + 1, as in scikit-learn
	SmoothIDF        IDF = "smooth"          // ln((D + 1)/(df + 1)), as in wordspace
	PlainIDF         IDF = "plain"           // ln(D/df)
	PlainPlusOneIDF  IDF = "plain-plus-one"  // ln(D/df) + 1, as in scikit-learn without smoothing
	Log1pIDF         IDF = "log1p"           // ln(1 + D/df), as in text2vec
	NoIDF            IDF = "none"            // 1
)

var tfs = map[TF]localWeight{
	RawTF:       nil,
	LogTF:       perCount(func(tf float64) float64 { return damped(tf, math.Log) }),
	BinaryTF:    perCount(presence),
	RelativeTF:  relativeCounts,
	AugmentedTF: augmentedCounts,
}

var idfs = map[IDF]idfFunc{
	SmoothPlusOneIDF: func(df, d float64) float64 { return math.Log((d+1)/(df+1)) + 1 },
	SmoothIDF:        func(df, d float64) float64 { return math.Log((d + 1) / (df + 1)) },
	PlainIDF:         func(df, d float64) float64 { return math.Log(d / df) },
	PlainPlusOneIDF:  func(df, d float64) float64 { return math.Log(d/df) + 1 },
	Log1pIDF:         func(df, d float64) float64 { return math.Log1p(d / df) },
	NoIDF:            func(_, _ float64) float64 { return 1 },
}

// TFs returns the term frequencies in alphabetical order.
func TFs() []TF { return slices.Sorted(maps.Keys(tfs)) }

// IDFs returns the inverse document frequencies in alphabetical order.
func IDFs() []IDF { return slices.Sorted(maps.Keys(idfs)) }

// TFIDF multiplies term frequency by inverse document frequency. Rows are
// documents and columns are terms. It does not normalise the rows: followed by
// [Normalize], the default equals that of scikit-learn.
type TFIDF struct {
	// TF is the weight of a count. The default is [RawTF].
	TF TF `json:"tf,omitempty"`
	// IDF is the weight of a term. The default is [SmoothPlusOneIDF], which
	// erases no term, however small the collection.
	IDF IDF `json:"idf,omitempty"`
}

// Fit weights the documents in a.
func (o TFIDF) Fit(ctx context.Context, a mat.Matrix) (*Model, error) { return fit(ctx, o, a) }

// Reduce implements [dsm.Reducer] as [TFIDF.Fit] does.
func (o TFIDF) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) { return reduce(ctx, o, a) }

func (o TFIDF) check() error {
	return cmp.Or(checkChoice("TF", o.TF, TFs()), checkChoice("IDF", o.IDF, IDFs()))
}

func (TFIDF) needsCounts() bool { return true }

func (o TFIDF) learn(ctx context.Context, in *input) (statistics, error) {
	weights, err := in.termWeights(ctx, idfs[cmp.Or(o.IDF, SmoothPlusOneIDF)])
	return statistics{weights: weights}, err
}

func (o TFIDF) apply(ctx context.Context, in *input, s statistics) (dsm.Vectors, error) {
	return in.weighDocuments(ctx, tfs[cmp.Or(o.TF, RawTF)], s.weights, nil)
}
