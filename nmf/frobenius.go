package nmf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// Frobenius is a [dsm.Reducer] that minimises
//
//	½‖A − W·H‖² + L1·(ΣW + ΣH) + ½·L2·(‖W‖² + ‖H‖²)
//
// by hierarchical alternating least squares with extrapolation (Ang and Gillis,
// 2019). Its loss is the relative error ‖A − W·H‖ / ‖A‖. While it iterates, twice
// the penalties count as part of the squared error.
type Frobenius struct {
	// Rank is the number of components. The default is 20, or the smaller side of
	// the matrix if that is less.
	Rank int
	// Init says where the first start comes from. Any others are random.
	Init Init
	// Starts is the number of fits, of which the best is kept. The default is 1.
	Starts int
	// Seed determines every random choice.
	Seed uint64
	// Tol ends a fit once ten iterations have each gained, on average, less than this
	// share of what is still unexplained, and of what is explained. The default is 1e-4.
	Tol float64
	// MaxIterations limits each fit, which then fails with [ErrNotConverged]. The default is 5000.
	MaxIterations int
	// Stop, if it is set, sees the loss after each iteration, counted from 1, and ends
	// the fit by returning true. That is no error, but [Model.Converged] is false.
	Stop func(iteration int, loss float64) bool

	// L1 makes the factors sparser, and L2 smaller.
	L1, L2 float64
	// Missing leaves the cells that are zero out of the loss, as unknown. A row with
	// few cells can then be fitted in many ways, so set L2 as well.
	Missing bool
}

// Reduce implements [dsm.Reducer].
func (f Frobenius) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	return asModel(f.Fit(ctx, a))
}

// Fit factorizes a. A negative cell is a [*dsm.CellError].
func (f Frobenius) Fit(ctx context.Context, a mat.Matrix) (*Model, error) {
	read := readMatrix
	if f.Missing {
		read = readCells
	}
	in, err := read(ctx, a)
	if err != nil {
		return nil, named(err)
	}
	return f.fit(ctx, in)
}

// FitOperator factorizes a matrix that is known only by its products and its
// norm. Its cells cannot be seen, so negative ones are fitted like any other.
func (f Frobenius) FitOperator(ctx context.Context, a dsm.SquaredNormer) (*Model, error) {
	switch a := a.(type) {
	case *dsm.Matrix:
		return f.Fit(ctx, a)
	case *dsm.Space:
		return f.Fit(ctx, a)
	}
	if f.Missing {
		return nil, errors.New("nmf: an operator does not show which cells are missing; pass a matrix to Fit")
	}
	in, err := readOperator(a)
	if err != nil {
		return nil, named(err)
	}
	return f.fit(ctx, in)
}

func (f Frobenius) fit(ctx context.Context, in *input) (*Model, error) {
	defer in.release()
	if !(f.L1 >= 0 && f.L2 >= 0 && max(f.L1, f.L2) <= math.MaxFloat64) {
		return nil, fmt.Errorf("nmf: the penalties are %g and %g, but must be finite and not negative", f.L1, f.L2)
	}
	p := plan{rank: f.Rank, init: cmp.Or(f.Init, Random), starts: f.Starts, seed: f.Seed, tol: f.Tol, maxIterations: f.MaxIterations}
	if f.Stop != nil {
		p.stop = func(iteration int, loss float64) bool { return f.Stop(iteration, math.Sqrt(loss)) }
	}
	m, err := p.fit(ctx, in, &alternation{in: in, l1: f.L1, l2: f.L2, missing: f.Missing})
	if err != nil {
		return nil, named(err)
	}
	// The solver's loss is the square, which is what converges linearly.
	m.fit.Loss = math.Sqrt(m.fit.Loss)
	for i, loss := range m.losses {
		m.losses[i] = math.Sqrt(loss)
	}
	return m, nil
}
