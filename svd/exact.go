package svd

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/lanczos"
)

// ErrNotConverged is wrapped by the error of a solver that missed its tolerance.
var ErrNotConverged = lanczos.ErrNotConverged

// Exact is a [dsm.Reducer] that finds the leading singular triplets to a
// tolerance. For each triplet (σ, u, v), both ‖A·v − σ·u‖ and ‖Aᵀ·u − σ·v‖ are at
// most max(Tol·σ, 100·ε·σ₁), where ε is 2⁻⁵². That is measured in float64 before
// a model is returned. Repeated values are found as often as they occur, and
// where A has a lower rank than asked for, the remaining values are zero.
//
// It uses restarted block Lanczos, or a dense solver where the rank is a large
// part of the smaller side, and chooses its precision by itself. Besides A and
// the result it needs about 16 to 24 bytes × Rank × the smaller side.
type Exact struct {
	// Rank is the number of triplets, at most the smaller side of the matrix. The
	// default is 300, or that side if it is shorter.
	Rank int
	// Tol is the relative residual, from 1e-12 to 0.1. The default is 1e-4, at
	// which singular values are typically right to seven digits or more.
	Tol float64
	// Power is p in the vectors U·Σᵖ. The default is 1; write new(0.5) for another.
	Power *float64
	// Skip is the number of leading dimensions, out of Rank, that vectors leave out.
	Skip int
	// Seed chooses the starting vectors. Results for two seeds agree to within Tol.
	Seed uint64
	// MaxRestarts bounds the work: the iteration fails when it has filled its
	// basis this many times over. The default is 1000; most matrices need none.
	MaxRestarts int
}

const (
	defaultRank     = 300
	defaultTol      = 1e-4
	defaultRestarts = 1000
)

// Reduce implements [dsm.Reducer]. It is [Exact.Fit], except that vectors which
// would leave the range of float32 are an error.
func (e Exact) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	model, err := e.Fit(ctx, a)
	return withVectors(ctx, model, err)
}

// Fit decomposes a, which may have any scale. A sparse matrix stays sparse, and
// its empty rows and columns cost nothing.
func (e Exact) Fit(ctx context.Context, a mat.Matrix) (*Model, error) {
	return e.fit(ctx, matrixInput{a})
}

// FitOperator decomposes a matrix that is known only by its products.
func (e Exact) FitOperator(ctx context.Context, a dsm.Operator) (*Model, error) {
	return e.fit(ctx, operatorInput{a})
}

func (e Exact) fit(ctx context.Context, in input) (*Model, error) {
	tol := cmp.Or(e.Tol, defaultTol)
	if !(1e-12 <= tol && tol <= 0.1) {
		return nil, fmt.Errorf("svd: tolerance %g is out of range: it must be from 1e-12 to 0.1", tol)
	}
	if e.MaxRestarts < 0 {
		return nil, fmt.Errorf("svd: MaxRestarts is %d, but must not be negative", e.MaxRestarts)
	}
	src, view, err := open(ctx, in, e.Rank, e.Skip, e.Power)
	if err != nil {
		return nil, err
	}
	defer src.release()
	triplets, err := lanczos.Solve(ctx, lanczos.Problem{
		Double: src.double, Single: src.single,
		Rank: view.Rank, Tol: tol, MaxRestarts: cmp.Or(e.MaxRestarts, defaultRestarts), Seed: e.Seed,
		SkipU:    src.derivesV(view.Rank),
		Progress: func(done, total int) { report(ctx, done, total) },
	})
	if err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}
	return src.model(ctx, triplets, view)
}

func report(ctx context.Context, done, total int) {
	dsm.Report(ctx, dsm.Progress{Stage: "svd", Done: int64(done), Total: int64(total)})
}

// withVectors finishes a Reduce method.
func withVectors(ctx context.Context, model *Model, err error) (dsm.Model, error) {
	if err == nil {
		_, err = model.Space(ctx)
	}
	if err != nil {
		return nil, err
	}
	return model, nil
}
