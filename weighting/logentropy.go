package weighting

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
)

// LogEntropy is the weighting of classical LSA: ln(1 + tf)·(1 − H/ln(D + 1)),
// where H is the entropy of the term's counts over the D documents. Rows are
// documents. Followed by [Normalize], the default equals that of gensim.
type LogEntropy struct {
	// Classical divides by ln D, which erases a term that is spread evenly.
	Classical bool `json:"classical,omitempty"`
}

// Fit weights the documents in a.
func (o LogEntropy) Fit(ctx context.Context, a mat.Matrix) (*Model, error) { return fit(ctx, o, a) }

// Reduce implements [dsm.Reducer] as [LogEntropy.Fit] does.
func (o LogEntropy) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	return reduce(ctx, o, a)
}

func (LogEntropy) check() error { return nil }

func (LogEntropy) needsCounts() bool { return true }

func (o LogEntropy) learn(ctx context.Context, in *input) (statistics, error) {
	c := in.cells
	// The shares must add up to 1, so supplied marginals will not do.
	_, sums, err := c.Sums(ctx)
	if err != nil {
		return statistics{}, err
	}
	weights, err := csr.Fold(ctx, c.Offsets, c.Cols, func(lo, hi int, entropies []float64) {
		for k := c.Offsets[lo]; k < c.Offsets[hi]; k++ {
			j := c.Columns[k]
			if share := c.Values[k] / sums[j]; share > 0 {
				entropies[j] -= share * math.Log(share)
			}
		}
	}, floats.Add)
	if err != nil {
		return statistics{}, err
	}
	most := math.Log(float64(in.rows) + 1)
	if o.Classical && in.rows > 1 { // in one document every entropy is 0, and the weight 1
		most = math.Log(float64(in.rows))
	}
	for j, entropy := range weights {
		if err := checkMarginal(sums[j]); err != nil {
			return statistics{}, err
		}
		if sums[j] > 0 {
			weights[j] = 1 - settle(most, entropy)/most
		}
	}
	return statistics{weights: weights}, nil
}

func (LogEntropy) apply(ctx context.Context, in *input, s statistics) (dsm.Vectors, error) {
	return in.weighDocuments(ctx, perCount(func(tf float64) float64 {
		if tf == 1 { // as most counts are
			return math.Ln2
		}
		return log1p(tf)
	}), s.weights, nil)
}
