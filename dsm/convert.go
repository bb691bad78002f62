package dsm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// AsMatrix returns a in sparse form, with its labels if it is [Vectors]. A
// *Matrix is returned as it is; anything else is copied.
//
// The sparse types of gonum and james-bowman/sparse, their transposes, and any
// other [mat.NonZeroDoer] cost time only for the cells they store. Cells stored
// twice are summed. NaN or an infinity is a [*CellError].
func AsMatrix(ctx context.Context, a mat.Matrix) (*Matrix, error) {
	rows, cols, err := shapeOf(a)
	if err != nil {
		return nil, err
	}
	switch a := a.(type) {
	case *Matrix:
		if a.cells.Offsets == nil { // the zero value
			return FromTriplets(0, 0, nil, nil, nil)
		}
		return a, nil
	case *Space:
		return fromRows(ctx, rows, cols, a.labelling, a.Row)
	case *mat.Dense:
		return fromRows(ctx, rows, cols, labelling{}, a.RawRowView)
	case *sparse.CSR:
		raw := a.RawMatrix()
		if len(raw.Indptr) == 0 && len(raw.Data) == 0 { // as NewCSR makes from nil slices
			return FromTriplets(rows, cols, nil, nil, nil)
		}
		columns := mem.Make[int32](len(raw.Ind))
		for k, j := range raw.Ind {
			if j < 0 || j >= cols {
				return nil, fmt.Errorf("dsm: column %d is outside a matrix of %d columns", j, cols)
			}
			columns[k] = int32(j)
		}
		return NewMatrix(rows, cols, slices.Clone(raw.Indptr), columns, slices.Clone(raw.Data))
	case *sparse.CSC:
		return fromTranspose(ctx, a.T())
	case mat.Untransposer:
		if _, dense := a.Untranspose().(*mat.Dense); dense || IsSparse(a.Untranspose()) {
			return fromTranspose(ctx, a.Untranspose())
		}
	case mat.NonZeroDoer:
		return fromVisitor(rows, cols, labelsOf(a.(mat.Matrix)), a.DoNonZero)
	case mat.Banded:
		return fromVisitor(rows, cols, labelsOf(a), func(visit func(i, j int, v float64)) {
			below, above := a.Bandwidth()
			for i := range rows {
				for j := max(0, i-below); j < min(cols, i+above+1); j++ {
					visit(i, j, a.At(i, j))
				}
			}
		})
	}
	return fromDense(ctx, a)
}

// IsSparse reports whether a can list its nonzero cells, so that [AsMatrix]
// need not visit the others.
func IsSparse(a mat.Matrix) bool {
	switch a := a.(type) {
	case mat.NonZeroDoer, mat.Banded:
		return true
	case mat.Untransposer:
		return IsSparse(a.Untranspose())
	}
	return false
}

func fromTranspose(ctx context.Context, at mat.Matrix) (*Matrix, error) {
	t, err := AsMatrix(ctx, at)
	if err != nil {
		return nil, untransposed(err)
	}
	return t.Transpose(ctx)
}

// untransposed restates an error about a cell of aᵀ as one about a.
func untransposed(err error) error {
	if cell, ok := errors.AsType[*CellError](err); ok {
		cell.Row, cell.Col = cell.Col, cell.Row
		cell.labels = labelling{cell.labels.colLabels, cell.labels.rowLabels}
	}
	return err
}

func fromVisitor(rows, cols int, labels labelling, each func(func(i, j int, v float64))) (*Matrix, error) {
	var cells triplets
	var err error
	each(func(i, j int, v float64) {
		if i < 0 || i >= rows || j < 0 || j >= cols {
			err = fmt.Errorf("dsm: row %d, column %d is outside a %d × %d matrix", i, j, rows, cols)
		}
		cells.add(int32(i), int32(j), v)
	})
	if err != nil {
		return nil, err
	}
	return cells.assemble(rows, cols, labels)
}

// fromRows converts dense rows that may be read concurrently.
func fromRows[T csr.Float](ctx context.Context, rows, cols int, labels labelling, row func(i int) []T) (*Matrix, error) {
	bounds := []int{0}
	for lo := 0; lo < rows; {
		lo = min(rows, lo+1+csr.Grain/(cols+1))
		bounds = append(bounds, lo)
	}
	room, err := csr.Room(ctx, bounds, func(_, i int) (n int) {
		for _, v := range row(i) {
			n += kernel.Nonzero(float64(v))
		}
		return n
	})
	if err != nil {
		return nil, err
	}
	cells, err := csr.Build(ctx, cols, bounds, room, func(_, i int, columns []int32, values []float64) (n int, _ error) {
		for j, v := range row(i) {
			if v != 0 {
				columns[n], values[n] = int32(j), float64(v)
				n++
			}
		}
		return n, labels.checkFinite(i, columns, values)
	})
	if err != nil {
		return nil, err
	}
	return newMatrix(cells, labels), nil
}

func fromDense(ctx context.Context, a mat.Matrix) (*Matrix, error) {
	rows, cols := a.Dims()
	cells := csr.Matrix[float64]{Rows: rows, Cols: cols, Offsets: make([]int, rows+1)}
	row := make([]float64, cols)
	for i := range rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for j, v := range mat.Row(row, i, a) {
			if v != 0 {
				cells.Columns, cells.Values = append(cells.Columns, int32(j)), append(cells.Values, v)
			}
		}
		cells.Offsets[i+1] = len(cells.Values)
	}
	return assemble(cells, labelsOf(a))
}

// AsSpace returns a in dense form, with its labels if it is [Vectors]. A *Space
// is returned as it is; anything else is copied and rounded to float32. It is
// an error if a cell is not finite, or if the scale of a lies outside the range
// of float32.
func AsSpace(ctx context.Context, a mat.Matrix) (*Space, error) {
	rows, cols, err := shapeOf(a)
	if err != nil {
		return nil, err
	}
	if s, ok := a.(*Space); ok {
		return s, nil
	}
	if float64(rows)*float64(cols) > maxDenseCells {
		return nil, fmt.Errorf("dsm: a dense %d × %d space would take %.0f GiB, past the limit of %d cells",
			rows, cols, float64(rows)*float64(cols)*4/(1<<30), int64(maxDenseCells))
	}
	s := &Space{rows: rows, cols: cols, data: mem.Make[float32](rows * cols), labelling: labelsOf(a)}
	var largest float64
	if IsSparse(a) {
		largest, err = s.fillSparse(ctx, a)
	} else {
		largest, err = s.fillDense(ctx, a)
	}
	if err != nil {
		return nil, err
	}
	const smallestNormal = 0x1p-126
	if largest > math.MaxFloat32 || 0 < largest && largest < smallestNormal {
		return nil, fmt.Errorf("dsm: vectors of scale %.3g are outside the range of float32; rescale the input", largest)
	}
	return s, nil
}

// maxDenseCells bounds the space that a sparse matrix may be expanded to: 64 GiB.
const maxDenseCells = 1 << 34

func (s *Space) fillSparse(ctx context.Context, a mat.Matrix) (largest float64, err error) {
	m, err := AsMatrix(ctx, a)
	if err != nil {
		return 0, err
	}
	m.DoNonZero(func(i, j int, v float64) {
		s.data[i*s.cols+j] = float32(v)
		largest = max(largest, math.Abs(v))
	})
	return largest, nil
}

func (s *Space) fillDense(ctx context.Context, a mat.Matrix) (largest float64, err error) {
	if _, ok := a.(mat.RawMatrixer); !ok {
		ctx = WithWorkers(ctx, 1) // a user's At need not be safe for concurrent use
	}
	peaks := make([]float64, parallel.Workers(ctx))
	err = parallel.Range(ctx, s.rows, csr.Grain/(s.cols+1), func(worker, lo, hi int) error {
		row, peak := make([]float64, s.cols), peaks[worker]
		for i := lo; i < hi; i++ {
			out := s.Row(i)
			for j, v := range mat.Row(row, i, a) {
				if size := math.Abs(v); !(size <= peak) {
					if peak = size; !finite(v) {
						return s.notFinite(i, j, v)
					}
				}
				out[j] = float32(v)
			}
		}
		peaks[worker] = peak
		return nil
	})
	return slices.Max(peaks), err
}

// ToCSR returns a copy of the cells of m as a james-bowman/sparse matrix.
func (m *Matrix) ToCSR() *sparse.CSR {
	columns := make([]int, m.NNZ())
	for k, j := range m.cells.Columns {
		columns[k] = int(j)
	}
	return sparse.NewCSR(m.cells.Rows, m.cells.Cols, slices.Clone(m.cells.Offsets), columns, slices.Clone(m.cells.Values))
}

// shapeOf returns the shape of a matrix that a user gave.
func shapeOf(a mat.Matrix) (rows, cols int, err error) {
	if v := reflect.ValueOf(a); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return 0, 0, errors.New("dsm: the matrix is nil")
	}
	rows, cols = a.Dims()
	if err := checkShape(rows, cols); err != nil {
		return 0, 0, err
	}
	return rows, cols, labelsOf(a).fits(rows, cols)
}

func labelsOf(a mat.Matrix) labelling {
	if v, ok := a.(Vectors); ok {
		return labelling{v.RowLabels(), v.ColLabels()}
	}
	return labelling{}
}
