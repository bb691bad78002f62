package nmf

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
)

// PLSA is a [dsm.Reducer] for probabilistic latent semantic analysis (Hofmann,
// 1999). It takes the cell (d, w) to count draws from
//
//	P(d, w) = Σ P(z)·P(d|z)·P(w|z).
//
// Maximising that likelihood is minimising the divergence of [KL], whose solver,
// options and loss it shares.
type PLSA KL

// Reduce implements [dsm.Reducer].
func (p PLSA) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	return asModel(p.Fit(ctx, a))
}

// Fit finds the topics of the rows of a. A negative cell is a [*dsm.CellError].
func (p PLSA) Fit(ctx context.Context, a mat.Matrix) (*PLSAModel, error) {
	in, err := readCells(ctx, a)
	if err != nil {
		return nil, named(err)
	}
	defer in.release()
	m, err := KL(p).fit(ctx, in, mixture)
	if err != nil {
		return nil, err
	}
	shares, _ := in.marginals()
	total := floats.Sum(shares)
	floats.Scale(1/total, shares)
	// The likelihood falls short of that of the cells' own frequencies by the divergence.
	perCount := in.weightedLog()/total - math.Log(total) - m.Loss()
	return &PLSAModel{factors: m, rowShares: shares, logLikelihood: max(-math.MaxFloat64, perCount*total/in.scale)}, nil
}

// A PLSAModel is a set of topics z, each a distribution over the columns w and one
// over the rows d. It is immutable and safe for concurrent use.
type PLSAModel struct {
	factors       *Model
	rowShares     []float64 // P(d); nil once trimmed
	logLikelihood float64
}

var (
	_ dsm.Trimmer  = (*PLSAModel)(nil)
	_ dsm.Recorder = (*PLSAModel)(nil)
)

// Rank returns the number of topics.
func (m *PLSAModel) Rank() int { return m.factors.Rank() }

// Vectors implements [dsm.Model]. It returns P(z|d), which is zero for an empty row.
func (m *PLSAModel) Vectors() dsm.Vectors { return m.factors.Vectors() }

// Project implements [dsm.Model]: it folds new rows in, finding their P(z|d) with the topics fixed.
func (m *PLSAModel) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	return m.factors.Project(ctx, rows)
}

// Components returns P(w|z): a row for each topic, with the column labels of the input.
func (m *PLSAModel) Components() dsm.Vectors { return m.factors.Components() }

// Weights returns P(z), in the order that [Model.Weights] describes.
func (m *PLSAModel) Weights() []float64 { return m.factors.Weights() }

// Documents returns P(d|z): a row for each topic, whose columns are labelled as the rows of the input.
func (m *PLSAModel) Documents() (*dsm.Space, error) {
	if m.factors.vectors == nil {
		return nil, errors.New("nmf: a trimmed model has no documents")
	}
	given := linalg.NewDense[float32](m.Rank(), len(m.rowShares))
	for d, share := range m.rowShares {
		for z, v := range m.factors.vectors.Row(d) {
			if prior := m.factors.weights[z]; prior > 0 {
				given.Row(z)[d] = float32(float64(v) * share / prior)
			}
		}
	}
	return toSpace(given, nil, m.factors.vectors.RowLabels())
}

// LogLikelihood returns Σ a·ln P(d, w) over the cells of the input.
func (m *PLSAModel) LogLikelihood() float64 { return m.logLikelihood }

// Loss is as [Model.Loss].
func (m *PLSAModel) Loss() float64 { return m.factors.Loss() }

// Losses is as [Model.Losses].
func (m *PLSAModel) Losses() []float64 { return m.factors.Losses() }

// Converged is as [Model.Converged].
func (m *PLSAModel) Converged() bool { return m.factors.Converged() }

// Trim implements [dsm.Trimmer].
func (m *PLSAModel) Trim() dsm.Model {
	return &PLSAModel{factors: m.factors.trim(), logLikelihood: m.logLikelihood}
}
