package dsm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/semspace/semspace/internal/csr"
)

// Add returns the sum of matrices, such as the counts of several corpora. Rows
// and columns are matched by label, and come in order of first appearance. A
// side without labels is matched by position. Marginals are added too.
func Add(ctx context.Context, matrices ...*Matrix) (*Matrix, error) {
	return combine(ctx, matrices, matchLines, matchLines)
}

// StackRows returns the rows of the matrices, one below the other, with their
// columns matched as [Add] does. No row label may occur twice. Subsets of one
// matrix keep its column marginals and sample size; otherwise these are added.
func StackRows(ctx context.Context, matrices ...*Matrix) (*Matrix, error) {
	return combine(ctx, matrices, stackLines, matchLines)
}

// StackCols is [StackRows] for columns: it sets the matrices side by side.
func StackCols(ctx context.Context, matrices ...*Matrix) (*Matrix, error) {
	return combine(ctx, matrices, matchLines, stackLines)
}

// MergeRows renames each row, and adds up those that get the same name, with
// their marginals. Names come in order of first appearance. For example,
// [strings.ToLower] merges words that differ in case.
func (m *Matrix) MergeRows(ctx context.Context, rename func(label string) string) (*Matrix, error) {
	return combine(ctx, []*Matrix{m}, renameLines(rename), matchLines)
}

// MergeCols is [Matrix.MergeRows] for columns.
func (m *Matrix) MergeCols(ctx context.Context, rename func(label string) string) (*Matrix, error) {
	return combine(ctx, []*Matrix{m}, matchLines, renameLines(rename))
}

// combine places the rows and columns of each matrix in a common frame, and
// adds up the cells that meet there.
func combine(ctx context.Context, matrices []*Matrix, placeRows, placeCols placer) (*Matrix, error) {
	if len(matrices) == 0 {
		return nil, errors.New("dsm: there are no matrices to combine")
	}
	if i := slices.Index(matrices, nil); i >= 0 {
		return nil, fmt.Errorf("dsm: matrix %d is nil", i+1)
	}
	rows, err := placeRows(sidesOf(matrices, false))
	if err != nil {
		return nil, err
	}
	cols, err := placeCols(sidesOf(matrices, true))
	if err != nil {
		return nil, err
	}
	if err := checkShape(rows.len, cols.len); err != nil {
		return nil, err
	}
	moved := slices.Clone(matrices)
	for p, target := range cols.targets {
		if target != nil {
			if moved[p], err = matrices[p].moveColumns(ctx, target, cols.len, cols.labels); err != nil {
				return nil, err
			}
		}
	}
	sum, err := sumRows(ctx, moved, rows, cols)
	if err != nil || !slices.ContainsFunc(matrices, (*Matrix).HasMarginals) {
		return sum, err
	}
	f, err := combineMarginals(ctx, matrices, rows, cols)
	if err != nil {
		return nil, err
	}
	return sum.WithMarginals(f)
}

// sumRows adds up the rows that have one place. Their columns are in place already.
func sumRows(ctx context.Context, matrices []*Matrix, rows, cols frame) (*Matrix, error) {
	type source struct{ matrix, row int32 }
	starts, work := make([]int, rows.len+2), make([]int, rows.len+1)
	for p, m := range matrices {
		for i := range m.cells.Rows {
			starts[rows.place(p, i)+2]++
			work[rows.place(p, i)+1] += m.cells.Offsets[i+1] - m.cells.Offsets[i]
		}
	}
	csr.Accumulate(starts)
	csr.Accumulate(work)
	sources := make([]source, starts[rows.len+1])
	for p, m := range matrices {
		for i := range m.cells.Rows {
			next := &starts[rows.place(p, i)+1] // ends up as the start of the next row
			sources[*next] = source{int32(p), int32(i)}
			*next++
		}
	}
	labels, summers := labelling{rows.labels, cols.labels}, newSummers(ctx, cols.len)
	termsOf := func(worker, i int) *rowSummer {
		s := &summers[worker]
		s.terms = s.terms[:0]
		for _, from := range sources[starts[i]:starts[i+1]] {
			if c, v := matrices[from.matrix].cells.Row(int(from.row)); len(c) > 0 {
				s.terms = append(s.terms, csr.Term{Factor: 1, Columns: c, Values: v})
			}
		}
		return s
	}
	// Counting the cells first costs less than memory that is cleared and not used.
	bounds := csr.Split(work, csr.Grain)
	room, err := csr.Room(ctx, bounds, func(worker, i int) int {
		s := termsOf(worker, i)
		switch len(s.terms) {
		case 1:
			return len(s.terms[0].Columns)
		case 2:
			return csr.CountMerged(s.terms[0].Columns, s.terms[1].Columns)
		}
		return s.Count(s.terms)
	})
	if err != nil {
		return nil, err
	}
	cells, err := csr.Build(ctx, cols.len, bounds, room, func(worker, i int, columns []int32, values []float64) (n int, _ error) {
		s := termsOf(worker, i)
		switch len(s.terms) {
		case 1:
			copy(columns, s.terms[0].Columns)
			return copy(values, s.terms[0].Values), nil
		case 2:
			n = csr.Merge(s.terms[0], s.terms[1], columns, values)
		default:
			n = s.Sum(s.terms, columns, values)
		}
		return n, labels.checkFinite(i, columns[:n], values[:n])
	})
	if err != nil {
		return nil, err
	}
	return newMatrix(cells, labels), nil
}

// combineMarginals adds up the marginals that meet in the frames, unless they
// are those of one sample that was cut up and is now being stacked.
func combineMarginals(ctx context.Context, matrices []*Matrix, rows, cols frame) (Marginals, error) {
	var byRow, byCol [][]float64
	var total float64
	oneSample := rows.stacked || cols.stacked
	for _, m := range matrices {
		f, err := m.findMarginals(ctx)
		if err != nil {
			return f, err
		}
		byRow, byCol, total = append(byRow, f.Rows), append(byCol, f.Cols), total+f.Total
		oneSample = oneSample && m.HasMarginals() && f.Total == matrices[0].marginals.Total
	}
	rowSums, sharedRows := rows.collect(byRow)
	colSums, sharedCols := cols.collect(byCol)
	if oneSample && sharedRows != nil && sharedCols != nil {
		return Marginals{Rows: sharedRows, Cols: sharedCols, Total: matrices[0].marginals.Total}, nil
	}
	return Marginals{Rows: rowSums, Cols: colSums, Total: total}, nil
}
