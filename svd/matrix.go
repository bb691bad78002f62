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

func (in matrixInput) value() shaped { return in.a }

// cases are the forms that a matrix comes in. Each takes the matrix itself, or
// its transpose if transposed is true.
type cases struct {
	single func(a linalg.Dense[float32], transposed bool) error
	double func(a dense, transposed bool) error
	sparse func(a csr.Matrix[float64], transposed bool) error
}

// visit calls the case that needs no copy of the input, if there is one.
func (in matrixInput) visit(ctx context.Context, c cases) (err error) {
	a, transposed := in.a, false
	if t, ok := a.(mat.Untransposer); ok {
		a, transposed = t.Untranspose(), true
	}
	switch raw := a.(type) {
	case *dsm.Space:
		err = c.single(denseOf(raw), transposed)
	case mat.RawMatrixer:
		err = c.double(dense(raw.RawMatrix()), transposed)
	default:
		var m *dsm.Matrix
		if m, err = dsm.AsMatrix(ctx, a); err == nil {
			err = c.sparse(cellsOf(m), transposed)
		}
	}
	if _, bad := errors.AsType[*dsm.CellError](err); bad || errors.Is(err, linalg.ErrNotFinite) {
		if _, named := dsm.AsMatrix(ctx, in.a); named != nil { // names the cell as the user sees it
			err = named
		}
		return fmt.Errorf("svd: %w", err)
	}
	return err
}

func (in matrixInput) prepare(ctx context.Context, src *source, rank int) error {
	return in.visit(ctx, cases{
		single: func(a linalg.Dense[float32], transposed bool) error { return prepareDense(ctx, src, a, transposed) },
		double: func(a dense, transposed bool) error { return prepareDense(ctx, src, a, transposed) },
		sparse: func(a csr.Matrix[float64], transposed bool) (err error) {
			rows, cols := &src.rows, &src.cols
			if transposed {
				rows, cols = cols, rows
			}
			a, rows.used = linalg.DropEmptyRows(a, rank)
			if a, cols.used, err = linalg.DropEmptyCols(ctx, a, rank); err != nil {
				return err
			}
			return orientSparse(ctx, src, a, transposed, linalg.Wrap(1, len(a.Values), a.Values))
		},
	})
}

func denseOf(s *dsm.Space) linalg.Dense[float32] {
	rows, cols := s.Dims()
	return linalg.Wrap(rows, cols, s.Raw())
}

func cellsOf(m *dsm.Matrix) (cells csr.Matrix[float64]) {
	cells.Rows, cells.Cols = m.Dims()
	cells.Offsets, cells.Columns, cells.Values = m.Raw()
	return cells
}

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
		src.release()
		copied, err := rounded(ctx, a, single)
		src.scratch = copied.Data
		return linalg.NewScaled[float32](copied, 1), err
	}
	return nil
}

// orientSparse makes a the operator of src. The matrix to be decomposed, which
// may add a term to a, has the same Frobenius norm as parts.
func orientSparse(ctx context.Context, src *source, a csr.Matrix[float64], transposed bool, parts dense) error {
	mantissa, unit, err := linalg.Norm(ctx, parts)
	if err != nil {
		return err
	}
	if src.flipped = transposed; a.Rows < a.Cols {
		if a, err = a.Transpose(ctx); err != nil {
			return err
		}
		src.flipped = !transposed
	}
	single, double := src.rescale(mantissa, unit)
	values := a.Values
	if double != 1 {
		if a.Values, err = linalg.ScaledCopy[float64](ctx, values, double); err != nil {
			return err
		}
	}
	src.double, src.careful, src.cells = linalg.NewSparse(a), linalg.Compensated(a), &a
	src.single = func(ctx context.Context) (_ linalg.Operator[float32], err error) {
		if src.scratch == nil {
			src.scratch, err = linalg.ScaledCopy[float32](ctx, values, single)
		}
		return linalg.NewSparse(csr.Matrix[float32]{Rows: a.Rows, Cols: a.Cols, Offsets: a.Offsets, Columns: a.Columns, Values: src.scratch}), err
	}
	return nil
}
