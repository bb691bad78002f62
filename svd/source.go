package svd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/mem"
)

type dense = linalg.Dense[float64]

// An input is a matrix or an operator as the user gave it.
type input interface {
	// value returns what the user gave, which may be nil.
	value() interface{ Dims() (rows, cols int) }
	// prepare fills in the source, leaving it at least rank rows and columns.
	prepare(ctx context.Context, src *source, rank int) error
}

// A source is an input in the form that solvers want: without its empty rows and
// columns, transposed if that makes it tall, and of moderate scale.
type source struct {
	rows, cols axis
	flipped    bool
	scale      float64 // double is this multiple of the input
	norm       float64 // the Frobenius norm of double, or -1 if that is unknown

	double  linalg.Operator[float64]
	single  func(context.Context) (linalg.Operator[float32], error)
	cells   *csr.Matrix[float64] // of double, if it is sparse
	scratch []float32            // behind single
}

// open checks the options that every solver has, and prepares the input.
func open(ctx context.Context, in input, rank, skip int, power *float64) (*source, view, error) {
	a := in.value()
	if v := reflect.ValueOf(a); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, view{}, errors.New("svd: the matrix is nil")
	}
	src := &source{scale: 1, norm: -1}
	src.rows.size, src.cols.size = a.Dims()
	if labelled, ok := a.(interface {
		RowLabels() *dsm.Vocab
		ColLabels() *dsm.Vocab
	}); ok {
		src.rows.labels, src.cols.labels = labelled.RowLabels(), labelled.ColLabels()
	}
	if err := errors.Join(src.rows.check("rows"), src.cols.check("columns")); err != nil {
		return nil, view{}, fmt.Errorf("svd: %w", err)
	}
	limit := min(src.rows.size, src.cols.size)
	if rank == 0 {
		rank = min(defaultRank, limit)
	}
	if rank < 0 || rank > limit {
		return nil, view{}, fmt.Errorf("svd: rank %d is out of range: a %d × %d matrix allows 1 to %d", rank, src.rows.size, src.cols.size, limit)
	}
	v := view{Rank: rank, Skip: skip, Power: 1}
	if power != nil {
		v.Power = *power
	}
	if err := v.check(rank); err != nil {
		return nil, v, err
	}
	if err := ctx.Err(); err != nil {
		return nil, v, err
	}
	return src, v, in.prepare(ctx, src, rank)
}

func (s *source) release() { mem.Release(s.scratch) }

// rescale records a norm as [linalg.Norm] gives it. It returns the factors that
// bring the input within the reach of float32 and of float64 arithmetic, where
// solvers form fourth powers; they are 1 wherever they can be, to save a copy.
func (s *source) rescale(mantissa, unit float64) (single, double float64) {
	single, s.scale = unit, unit
	if 0x1p-24 <= unit && unit <= 1 {
		single = 1
	}
	if 0x1p-100 <= unit && unit <= 0x1p100 {
		s.scale = 1
	}
	s.norm = mantissa * (s.scale / unit)
	return single, s.scale
}

// derivesV reports whether the matrix takes less room than V, which a model can
// then derive from it and U whenever it needs to.
func (s *source) derivesV(rank int) bool {
	const cell, element = 12, 8 // bytes
	return s.flipped && s.cells != nil && s.scale == 1 &&
		cell*len(s.cells.Values)+element*rank*s.cells.Cols < element*rank*s.cells.Rows
}

// model states a solver's result in terms of the input.
func (s *source) model(ctx context.Context, t linalg.Triplets, v view) (*Model, error) {
	f := &factors{rows: s.rows, cols: s.cols, u: t.U, v: t.V}
	if s.flipped {
		f.u, f.v = t.V, t.U
	}
	if f.v.Cols == 0 {
		var err error
		if f.transpose, err = dsm.NewMatrix(s.cells.Rows, s.cells.Cols, s.cells.Offsets, s.cells.Columns, s.cells.Values); err != nil {
			return nil, err
		}
	}
	for _, value := range t.Values {
		f.values = append(f.values, value/s.scale)
		if s.norm >= 0 {
			share := value / max(s.norm, math.SmallestNonzeroFloat64)
			f.shares = append(f.shares, min(1, share*share))
		}
	}
	if math.IsInf(f.values[0], 0) {
		return nil, errors.New("svd: the largest singular value is beyond the range of float64; rescale the input")
	}
	if err := f.fixSigns(ctx); err != nil {
		return nil, err
	}
	report(ctx, 1, 1)
	return newModel(f, v), nil
}
