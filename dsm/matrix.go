package dsm

import (
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/internal/csr"
)

// A Matrix is an immutable sparse matrix in compressed sparse row form, with
// optional labels. Within a row the columns rise strictly, and every stored
// value is finite and not zero. Each side is at most 2³¹ − 1 long.
//
// Make one with a [Builder], [NewMatrix], [FromTriplets] or [AsMatrix].
type Matrix struct {
	cells csr.Matrix[float64]
	labelling
	marginals *Marginals // nil unless they differ from the sums of the cells

	sums *atomic.Pointer[Marginals] // the sums of the cells, once known; shared by copies
}

// newMatrix trusts the cells to be as a Matrix promises.
func newMatrix(cells csr.Matrix[float64], labels labelling) *Matrix {
	return &Matrix{cells: cells, labelling: labels, sums: new(atomic.Pointer[Marginals])}
}

var (
	_ Vectors            = (*Matrix)(nil)
	_ mat.NonZeroDoer    = (*Matrix)(nil)
	_ mat.RowNonZeroDoer = (*Matrix)(nil)
	_ mat.ColNonZeroDoer = (*Matrix)(nil)
)

// WithLabels returns a matrix that shares the cells of m and has the given
// labels. Either vocabulary may be nil.
func (m *Matrix) WithLabels(rows, cols *Vocab) (*Matrix, error) {
	labelled := *m
	labelled.labelling = labelling{rows, cols}
	if err := labelled.fits(m.Dims()); err != nil {
		return nil, err
	}
	return &labelled, nil
}

// Dims returns the numbers of rows and columns.
func (m *Matrix) Dims() (rows, cols int) { return m.cells.Rows, m.cells.Cols }

// NNZ returns the number of nonzero cells.
func (m *Matrix) NNZ() int { return len(m.cells.Values) }

// At returns the cell in row i and column j. It panics if either is out of range.
func (m *Matrix) At(i, j int) float64 {
	columns, values := m.Row(i)
	checkIndex(j, m.cells.Cols, mat.ErrColAccess)
	if k, ok := slices.BinarySearch(columns, int32(j)); ok {
		return values[k]
	}
	return 0
}

// Row returns the nonzero cells of row i. The slices are the matrix's own and
// must not be changed.
func (m *Matrix) Row(i int) (columns []int32, values []float64) {
	checkIndex(i, m.cells.Rows, mat.ErrRowAccess)
	return m.cells.Row(i)
}

// Raw returns the arrays of m: row i lies in columns and values from offsets[i]
// to offsets[i+1]. They are the matrix's own and must not be changed.
func (m *Matrix) Raw() (offsets []int, columns []int32, values []float64) {
	return m.cells.Offsets, m.cells.Columns, m.cells.Values
}

// DoNonZero calls fn for each nonzero cell, row by row.
func (m *Matrix) DoNonZero(fn func(i, j int, v float64)) {
	for i := range m.cells.Rows {
		m.DoRowNonZero(i, fn)
	}
}

// DoRowNonZero calls fn for each nonzero cell of row i.
func (m *Matrix) DoRowNonZero(i int, fn func(i, j int, v float64)) {
	columns, values := m.Row(i)
	for k, j := range columns {
		fn(i, int(j), values[k])
	}
}

// DoColNonZero calls fn for each nonzero cell of column j. It searches every
// row; to visit many columns, take the rows of [Matrix.Transpose].
func (m *Matrix) DoColNonZero(j int, fn func(i, j int, v float64)) {
	checkIndex(j, m.cells.Cols, mat.ErrColAccess)
	for i := range m.cells.Rows {
		if v := m.At(i, j); v != 0 {
			fn(i, j, v)
		}
	}
}

// checkIndex panics as gonum's matrices do.
func checkIndex(i, n int, access mat.Error) {
	if uint(i) >= uint(n) {
		panic(access)
	}
}
