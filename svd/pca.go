package svd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/krylov"
)

// PCA is a [dsm.Reducer] for principal component analysis: the [Exact] SVD of a
// matrix whose columns are centred on their means. Rows are observations. The
// centring is implicit, so a sparse matrix stays sparse.
//
// In the model, V holds the components, the vectors are the scores, and
// [Model.Explained] gives each component's share of the total variance.
type PCA struct {
	// Rank, Share, Tol and Seed are as for [Exact].
	Rank  int
	Share float64
	Tol   float64
	Seed  uint64
	// Scale divides each column by its standard deviation, unless that is zero,
	// so that the analysis is of correlations.
	Scale bool
	// Whiten scales the scores to unit variance.
	Whiten bool
}

// Reduce implements [dsm.Reducer], as [Exact.Reduce] does.
func (p PCA) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	model, err := p.Fit(ctx, a)
	return withVectors(ctx, model, err)
}

// Fit analyses the rows of a, of which there must be two or more.
func (p PCA) Fit(ctx context.Context, a mat.Matrix) (*Model, error) {
	return p.fit(ctx, centredMatrix{matrixInput{a}, p.Scale})
}

// FitOperator analyses a matrix that is known only by its products. Those do not
// reveal the deviations of the columns, so Scale must not be set. They also carry
// the rounding errors of the uncentred matrix, so σ₁ in the bound on the residuals
// is that of the means if it is larger.
func (p PCA) FitOperator(ctx context.Context, a dsm.Operator) (*Model, error) {
	if m, ok := builtIn(a); ok {
		return p.Fit(ctx, m)
	}
	if p.Scale {
		return nil, fmt.Errorf("svd: scaling the columns of an operator: %w", errors.ErrUnsupported)
	}
	return p.fit(ctx, centredOperator{operatorInput{a}})
}

func (p PCA) fit(ctx context.Context, in input) (*Model, error) {
	r := request{Problem: krylov.Problem{Rank: p.Rank, Tol: cmp.Or(p.Tol, defaultTol), Seed: p.Seed}, share: p.Share}
	model, err := r.fit(ctx, in)
	if err != nil {
		return nil, err
	}
	if p.Whiten {
		model.view.Power, model.view.Whiten = 0, true
	}
	return model, model.centring.locate(ctx, &model.factors)
}

// Variances returns σ²/(m − 1) for each dimension, where m is the number of
// rows. After a [PCA] that is the variance along each component.
func (m *Model) Variances() []float64 {
	variances := m.Values()
	for i, value := range variances {
		variances[i] = math.Pow(value/m.degrees(), 2)
	}
	return variances
}

// degrees returns the factor between a deviation and the length of a centred column.
func (f *factors) degrees() float64 { return math.Sqrt(float64(max(1, f.rows.size-1))) }

// Mean returns the column means that a [PCA] subtracted, or nil for other models.
func (m *Model) Mean() []float64 {
	if m.centring == nil {
		return nil
	}
	return m.cols.spread(m.centring.mean, 0)
}

// Deviations returns what a [PCA] with Scale divided each column by, or nil for other models.
func (m *Model) Deviations() []float64 {
	if m.centring == nil || m.centring.deviation == nil {
		return nil
	}
	return m.cols.spread(m.centring.deviation, 1)
}
