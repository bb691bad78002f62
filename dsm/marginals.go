package dsm

import (
	"fmt"
	"math"
)

// Marginals are the frequencies that association scores compare a cell with.
type Marginals struct {
	Rows, Cols []float64 // the frequency of each row and of each column
	Total      float64   // the sample size
}

// Marginals returns the marginal frequencies of m. They are the sums of its
// cells, unless they were supplied with [Matrix.WithMarginals] or m is part of
// a larger matrix, whose marginals it keeps. The slices must not be changed.
func (m *Matrix) Marginals() Marginals {
	if m.marginals != nil {
		return *m.marginals
	}
	sums := Marginals{Rows: m.rowMarginals(), Cols: make([]float64, m.cells.Cols)}
	values := m.cells.Values[:len(m.cells.Columns)]
	for k, j := range m.cells.Columns {
		sums.Cols[j] += values[k]
	}
	for _, sum := range sums.Rows {
		sums.Total += sum
	}
	return sums
}

func (m *Matrix) rowMarginals() []float64 {
	if m.marginals != nil {
		return m.marginals.Rows
	}
	sums := make([]float64, m.cells.Rows)
	for i := range sums {
		_, values := m.cells.Row(i)
		sum := 0.0
		for _, v := range values {
			sum += v
		}
		sums[i] = sum
	}
	return sums
}

// WithMarginals returns a matrix that shares the cells and labels of m and has
// the given marginals, such as frequencies in the whole corpus. It keeps the
// slices, which must not be changed afterwards.
func (m *Matrix) WithMarginals(f Marginals) (*Matrix, error) {
	if len(f.Rows) != m.cells.Rows || len(f.Cols) != m.cells.Cols {
		return nil, fmt.Errorf("dsm: marginals for %d rows and %d columns do not fit a %d × %d matrix",
			len(f.Rows), len(f.Cols), m.cells.Rows, m.cells.Cols)
	}
	for _, side := range [][]float64{f.Rows, f.Cols, {f.Total}} {
		for _, v := range side {
			if !finite(v) {
				return nil, fmt.Errorf("dsm: a marginal frequency is %v", v)
			}
		}
	}
	with := *m
	with.marginals = &f
	return &with, nil
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
