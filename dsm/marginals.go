package dsm

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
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
	f, _ := m.findMarginals(WithWorkers(context.Background(), 1)) // only a context can fail it
	return f
}

// findMarginals sums the cells only once, so that a small subset costs little.
func (m *Matrix) findMarginals(ctx context.Context) (Marginals, error) {
	if m.marginals != nil {
		return *m.marginals, nil
	}
	if m.sums == nil { // the zero Matrix
		return Marginals{}, nil
	}
	if known := m.sums.Load(); known != nil {
		return *known, nil
	}
	rows, cols, err := m.cells.Sums(ctx)
	if err != nil {
		return Marginals{}, err
	}
	f := Marginals{Rows: rows, Cols: cols, Total: floats.SumCompensated(rows)}
	m.sums.Store(&f)
	return f, nil
}

// carrying returns a matrix that shares the cells and labels of m and has the marginals f.
func (m *Matrix) carrying(f Marginals) *Matrix {
	with := *m
	with.marginals = &f
	return &with
}

// HasMarginals reports whether m carries marginals apart from its cells:
// supplied ones, or those of a larger matrix that it is part of.
func (m *Matrix) HasMarginals() bool { return m.marginals != nil }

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
	return m.carrying(f), nil
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
