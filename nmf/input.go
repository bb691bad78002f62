package nmf

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
	"github.com/semspace/semspace/svd"
)

// An input is a matrix in float32, scaled to a norm of about 1.
type input struct {
	rows, cols           int
	rowLabels, colLabels *dsm.Vocab
	scale                float64 // op and cells are this multiple of the user's matrix
	square               float64 // their squared norm

	op        linalg.Operator[float32]
	decompose func(context.Context, svd.Randomized) (v mat.Matrix, err error)
	copied    []float32 // behind op, if it is ours

	// Only an input from readCells has these.
	cells    csr.Matrix[float32]
	original csr.Matrix[float64]
}

func (in *input) release() { mem.Release(in.copied) }

type labelled interface {
	RowLabels() *dsm.Vocab
	ColLabels() *dsm.Vocab
}

// readMatrix keeps a dense matrix dense, for its products are several times faster.
func readMatrix(ctx context.Context, a mat.Matrix) (*input, error) {
	switch raw := a.(type) {
	case *dsm.Space:
		if raw != nil {
			rows, cols := raw.Dims()
			return readDense(ctx, a, linalg.Wrap(rows, cols, raw.Raw()))
		}
	case *mat.Dense:
		if raw != nil {
			return readDense(ctx, a, linalg.Dense[float64](raw.RawMatrix()))
		}
	}
	return readCells(ctx, a)
}

func readDense[T linalg.Float](ctx context.Context, a mat.Matrix, values linalg.Dense[T]) (*input, error) {
	usable := values.Rows > 0 && values.Cols > 0
	for i := 0; usable && i < values.Rows; i++ {
		usable = !slices.ContainsFunc(values.Row(i), func(v T) bool { return !(0 <= v && float64(v) <= math.MaxFloat64) })
	}
	if !usable {
		return readCells(ctx, a) // which names the cause
	}
	in, err := measure(ctx, a, values)
	if err != nil {
		return nil, err
	}
	scaled := linalg.NewDense[float32](in.rows, in.cols)
	in.op, in.copied = linalg.NewScaled[float32](scaled, 1), scaled.Data
	return in, linalg.EachRowRange(ctx, values, func(lo, hi int) {
		linalg.Scale(scaled.RowRange(lo, hi), values.RowRange(lo, hi), in.scale)
	})
}

func readCells(ctx context.Context, a mat.Matrix) (*input, error) {
	m, err := dsm.AsMatrix(ctx, a)
	if err != nil {
		return nil, err
	}
	cells := cellsOf(m)
	err = parallel.Spans(ctx, csr.Split(cells.Offsets, 8*csr.Grain), func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			columns, values := cells.Row(i)
			if c := slices.IndexFunc(values, func(v float64) bool { return v < 0 }); c >= 0 {
				return dsm.NewCellError(m, i, int(columns[c]), values[c], "values must not be negative")
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	in, err := measure(ctx, m, linalg.Wrap(1, len(cells.Values), cells.Values))
	if err != nil {
		return nil, err
	}
	in.copied, err = linalg.ScaledCopy[float32](ctx, cells.Values, in.scale)
	in.cells = csr.Matrix[float32]{Rows: in.rows, Cols: in.cols, Offsets: cells.Offsets, Columns: cells.Columns, Values: in.copied}
	in.op, in.original = linalg.NewSparse(in.cells), cells
	return in, err
}

func cellsOf(m *dsm.Matrix) (cells csr.Matrix[float64]) {
	cells.Rows, cells.Cols = m.Dims()
	cells.Offsets, cells.Columns, cells.Values = m.Raw()
	return cells
}

// measure returns the input of a, which has the given values, as yet without an operator.
func measure[T linalg.Float](ctx context.Context, a mat.Matrix, values linalg.Dense[T]) (*input, error) {
	norm, scale, err := linalg.Norm(ctx, values)
	in := &input{scale: scale, square: norm * norm}
	in.rows, in.cols = a.Dims()
	if l, ok := a.(labelled); ok {
		in.rowLabels, in.colLabels = l.RowLabels(), l.ColLabels()
	}
	in.decompose = func(ctx context.Context, r svd.Randomized) (mat.Matrix, error) {
		if in.rows <= in.cols {
			return rightVectors(r.Fit(ctx, a))
		}
		// The model of a wide sparse matrix leaves out the vectors of its long side.
		m, err := r.Fit(ctx, a.T())
		if err != nil {
			return nil, err
		}
		return m.U(), nil
	}
	return in, err
}

func rightVectors(m *svd.Model, err error) (mat.Matrix, error) {
	if err != nil {
		return nil, err
	}
	return m.V(), nil
}

// columnSums returns the sums of the scaled columns, as one column.
func (in *input) columnSums(ctx context.Context) (dense, error) {
	ones, sums := linalg.Wrap(in.rows, 1, slices.Repeat([]float32{1}, in.rows)), linalg.NewDense[float32](in.cols, 1)
	if err := in.op.Apply(ctx, linalg.Products[float32]{Mid: ones, Y: sums}); err != nil {
		return sums, err
	}
	if slices.ContainsFunc(sums.Data, func(sum float32) bool { return !(sum >= 0) }) {
		return sums, errors.New("the sum of a column is negative or NaN")
	}
	return sums, nil
}
