package nmf

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// KL is a [dsm.Reducer] that minimises the generalised Kullback–Leibler divergence
//
//	Σ a·ln(a/â) − a + â,  where â is the cell of W·H,
//
// by multiplicative updates with extrapolation. Its loss is the divergence over
// the sum of A, in nats per count. The options are those of [Frobenius].
type KL struct {
	Rank          int
	Init          Init
	Starts        int
	Seed          uint64
	Tol           float64
	MaxIterations int
	Stop          func(iteration int, loss float64) bool
}

// Reduce implements [dsm.Reducer].
func (k KL) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	return asModel(k.Fit(ctx, a))
}

// Fit factorizes a. A negative cell is a [*dsm.CellError].
func (k KL) Fit(ctx context.Context, a mat.Matrix) (*Model, error) {
	in, err := readCells(ctx, a)
	if err != nil {
		return nil, named(err)
	}
	defer in.release()
	return k.fit(ctx, in, divergence)
}

func (k KL) fit(ctx context.Context, in *input, as method) (*Model, error) {
	p := plan{rank: k.Rank, init: cmp.Or(k.Init, NNDSVD), starts: k.Starts, seed: k.Seed, tol: k.Tol, maxIterations: k.MaxIterations, stop: k.Stop}
	m, err := p.fit(ctx, in, &expectation{in: in, as: as})
	return m, named(err)
}
