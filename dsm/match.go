package dsm

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/internal/csr"
)

// MatchColumns lays new rows out as a model's training rows were: cols columns
// with the given labels, which may be nil. It is the first step of a
// [Model.Project].
//
// If both sides have column labels, columns are matched by label in any order.
// Unseen ones are dropped, but still count in the row marginals of the result.
// Otherwise columns are matched by position, and their number must be cols.
func MatchColumns(ctx context.Context, rows mat.Matrix, cols int, labels *Vocab) (*Matrix, error) {
	m, err := AsMatrix(ctx, rows)
	if err != nil {
		return nil, err
	}
	if labels == nil || m.colLabels == nil || labels.Equal(m.colLabels) {
		if m.cells.Cols != cols {
			return nil, fmt.Errorf("dsm: the rows have %d columns but the model has %d, and there are no labels to match them by", m.cells.Cols, cols)
		}
		return m.WithLabels(m.rowLabels, labels)
	}
	if err := (labelling{colLabels: labels}).fits(0, cols); err != nil {
		return nil, err
	}
	before := m.Marginals()
	after := Marginals{Rows: before.Rows, Cols: make([]float64, cols), Total: before.Total}
	target := make([]int32, m.cells.Cols)
	for j, label := range m.colLabels.labels {
		target[j] = -1
		if to, ok := labels.Index(label); ok {
			target[j], after.Cols[to] = int32(to), before.Cols[j]
		}
	}
	matched, err := m.moveColumns(target, cols, labels)
	if err != nil {
		return nil, err
	}
	matched.marginals = &after
	return matched, nil
}

// moveColumns sends each column j to column target[j] of a new matrix, or drops
// it if that is negative. Columns with one target are summed.
func (m *Matrix) moveColumns(target []int32, cols int, labels *Vocab) (*Matrix, error) {
	kept := 0
	for _, j := range m.cells.Columns {
		if target[j] >= 0 {
			kept++
		}
	}
	moved := csr.Matrix[float64]{
		Rows: m.cells.Rows, Cols: cols,
		Offsets: make([]int, m.cells.Rows+1), Columns: make([]int32, 0, kept), Values: make([]float64, 0, kept),
	}
	for i := range m.cells.Rows {
		columns, values := m.cells.Row(i)
		for k, j := range columns {
			if to := target[j]; to >= 0 {
				moved.Columns, moved.Values = append(moved.Columns, to), append(moved.Values, values[k])
			}
		}
		moved.Offsets[i+1] = len(moved.Values)
	}
	return assemble(moved, labelling{m.rowLabels, labels})
}
