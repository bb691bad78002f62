package weighting

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// Downweight shrinks the counts of frequent words to what word2vec's subsampling
// would leave of them on average, without its noise and without losing a cell. A
// row or column whose marginal is the share f of the sample is multiplied by
// √(Threshold/f), if that is less than 1. The result is counts, with its own sums
// as marginals, for an [Association] to score.
type Downweight struct {
	// Threshold is at most 1, which changes no count. The default is 1e-4.
	Threshold float64 `json:"threshold,omitempty"`
}

// Fit shrinks the counts in a.
func (o Downweight) Fit(ctx context.Context, a mat.Matrix) (*Model, error) { return fit(ctx, o, a) }

// Reduce implements [dsm.Reducer] as [Downweight.Fit] does.
func (o Downweight) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	return reduce(ctx, o, a)
}

func (Downweight) kind() string      { return "downweight" }
func (Downweight) needsCounts() bool { return true }

func (o Downweight) check() error { return checkRange("Threshold", o.Threshold, 0, 1, "from 0 to 1") }

func (o Downweight) factor(marginal, total float64) float64 {
	if limit := cmp.Or(o.Threshold, 1e-4) * total; marginal > limit {
		return math.Sqrt(limit / marginal)
	}
	return 1
}

func (o Downweight) learn(ctx context.Context, in *input) (statistics, error) {
	f, err := in.marginals(ctx)
	if err != nil {
		return statistics{}, err
	}
	weights := make([]float64, len(f.Cols))
	for j, c := range f.Cols {
		if c > 0 {
			weights[j] = o.factor(c, f.Total)
		}
	}
	return statistics{weights: weights, size: f.Total}, nil
}

func (o Downweight) apply(ctx context.Context, in *input, s statistics) (dsm.Vectors, error) {
	marginal := in.rowMarginals()
	return in.mapStored(ctx, func(i int, slots []int32, counts, out []float64) error {
		r, err := marginal(i)
		factor := o.factor(r, s.size)
		for k, j := range slots {
			out[k] = counts[k] * factor * s.weights[j]
		}
		return cmp.Or(checkCountsOfRow(in.matrix, i), err)
	})
}
