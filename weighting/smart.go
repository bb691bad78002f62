package weighting

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// SMART is tf-idf in the three-letter notation of the SMART retrieval system,
// with the base-2 logarithms of gensim's TfidfModel. Rows are documents.
type SMART struct {
	// Code names three factors. The default is "nfc", as in gensim.
	//
	//	count  n or t: tf; b: 1; l: 1 + log tf; d: 1 + log(1 + log tf);
	//	       a: ½ + ½·tf/(largest tf); L: (1 + log tf)/(1 + log(mean tf))
	//	term   n or x: 1; f: log(D/df); t: log((D + 1)/df); p: max(0, log((D − df)/df))
	//	norm   n or x: 1; c: Euclidean length; u: ¾·mean(u) + ¼·u, for u distinct terms
	Code string `json:"code,omitempty"`
}

var smartCounts = map[byte]localWeight{
	'n': nil,
	't': nil,
	'b': perCount(presence),
	'l': perCount(damped2),
	'd': perCount(func(tf float64) float64 { return damped2(damped2(tf)) }),
	'a': augmentedCounts,
	'L': func(counts, out []float64, _ float64) {
		mean := 0.0
		for _, tf := range counts {
			mean += tf / float64(len(counts))
		}
		average := damped2(mean)
		for k, tf := range counts {
			out[k] = damped2(tf) / average
		}
	},
}

var smartTerms = map[byte]idfFunc{
	'n': idfs[NoIDF],
	'x': idfs[NoIDF],
	'f': func(df, d float64) float64 { return math.Log2(d / df) },
	't': func(df, d float64) float64 { return math.Log2((d + 1) / df) },
	'p': func(df, d float64) float64 { return max(0, math.Log2((d-df)/df)) },
}

func damped2(tf float64) float64 { return damped(tf, math.Log2) }

// Fit weights the documents in a.
func (o SMART) Fit(ctx context.Context, a mat.Matrix) (*Model, error) { return fit(ctx, o, a) }

// Reduce implements [dsm.Reducer] as [SMART.Fit] does.
func (o SMART) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) { return reduce(ctx, o, a) }

func (o SMART) code() string { return cmp.Or(o.Code, "nfc") }

func (o SMART) check() error {
	c := o.code()
	if _, ok := smartCounts[c[0]]; !ok || len(c) != 3 || smartTerms[c[1]] == nil || strings.IndexByte("nxcu", c[2]) < 0 {
		return fmt.Errorf("weighting: the SMART code %q is not one letter each of ntbldaL, nxftp and nxcu", c)
	}
	return nil
}

func (SMART) needsCounts() bool { return true }

func (o SMART) learn(ctx context.Context, in *input) (statistics, error) {
	weights, err := in.termWeights(ctx, smartTerms[o.code()[1]])
	return statistics{weights: weights, size: float64(in.matrix.NNZ()) / float64(max(1, in.rows))}, err
}

func (o SMART) apply(ctx context.Context, in *input, s statistics) (dsm.Vectors, error) {
	var finish func(out []float64)
	switch o.code()[2] {
	case 'c':
		finish = func(out []float64) { normalize(2, out, out) }
	case 'u':
		finish = func(out []float64) {
			const slope = 0.25
			if distinct := countNonzero(out); distinct > 0 {
				multiply(out, out, 1/((1-slope)*s.size+slope*distinct))
			}
		}
	}
	return in.weighDocuments(ctx, smartCounts[o.code()[0]], s.weights, finish)
}

func countNonzero(values []float64) (n float64) {
	for _, v := range values {
		if v != 0 {
			n++
		}
	}
	return n
}
