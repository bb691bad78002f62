package weighting

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
)

// Every weighting of documents multiplies a local weight, which depends on the
// counts in one row, by a weight for the term, which is learned from its column.

// A localWeight sets out to the weights of the counts of a document, which has
// at least one. Its length is its marginal. Nil stands for the counts themselves.
type localWeight func(counts, out []float64, length float64)

// perCount is the local weight that looks at each count alone.
func perCount(weigh func(count float64) float64) localWeight {
	return func(counts, out []float64, _ float64) {
		for k, count := range counts {
			out[k] = weigh(count)
		}
	}
}

func presence(float64) float64 { return 1 }

func relativeCounts(counts, out []float64, length float64) {
	if length > 0 {
		for k, count := range counts {
			out[k] = count / length
		}
	}
}

func augmentedCounts(counts, out []float64, _ float64) {
	largest := slices.Max(counts)
	for k, count := range counts {
		out[k] = 0.5 + 0.5*count/largest
	}
}

// damped returns 1 + log(count). A fractional count stays as it is, since its
// logarithm could turn the term's presence into a negative weight.
func damped(count float64, log func(float64) float64) float64 {
	if count <= 1 {
		return count
	}
	return 1 + log(count)
}

// weighDocuments applies both weights. If finish is not nil, it then rescales each row.
func (in *input) weighDocuments(ctx context.Context, local localWeight, terms []float64, finish func(out []float64)) (dsm.Vectors, error) {
	if local == nil && finish == nil {
		return vectors(in.matrix.MapCells(ctx, func(first int, out []float64) error {
			counts := in.cells.Values[first:]
			if negative := weighTerms(out, counts, counts, in.cells.Columns[first:], terms); negative {
				return checkCounts(in.matrix)
			}
			return nil
		}))
	}
	marginal := in.rowMarginals()
	return in.mapStored(ctx, func(i int, slots []int32, counts, out []float64) error {
		var err error
		locals := counts
		if local != nil && len(counts) > 0 {
			var length float64
			length, err = marginal(i)
			local(counts, out, length)
			locals = out
		}
		if negative := weighTerms(out, locals, counts, slots, terms); negative {
			return checkCountsOfRow(in.matrix, i)
		}
		if finish != nil {
			finish(out)
		}
		return err
	})
}

// weighTerms fills out with the products of the two weights, and reports whether a count is negative.
func weighTerms(out, locals, counts []float64, slots []int32, terms []float64) (negative bool) {
	var signs uint64
	locals, counts = locals[:len(out)], counts[:len(out)]
	for k, j := range slots[:len(out)] {
		signs |= math.Float64bits(counts[k])
		out[k] = locals[k] * terms[j]
	}
	return signs>>63 != 0
}

// documentFrequencies counts the nonzero cells of each column.
func (in *input) documentFrequencies(ctx context.Context) ([]float64, error) {
	c := in.cells
	return csr.Fold(ctx, c.Offsets, c.Cols, func(lo, hi int, counts []float64) {
		csr.Tally(counts, c.Columns[c.Offsets[lo]:c.Offsets[hi]])
	}, floats.Add)
}

// An idfFunc weights a term that is in df > 0 of the documents.
type idfFunc func(df, documents float64) float64

// termWeights applies idf to each term that occurs; the others weigh 0.
func (in *input) termWeights(ctx context.Context, idf idfFunc) ([]float64, error) {
	weights, err := in.documentFrequencies(ctx)
	for j, df := range weights {
		if df > 0 {
			weights[j] = idf(df, float64(in.rows))
		}
	}
	return weights, err
}
