package svd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// A Model is a truncated singular value decomposition A ≈ U·Σ·Vᵀ. In each column
// of U the entry of largest magnitude, the first on ties, is positive. A model
// is immutable and safe for concurrent use. The zero model has rank 0 and no vectors.
type Model struct {
	factors
	view    view
	trimmed bool

	mu    sync.Mutex
	space *dsm.Space // made on first use
}

var (
	_ dsm.Trimmer  = (*Model)(nil)
	_ dsm.Recorder = (*Model)(nil)
)

// A view says how vectors follow from the factors: U·Σ^Power, in dimensions Skip to Rank.
type view struct {
	Rank   int     `json:"rank"`
	Skip   int     `json:"skip"`
	Power  float64 `json:"power"`
	Whiten bool    `json:"whiten,omitempty"` // times √(rows − 1)
}

func (v view) check(triplets int) error {
	switch {
	case v.Rank < 1 || v.Rank > triplets:
		return fmt.Errorf("svd: rank %d is out of range: the model allows 1 to %d", v.Rank, triplets)
	case v.Skip < 0 || v.Skip >= v.Rank:
		return fmt.Errorf("svd: cannot skip %d of %d dimensions", v.Skip, v.Rank)
	case !(math.Abs(v.Power) <= math.MaxFloat64):
		return fmt.Errorf("svd: the power is %v, but must be finite", v.Power)
	}
	return nil
}

func (m *Model) checkFitted() error {
	if m.view.Rank == 0 {
		return errors.New("svd: the model is empty; a Fit method makes one")
	}
	return nil
}

// Rank returns the number of singular triplets.
func (m *Model) Rank() int { return m.view.Rank }

// Values returns the singular values, largest first.
func (m *Model) Values() []float64 { return slices.Clone(m.values[:m.view.Rank]) }

// Sigma returns the singular values as a diagonal matrix.
func (m *Model) Sigma() *mat.DiagDense {
	if m.view.Rank == 0 {
		return new(mat.DiagDense)
	}
	return mat.NewDiagDense(m.view.Rank, m.Values())
}

// Explained returns each dimension's share of the sum of the squared cells of A.
// It is nil after fitting an operator that is no [dsm.SquaredNormer].
func (m *Model) Explained() []float64 {
	return slices.Clone(m.shares[:min(len(m.shares), m.view.Rank)])
}

// Residuals returns, for each triplet, the larger of ‖A·v − σ·u‖ and ‖Aᵀ·u − σ·v‖.
// A true singular value lies within that distance of σ, and usually far closer.
// After [Model.Update], A is the earlier model's approximation plus the new cells.
func (m *Model) Residuals() []float64 { return slices.Clone(m.residuals[:m.view.Rank]) }

// U returns the left singular vectors, as columns. They share the model's
// memory; use [mat.DenseCopyOf] for a matrix to change. It is nil for a trimmed model.
func (m *Model) U() mat.Matrix {
	if m.trimmed {
		return nil
	}
	return asGonum(m.rows.expand(m.u.ColRange(0, m.view.Rank)))
}

// V returns the right singular vectors, as [Model.U] does the left. For a wide
// sparse matrix they are larger than the matrix itself, and are formed only by this call.
func (m *Model) V() mat.Matrix {
	v, _ := m.rightVectors(context.Background(), nil, 0, m.view.Rank) // only cancellation can fail
	return asGonum(m.cols.expand(v))
}

// WithRank returns the model of the leading rank triplets, without refitting.
func (m *Model) WithRank(rank int) (*Model, error) {
	v := m.view
	v.Rank = rank
	return m.with(v)
}

// WithSkip returns a model whose vectors leave out the first n dimensions, which
// often reflect frequency more than meaning. U, Σ and V stay whole.
func (m *Model) WithSkip(n int) (*Model, error) {
	v := m.view
	v.Skip = n
	return m.with(v)
}

// WithPower returns a model whose vectors are U·Σᵖ. A power of 1 preserves the
// geometry of the rows, 0 weights all dimensions alike, and 0.5 often suits word
// similarity best. A dimension whose singular value is zero stays zero.
func (m *Model) WithPower(p float64) (*Model, error) {
	return m.with(view{Rank: m.view.Rank, Skip: m.view.Skip, Power: p})
}

func (m *Model) with(v view) (*Model, error) {
	if err := cmp.Or(m.checkFitted(), v.check(m.view.Rank)); err != nil {
		return nil, err
	}
	changed := &Model{factors: m.factors, view: v, trimmed: m.trimmed}
	if err := changed.checkScale(); err != nil && m.checkScale() == nil {
		return nil, err
	}
	return changed, nil
}

// Trim implements [dsm.Trimmer].
func (m *Model) Trim() dsm.Model { return m.trim() }

func (m *Model) trim() *Model {
	f := m.factors
	if f.rows.labels, f.placed = nil, (dense{}); f.transpose == nil {
		f.u, f.rows.used = dense{}, nil
	}
	return &Model{factors: f, view: m.view, trimmed: true}
}
