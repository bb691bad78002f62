package svd

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
)

// operatorInput is a matrix that is known by its products.
type operatorInput struct{ a dsm.Operator }

func (in operatorInput) value() shaped { return in.a }

func (in operatorInput) prepare(ctx context.Context, src *source, rank int) error {
	if a, ok := builtIn(in.a); ok {
		return matrixInput{a}.prepare(ctx, src, rank)
	}
	src.flipped = src.rows.size < src.cols.size
	double := newForeign(src, 1, func(ctx context.Context, dst, x dense, transpose bool) error {
		return in.a.Multiply(ctx, asGonum(dst), asGonum(x), transpose)
	})
	unit, err := probe(ctx, double)
	if err != nil {
		return fmt.Errorf("svd: %w", err)
	}
	single, _ := src.rescale(0, unit)
	src.double, double.factor, src.norm = double, src.scale, -1
	if a, ok := in.a.(dsm.SquaredNormer); ok {
		if square := a.SquaredNorm(); 0 < square && square <= math.MaxFloat64 {
			src.norm = math.Sqrt(square) * src.scale
		}
	}
	if a, ok := in.a.(dsm.Operator32); ok && 0x1p-60 < unit && unit < 0x1p60 {
		src.single = func(context.Context) (linalg.Operator[float32], error) {
			return newForeign(src, single, func(ctx context.Context, dst, x linalg.Dense[float32], transpose bool) error {
				return a.Multiply32(ctx, asBLAS(dst), asBLAS(x), transpose)
			}), nil
		}
	}
	return nil
}

// builtIn recognises the operators that have a faster path as matrices.
func builtIn(op dsm.Operator) (mat.Matrix, bool) {
	switch a := op.(type) {
	case *dsm.Matrix:
		return a, true
	case *dsm.Space:
		return a, true
	}
	return nil, false
}

func asGonum(m dense) *mat.Dense {
	var wrapped mat.Dense
	wrapped.SetRawMatrix(blas64.General(m))
	return &wrapped
}

func asBLAS(m linalg.Dense[float32]) blas32.General {
	return blas32.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: m.Data}
}

// probe multiplies by a random block. It returns the power of two that brings
// the operator to about unit scale, and checks that its two products belong to
// one matrix: otherwise the iteration would run for long and find nothing.
func probe(ctx context.Context, op *foreign[float64]) (unit float64, err error) {
	x, image, back := linalg.NewBlock[float64](op.cols), linalg.NewBlock[float64](op.rows), linalg.NewBlock[float64](op.cols)
	linalg.NewOrthogonalizer[float64](0).Randomize(x)
	if err := op.Apply(ctx, linalg.Products[float64]{X: x, Mid: image}); err != nil {
		return 0, err
	}
	length, unit, err := linalg.Norm(ctx, image)
	if err != nil {
		return 0, fmt.Errorf("the operator failed: %w", err)
	}
	linalg.Scale(image, image, unit)
	if err := op.Apply(ctx, linalg.Products[float64]{Mid: image, Y: back}); err != nil {
		return 0, err
	}
	linalg.Scale(back, back, unit)
	if square := length * length; !(math.Abs(floats.Dot(x.Data, back.Data)-square) <= 1e-3*square) {
		return 0, errors.New("the operator is inconsistent: x·Aᵀ(A·x) differs from ‖A·x‖², so its transposed product is not that of the same matrix")
	}
	return unit, nil
}

// foreign makes a user's operator tall and scales it.
type foreign[T linalg.Float] struct {
	rows, cols int
	flipped    bool
	factor     float64
	multiply   func(ctx context.Context, dst, x linalg.Dense[T], transpose bool) error
	mid        linalg.Buffer[T]
}

func newForeign[T linalg.Float](src *source, factor float64, multiply func(context.Context, linalg.Dense[T], linalg.Dense[T], bool) error) *foreign[T] {
	rows, cols := src.rows.size, src.cols.size
	return &foreign[T]{rows: max(rows, cols), cols: min(rows, cols), flipped: src.flipped, factor: factor, multiply: multiply}
}

func (f *foreign[T]) Dims() (rows, cols int) { return f.rows, f.cols }

func (f *foreign[T]) Apply(ctx context.Context, job linalg.Products[T]) error {
	if job.Mid.Cols == 0 {
		job.Mid = f.mid.Dense(f.rows, job.X.Cols)
	}
	if job.X.Cols > 0 {
		if err := f.product(ctx, job.Mid, job.X, f.flipped); err != nil {
			return err
		}
	}
	if job.Y.Cols > 0 {
		return f.product(ctx, job.Y, job.Mid, !f.flipped)
	}
	return nil
}

func (f *foreign[T]) product(ctx context.Context, dst, x linalg.Dense[T], transpose bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := f.multiply(ctx, dst, x, transpose); err != nil {
		return err
	}
	if f.factor != 1 {
		linalg.Scale(dst, dst, f.factor)
	}
	return nil
}
