package svd

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/krylov"
)

// Randomized is a [dsm.Reducer] that trades accuracy for time. Its singular
// values are too large by rounding at most, and [Model.Residuals] tells how good they are.
//
// By default it grows a block Krylov space from random vectors until every
// residual is within a few percent. That leaves singular values within 1%, also
// on the flat spectra of PPMI matrices, where a few power iterations do not.
// Vectors are the projected rows A·V·Σᵖ⁻¹, which are U·Σᵖ to within the residuals.
type Randomized struct {
	// Rank, Share, Power, Skip and Seed are as for [Exact].
	Rank  int
	Share float64
	Power *float64
	Skip  int
	Seed  uint64
	// Subspace, if it is set, selects subspace iteration instead, whose cost is
	// fixed and whose accuracy is whatever the spectrum allows.
	Subspace *Subspace
}

// Subspace is the budget of randomized subspace iteration, in the terms of
// Halko, Martinsson and Tropp (2011). scikit-learn's TruncatedSVD uses 10 and 5.
type Subspace struct {
	Oversample int // random columns beyond the rank
	Iterations int // power iterations after the first pass over A and Aᵀ
}

// looseTol returns the residual at which approximate solvers stop. On flat spectra
// the last singular value is then about 0.5% short. The higher the rank, the
// smaller the residuals that go with that error.
func looseTol(rank int) float64 { return min(0.04, 13/float64(rank)) }

// Reduce implements [dsm.Reducer], as [Exact.Reduce] does.
func (r Randomized) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	model, err := r.Fit(ctx, a)
	return withVectors(ctx, model, err)
}

// Fit decomposes a, as [Exact.Fit] does.
func (r Randomized) Fit(ctx context.Context, a mat.Matrix) (*Model, error) {
	return r.request().fit(ctx, matrixInput{a})
}

// FitOperator decomposes a matrix that is known only by its products.
func (r Randomized) FitOperator(ctx context.Context, a dsm.Operator) (*Model, error) {
	return r.request().fit(ctx, operatorInput{a})
}

func (r Randomized) request() request {
	return request{
		Problem: krylov.Problem{Rank: r.Rank, Seed: r.Seed, Approximate: true, Sketch: (*krylov.Sketch)(r.Subspace)},
		share:   r.Share, power: r.Power, skip: r.Skip,
	}
}
