package dsm

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"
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
	before, err := m.findMarginals(ctx)
	if err != nil {
		return nil, err
	}
	after := Marginals{Rows: before.Rows, Cols: make([]float64, cols), Total: before.Total}
	target := make([]int32, m.cells.Cols)
	for j, label := range m.colLabels.labels {
		target[j] = -1
		if to, ok := labels.Index(label); ok {
			target[j], after.Cols[to] = int32(to), before.Cols[j]
		}
	}
	matched, err := m.moveColumns(ctx, target, cols, labels)
	if err != nil {
		return nil, err
	}
	return matched.carrying(after), nil
}
