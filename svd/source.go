package svd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/krylov"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/mem"
)

type dense = linalg.Dense[float64]

type shaped interface{ Dims() (rows, cols int) }

// An input is a matrix or an operator as the user gave it.
type input interface {
	// value returns what the user gave, which may be nil.
	value() shaped
	// prepare fills in the source, leaving it at least rank rows and columns.
	prepare(ctx context.Context, src *source, rank int) error
}

// A source is an input in the form that solvers want: without its empty rows and
// columns, transposed if that makes it tall, and of moderate scale.
type source struct {
	rows, cols axis
	centring   *centring
	flipped    bool
	scale      float64 // double is this multiple of the input
	ratio      float64 // single is this multiple of double
	norm       float64 // the Frobenius norm of double, or -1 if that is unknown
	cancelled  float64 // see [krylov.Problem]

	double  linalg.Operator[float64]
	careful linalg.Operator[float64] // see [krylov.Problem]
	single  func(context.Context) (linalg.Operator[float32], error)
	cells   *csr.Matrix[float64] // of double, if it is sparse
	scratch []float32            // behind single
}

// newSource takes the shape and the labels of the input.
func newSource(in input) (*source, error) {
	a := in.value()
	if v := reflect.ValueOf(a); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, errors.New("svd: the matrix is nil")
	}
	src := new(source)
	src.rows.size, src.cols.size = a.Dims()
	if labelled, ok := a.(interface {
		RowLabels() *dsm.Vocab
		ColLabels() *dsm.Vocab
	}); ok {
		src.rows.labels, src.cols.labels = labelled.RowLabels(), labelled.ColLabels()
	}
	if err := cmp.Or(src.rows.check("rows"), src.cols.check("columns")); err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}
	return src, nil
}

func (s *source) release() { mem.Release(s.scratch) }

// rescale records a norm as [linalg.Norm] gives it. It returns the factors that
// bring the input within the reach of float32 and of float64 arithmetic, where
// solvers form fourth powers; they are 1 wherever they can be, to save a copy.
func (s *source) rescale(mantissa, unit float64) (single, double float64) {
	single, double = unit, unit
	if 0x1p-24 <= unit && unit <= 1 {
		single = 1
	}
	if 0x1p-100 <= unit && unit <= 0x1p100 {
		double = 1
	}
	s.scale, s.ratio, s.norm = double, single/double, mantissa*(double/unit)
	return single, double
}

// addLowRank adds left·rightᵀ to the scaled input, whose stored rows and columns
// they follow. The factor that has the input's units must be scaled already.
func (s *source) addLowRank(left, right dense) {
	if s.flipped {
		left, right = right, left
	}
	s.double, s.cells = linalg.NewLowRank(s.double, left, right), nil
	if s.careful != nil {
		s.careful = linalg.NewLowRank(s.careful, left, right)
	}
	if plain := s.single; plain != nil {
		s.single = func(ctx context.Context) (linalg.Operator[float32], error) {
			a, err := plain(ctx)
			if err != nil {
				return nil, err
			}
			// Each factor alone must fit float32, whatever the scale of the other.
			_, unit, err := linalg.Norm(ctx, right)
			if err != nil {
				return nil, err
			}
			l, errLeft := rounded(ctx, left, s.ratio/unit)
			r, errRight := rounded(ctx, right, unit)
			return linalg.NewLowRank(a, l, r), cmp.Or(errLeft, errRight)
		}
	}
}

// rounded returns factor·a in float32.
func rounded[S linalg.Float](ctx context.Context, a linalg.Dense[S], factor float64) (linalg.Dense[float32], error) {
	dst := linalg.NewDense[float32](a.Rows, a.Cols)
	return dst, linalg.EachRowRange(ctx, a, func(lo, hi int) { linalg.Scale(dst.RowRange(lo, hi), a.RowRange(lo, hi), factor) })
}

// derivesV reports whether the matrix takes less room than V, which a model can
// then derive from it and U whenever it needs to.
func (s *source) derivesV(rank int) bool {
	const cell, element = 12, 8 // bytes
	return s.flipped && s.cells != nil && s.scale == 1 &&
		cell*len(s.cells.Values)+element*rank*s.cells.Cols < element*rank*s.cells.Rows
}

// guesses returns an earlier model's singular vectors on the short side of s.
func (s *source) guesses(ctx context.Context, m *Model) (dense, error) {
	if m == nil || m.view.Rank == 0 || s.flipped && m.trimmed {
		return dense{}, nil
	}
	if !s.flipped {
		return m.rightVectors(ctx, s.cols.within(m.cols), 0, m.view.Rank)
	}
	return pick(ctx, m.u.ColRange(0, m.view.Rank), s.rows.within(m.rows))
}

// place returns A·V·Σ⁻¹ for an input that was transposed for the solver.
func (s *source) place(ctx context.Context, t linalg.Triplets) (dense, error) {
	placed := linalg.NewDense[float64](t.V.Rows, t.V.Cols)
	job, power := linalg.Products[float64]{Mid: t.U, Y: placed}, -1.0
	if t.U.Cols == 0 {
		job.X, power = t.V, -2
	}
	if err := s.double.Apply(ctx, job); err != nil {
		return placed, err
	}
	return placed, linalg.ScaleColsParallel(ctx, placed, linalg.Powers(t.Values, power))
}

// factors states a solver's result in terms of the input.
func (s *source) factors(r krylov.Result) (*factors, error) {
	f := &factors{rows: s.rows, cols: s.cols, centring: s.centring, u: r.U, v: r.V}
	if s.flipped {
		f.u, f.v = r.V, r.U
	}
	if f.v.Cols == 0 {
		var err error
		if f.transpose, err = dsm.NewMatrix(s.cells.Rows, s.cells.Cols, s.cells.Offsets, s.cells.Columns, s.cells.Values); err != nil {
			return nil, err
		}
	}
	for i, value := range r.Values {
		f.values, f.residuals = append(f.values, value/s.scale), append(f.residuals, r.Residuals[i]/s.scale)
		if s.norm >= 0 {
			share := value / max(s.norm, math.SmallestNonzeroFloat64)
			f.shares = append(f.shares, min(1, share*share))
		}
	}
	if math.IsInf(f.values[0], 0) {
		return nil, errors.New("svd: the largest singular value is beyond the range of float64; rescale the input")
	}
	return f, nil
}
