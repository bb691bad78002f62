package nmf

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
	"github.com/semspace/semspace/internal/linalg"
)

// A method says how a model turns rows into vectors.
type method string

const (
	squares       method = "frobenius"
	maskedSquares method = "frobenius-missing"
	divergence    method = "kl"
	mixture       method = "plsa" // divergence, with vectors that sum to 1
)

// A Model is a factorization A ≈ W·H. A component has length 1 after [Frobenius]
// and sum 1 after [KL], or is zero if the fit has no use for it, and W carries
// the scale. A model is immutable and safe for concurrent use.
type Model struct {
	fit        outcome
	components *dsm.Space
	vectors    *dsm.Space // nil once trimmed
	l1, l2     []float64  // the penalties on each column of W
	weights    []float64
	losses     []float64
	basis      func() *basis
}

type outcome struct {
	Method    method  `json:"method"`
	Loss      float64 `json:"loss"`
	Tol       float64 `json:"tol"`
	Converged bool    `json:"converged"`
}

var (
	_ dsm.Trimmer  = (*Model)(nil)
	_ dsm.Recorder = (*Model)(nil)
)

func newModel(fit outcome, components *dsm.Space) *Model {
	rank, _ := components.Dims()
	return &Model{
		fit: fit, components: components, l1: make([]float64, rank), l2: make([]float64, rank),
		basis: sync.OnceValue(func() *basis { return newBasis(fit.Method, components) }),
	}
}

// arrange returns the model whose components are columns of h, in the given order, each over its size.
func arrange(ctx context.Context, as method, h dense, order []int, sizes []float64, labels *dsm.Vocab) (*Model, error) {
	components := linalg.NewDense[float32](len(order), h.Rows)
	err := linalg.EachRowRange(ctx, h, func(lo, hi int) {
		for to, k := range order {
			if sizes[k] > 0 {
				row, factor := components.Row(to), 1/sizes[k]
				for j := lo; j < hi; j++ {
					row[j] = float32(factor * float64(h.Data[j*h.Stride+k]))
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	space, err := toSpace(components, nil, labels)
	if err != nil {
		return nil, err
	}
	return newModel(outcome{Method: as}, space), nil
}

func heaviestFirst(weights []float64) []int {
	order := make([]int, len(weights))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	return order
}

func toSpace(m dense, rows, cols *dsm.Vocab) (*dsm.Space, error) {
	space, err := dsm.NewSpace(m.Rows, m.Cols, m.Data)
	if err != nil {
		return nil, err
	}
	return space.WithLabels(rows, cols)
}

func denseOf(s *dsm.Space) dense {
	rows, cols := s.Dims()
	return linalg.Wrap(rows, cols, s.Raw())
}

// Rank returns the number of components.
func (m *Model) Rank() int { return len(m.l1) }

// Vectors implements [dsm.Model]. It returns W as a [*dsm.Space], labelled as the rows of A.
func (m *Model) Vectors() dsm.Vectors {
	if m.vectors == nil {
		return nil
	}
	return m.vectors
}

// Components returns H as a [*dsm.Space], with the column labels of A.
func (m *Model) Components() dsm.Vectors { return m.components }

// Weights returns each component's share of the sum of W·H. Components come
// heaviest first, though two that nearly tie may have changed places.
func (m *Model) Weights() []float64 { return slices.Clone(m.weights) }

// Loss returns the loss of W·H, without penalties. It resolves a relative error
// down to about 1e-3, and a divergence down to about 1e-6.
func (m *Model) Loss() float64 { return m.fit.Loss }

// Losses returns the loss after each iteration of the start that was kept. It never rises.
func (m *Model) Losses() []float64 { return slices.Clone(m.losses) }

// Converged reports whether the fit reached its tolerance. It has, unless the Stop option ended it.
func (m *Model) Converged() bool { return m.fit.Converged }

// Trim implements [dsm.Trimmer].
func (m *Model) Trim() dsm.Model { return m.trim() }

func (m *Model) trim() *Model {
	trimmed := *m
	trimmed.vectors = nil
	return &trimmed
}

// Predict returns cell (i, j) of W·H. Like the At method of a matrix, it panics if there is none.
func (m *Model) Predict(i, j int) (estimate float64) {
	for k, w := range m.vectors.Row(i) {
		estimate += float64(w) * m.components.At(k, j)
	}
	return estimate
}

// RMSE returns the root mean square error of W·H over the nonzero cells of
// heldOut, which is how to choose a rank or a penalty. Rows and columns are matched
// by label where both sides have labels, and those that the model has not seen are left out.
func (m *Model) RMSE(ctx context.Context, heldOut mat.Matrix) (float64, error) {
	if m.vectors == nil {
		return 0, errors.New("nmf: a trimmed model has no rows to predict")
	}
	cells, err := m.match(ctx, heldOut)
	if err != nil {
		return 0, err
	}
	rows, _ := cells.Dims()
	known, labels := m.vectors.RowLabels(), cells.RowLabels()
	byLabel := known != nil && labels != nil
	if want, _ := m.vectors.Dims(); !byLabel && rows != want {
		return 0, fmt.Errorf("nmf: the held-out cells have %d rows but the model has %d, and there are no labels to match them by", rows, want)
	}
	norm, count := 0.0, 0
	for i := range rows {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		at, ok := i, true
		if byLabel {
			at, ok = known.Index(labels.Label(i))
		}
		if ok {
			cells.DoRowNonZero(i, func(_, j int, v float64) { norm, count = math.Hypot(norm, v-m.Predict(at, j)), count+1 })
		}
	}
	if count == 0 {
		return 0, errors.New("nmf: no held-out cell lies in a row and a column of the model")
	}
	return norm / math.Sqrt(float64(count)), nil
}
