package dsm

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

// T returns the transpose as a view, in constant time. The view keeps the
// labels, and every function of this module treats it as sparse.
func (m *Matrix) T() mat.Matrix { return transposedMatrix{transposed{m}, m} }

// T returns the transpose as a view that keeps the labels.
func (s *Space) T() mat.Matrix { return transposed{s} }

// Transpose returns a transposed copy of m, with its labels and marginals.
func (m *Matrix) Transpose(ctx context.Context) (*Matrix, error) {
	cells, err := m.cells.Transpose(ctx)
	if err != nil {
		return nil, err
	}
	t := newMatrix(cells, labelling{m.colLabels, m.rowLabels})
	if f := m.marginals; f != nil {
		t.marginals = &Marginals{Rows: f.Cols, Cols: f.Rows, Total: f.Total}
	}
	return t, nil
}

// transposed is gonum's implicit transpose with labels.
type transposed struct{ of Vectors }

func (t transposed) Dims() (rows, cols int) {
	cols, rows = t.of.Dims()
	return rows, cols
}

func (t transposed) At(i, j int) float64     { return t.of.At(j, i) }
func (t transposed) T() mat.Matrix           { return t.of }
func (t transposed) Untranspose() mat.Matrix { return t.of }
func (t transposed) RowLabels() *Vocab       { return t.of.ColLabels() }
func (t transposed) ColLabels() *Vocab       { return t.of.RowLabels() }

// transposedMatrix adds the sparse visitors.
type transposedMatrix struct {
	transposed
	m *Matrix
}

func (t transposedMatrix) DoNonZero(fn func(i, j int, v float64)) { t.m.DoNonZero(swapped(fn)) }

func (t transposedMatrix) DoRowNonZero(i int, fn func(i, j int, v float64)) {
	t.m.DoColNonZero(i, swapped(fn))
}

func (t transposedMatrix) DoColNonZero(j int, fn func(i, j int, v float64)) {
	t.m.DoRowNonZero(j, swapped(fn))
}

func swapped(fn func(i, j int, v float64)) func(i, j int, v float64) {
	return func(i, j int, v float64) { fn(j, i, v) }
}
