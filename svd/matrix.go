package svd

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
)

// matrixInput is a matrix whose cells are at hand.
type matrixInput struct{ a mat.Matrix }

func (in matrixInput) value() interface{ Dims() (rows, cols int) } { return in.a }

func (in matrixInput) prepare(ctx context.Context, src *source, rank int) (err error) {
	a, transposed := in.a, false
	if t, ok := a.(mat.Untransposer); ok {
		a, transposed = t.Untranspose(), true
	}
	switch raw := a.(type) {
	case *dsm.Space:
		rows, cols := raw.Dims()
		err = prepareDense(ctx, src, linalg.Wrap(rows, cols, raw.Raw()), transposed)
	case mat.RawMatrixer:
		err = prepareDense(ctx, src, dense(raw.RawMatrix()), transposed)
	default:
		var m *dsm.Matrix
		if m, err = dsm.AsMatrix(ctx, a); err == nil {
			err = prepareSparse(ctx, src, cellsOf(m), transposed, rank)
		}
	}
	if _, bad := errors.AsType[*dsm.CellError](err); bad || errors.Is(err, linalg.ErrNotFinite) {
		_, err = dsm.AsMatrix(ctx, in.a) // names the cell as the user sees it
		return fmt.Errorf("svd: %w", err)
	}
	return err
}

func cellsOf(m *dsm.Matrix) (cells csr.Matrix[float64]) {
	cells.Rows, cells.Cols = m.Dims()
	cells.Offsets, cells.Columns, cells.Values = m.Raw()
	return cells
}

// prepareDense takes the input, or its transpose if transposed is true.
func prepareDense[S linalg.Float](ctx context.Context, src *source, a linalg.Dense[S], transposed bool) error {
	mantissa, unit, err := linalg.Norm(ctx, a)
	if err != nil {
		return err
	}
	if src.flipped = transposed; a.Rows < a.Cols {
		a, src.flipped = a.T(), !transposed
	}
	single, double := src.rescale(mantissa, unit)
	src.double = linalg.NewScaled[float64](a, double)
	src.single = func(ctx context.Context) (linalg.Operator[float32], error) {
		if linalg.Epsilon[S]() == linalg.Epsilon[float32]() && single == 1 {
			return linalg.NewScaled[float32](a, 1), nil
		}
		rounded := linalg.NewDense[float32](a.Rows, a.Cols)
		src.scratch = rounded.Data
		return linalg.NewScaled[float32](rounded, 1), linalg.EachRowRange(ctx, a, func(lo, hi int) {
			linalg.Scale(rounded.RowRange(lo, hi), a.RowRange(lo, hi), single)
		})
	}
	return nil
}

// prepareSparse takes the input, or its transpose if transposed is true.
func prepareSparse(ctx context.Context, src *source, a csr.Matrix[float64], transposed bool, rank int) (err error) {
	rows, cols := &src.rows, &src.cols
	if transposed {
		rows, cols = cols, rows
	}
	a, rows.used = linalg.DropEmptyRows(a, rank)
	if a, cols.used, err = linalg.DropEmptyCols(ctx, a, rank); err != nil {
		return err
	}
	if src.flipped = transposed; a.Rows < a.Cols {
		if a, err = a.Transpose(ctx); err != nil {
			return err
		}
		src.flipped = !transposed
	}
	mantissa, unit, err := linalg.Norm(ctx, linalg.Wrap(1, len(a.Values), a.Values))
	if err != nil {
		return err
	}
	single, double := src.rescale(mantissa, unit)
	values := a.Values
	if double != 1 {
		if a.Values, err = linalg.ScaledCopy[float64](ctx, values, double); err != nil {
			return err
		}
	}
	src.double, src.cells = linalg.NewSparse(a), &a
	src.single = func(ctx context.Context) (_ linalg.Operator[float32], err error) {
		src.scratch, err = linalg.ScaledCopy[float32](ctx, values, single)
		return linalg.NewSparse(csr.Matrix[float32]{Rows: a.Rows, Cols: a.Cols, Offsets: a.Offsets, Columns: a.Columns, Values: src.scratch}), err
	}
	return nil
}
