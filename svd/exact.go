package svd

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/krylov"
)

// Exact is a [dsm.Reducer] that finds the leading singular triplets to a
// tolerance. For each triplet (σ, u, v), both ‖A·v − σ·u‖ and ‖Aᵀ·u − σ·v‖ are at
// most max(Tol·σ, 100·ε·σ₁), where ε is 2⁻⁵². That is verified in float64 before
// a model is returned. Repeated values are found as often as they occur, and
// where A has a lower rank than asked for, the remaining values are zero.
//
// It uses restarted block Lanczos, or a dense solver where the rank is a large
// part of the smaller side, and chooses its precision by itself. Besides A and
// the result it needs 8 to 24 bytes × Rank × the smaller side.
type Exact struct {
	// Rank is the number of triplets, at most the smaller side of the matrix. The
	// default is 300, or that side if it is shorter.
	Rank int
	// Share, if it is set, asks for the least rank that keeps this share of the sum
	// of the squared cells, such as 0.8. Rank is then a limit, by default 2000,
	// and it is an error if the share needs more.
	Share float64
	// Tol is the relative residual, from 1e-12 to 0.1. The default is 1e-4, at
	// which singular values are typically right to seven digits or more.
	Tol float64
	// Power is p in the vectors U·Σᵖ. The default is 1; write new(0.5) for another.
	Power *float64
	// Skip is the number of leading dimensions, out of Rank, that vectors leave out.
	Skip int
	// Seed chooses the starting vectors. Singular values for two seeds agree to within Tol.
	Seed uint64
	// Start is an optional model of a similar matrix, such as the same counts
	// before they grew, from which the iteration sets out. Rows and columns are
	// matched by label, or else by position. It changes the time taken, and most at
	// low ranks, but none of the guarantees.
	Start *Model
	// MaxRestarts bounds the work: the iteration fails when it has filled its
	// basis this many times over. The default is 1000; most matrices need none.
	MaxRestarts int
}

// Reduce implements [dsm.Reducer]. It is [Exact.Fit], except that vectors which
// would leave the range of float32 are an error.
func (e Exact) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	model, err := e.Fit(ctx, a)
	return withVectors(ctx, model, err)
}

// Fit decomposes a, which may have any scale. A sparse matrix stays sparse, and
// its empty rows and columns cost next to nothing.
func (e Exact) Fit(ctx context.Context, a mat.Matrix) (*Model, error) {
	return e.request().fit(ctx, matrixInput{a})
}

// FitOperator decomposes a matrix that is known only by its products.
func (e Exact) FitOperator(ctx context.Context, a dsm.Operator) (*Model, error) {
	return e.request().fit(ctx, operatorInput{a})
}

const defaultTol = 1e-4

func (e Exact) request() request {
	return request{
		Problem: krylov.Problem{Rank: e.Rank, Tol: cmp.Or(e.Tol, defaultTol), Seed: e.Seed, MaxRestarts: e.MaxRestarts},
		share:   e.Share, power: e.Power, skip: e.Skip, start: e.Start,
	}
}
