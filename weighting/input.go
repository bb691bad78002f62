package weighting

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
)

// A layout describes the training columns, and gives each a slot in the arrays
// of statistics. The slot is the column's number, unless the matrix has far
// more columns than cells. Then the columns in use get a slot each, and the
// others share one more, so that memory follows the data.
type layout struct {
	cols   int
	labels *dsm.Vocab
	dense  bool    // the training rows were a Space, and so is every result
	used   []int32 // the column of each slot but the shared one, or nil
}

func (l layout) slotCount() int {
	if l.used != nil {
		return len(l.used) + 1
	}
	return l.cols
}

func (l layout) slotsOf(columns []int32) []int32 {
	if l.used == nil {
		return columns
	}
	slots := make([]int32, len(columns))
	for k, j := range columns {
		slot, ok := slices.BinarySearch(l.used, j)
		if !ok {
			slot = len(l.used)
		}
		slots[k] = int32(slot)
	}
	return slots
}

func (l layout) everyColumn() []int32 {
	columns := make([]int32, l.cols)
	for j := range columns {
		columns[j] = int32(j)
	}
	return columns
}

// An input is rows that are laid out as the training rows were.
type input struct {
	layout
	rows   int
	space  *dsm.Space          // set if the layout is dense
	matrix *dsm.Matrix         // set otherwise
	cells  csr.Matrix[float64] // the cells of matrix, with slots for columns
	sums   *dsm.Marginals      // see marginals
}

func trainingInput(ctx context.Context, a mat.Matrix, counts bool) (*input, error) {
	if s, ok := a.(*dsm.Space); ok && s != nil && !counts {
		rows, cols := s.Dims()
		return &input{layout: layout{cols: cols, labels: s.ColLabels(), dense: true}, rows: rows, space: s}, nil
	}
	m, err := dsm.AsMatrix(ctx, a)
	if err != nil {
		return nil, err
	}
	_, cols := m.Dims()
	l := layout{cols: cols, labels: m.ColLabels()}
	// Labels and marginals have an entry for every column already.
	if cols/8 > m.NNZ()+csr.Grain && l.labels == nil && !m.HasMarginals() {
		_, columns, _ := m.Raw()
		l.used = append([]int32{}, columns...)
		slices.Sort(l.used)
		l.used = slices.Compact(l.used)
	}
	return l.sparseInput(m), nil
}

func (l layout) sparseInput(m *dsm.Matrix) *input {
	rows, _ := m.Dims()
	offsets, columns, values := m.Raw()
	cells := csr.Matrix[float64]{Rows: rows, Cols: l.slotCount(), Offsets: offsets, Columns: l.slotsOf(columns), Values: values}
	return &input{layout: l, rows: rows, matrix: m, cells: cells}
}

// narrowed returns the matrix with slots for columns, so that a subset of a very
// wide one needs no marginal for each column.
func (in *input) narrowed() (*dsm.Matrix, error) {
	c := in.cells
	m, err := dsm.NewMatrix(c.Rows, c.Cols, slices.Clone(c.Offsets), slices.Clone(c.Columns), slices.Clone(c.Values))
	if err != nil {
		return nil, err
	}
	if in.matrix.HasMarginals() {
		f := in.matrix.Marginals()
		byColumn := f.Cols
		f.Cols = make([]float64, c.Cols)
		for slot, j := range in.used {
			f.Cols[slot] = byColumn[j]
		}
		if m, err = m.WithMarginals(f); err != nil {
			return nil, err
		}
	}
	return m.WithLabels(in.matrix.RowLabels(), nil)
}

// match lays new rows out as the training rows were.
func (l layout) match(ctx context.Context, rows mat.Matrix, counts bool) (*input, error) {
	if s, ok := rows.(*dsm.Space); ok && s != nil && l.dense {
		if n, cols := s.Dims(); cols == l.cols && (l.labels == nil || s.ColLabels() == nil || l.labels.Equal(s.ColLabels())) {
			s, err := s.WithLabels(s.RowLabels(), l.labels)
			return &input{layout: l, rows: n, space: s}, err
		}
	}
	given, err := dsm.AsMatrix(ctx, rows)
	if err != nil {
		return nil, err
	}
	// A negative cell in an unseen column is dropped, but would spoil its row's marginal.
	if counts && given.ColLabels() != nil && !given.ColLabels().Equal(l.labels) {
		if err := checkCounts(given); err != nil {
			return nil, err
		}
	}
	m, err := dsm.MatchColumns(ctx, given, l.cols, l.labels)
	if err != nil {
		return nil, err
	}
	if !l.dense {
		return l.sparseInput(m), nil
	}
	n, _ := m.Dims()
	s, err := dsm.AsSpace(ctx, m)
	return &input{layout: l, rows: n, space: s}, err
}

// marginals returns the marginals of training rows, with slots for columns.
func (in *input) marginals(ctx context.Context) (dsm.Marginals, error) {
	if in.sums != nil {
		return *in.sums, nil
	}
	var f dsm.Marginals
	if in.matrix.HasMarginals() {
		f = in.matrix.Marginals()
	} else {
		var err error
		if f.Rows, f.Cols, err = in.cells.Sums(ctx); err != nil {
			return f, err
		}
		f.Total = floats.SumCompensated(f.Rows)
	}
	for _, side := range [][]float64{f.Rows, f.Cols, {f.Total}} {
		for _, v := range side {
			if err := checkMarginal(v); err != nil {
				return f, err
			}
		}
	}
	in.sums = &f
	return f, nil
}

func checkMarginal(v float64) error {
	switch {
	case v < 0:
		return fmt.Errorf("weighting: a marginal frequency is %v: counts cannot be negative", v)
	case !(v <= math.MaxFloat64):
		return errors.New("weighting: the counts add up to more than float64 can hold; rescale them")
	}
	return nil
}

// rowMarginals returns a function that gives the marginal of a row of counts.
// It does not visit the columns, so projecting costs only what the rows hold.
func (in *input) rowMarginals() func(i int) (float64, error) {
	var known []float64
	if in.sums != nil {
		known = in.sums.Rows
	} else if in.matrix.HasMarginals() {
		known = in.matrix.Marginals().Rows
	}
	return func(i int) (float64, error) {
		if known != nil {
			return known[i], checkMarginal(known[i])
		}
		_, counts := in.cells.Row(i)
		sum := 0.0
		for _, v := range counts {
			sum += v
		}
		return sum, checkMarginal(sum)
	}
}

// checkCounts finds the first negative cell.
func checkCounts(m *dsm.Matrix) error {
	rows, _ := m.Dims()
	for i := range rows {
		if err := checkCountsOfRow(m, i); err != nil {
			return err
		}
	}
	return nil
}

func checkCountsOfRow(m *dsm.Matrix, i int) error {
	columns, values := m.Row(i)
	for k, v := range values {
		if v < 0 {
			return dsm.NewCellError(m, i, int(columns[k]), v, "this weighting needs counts, which cannot be negative")
		}
	}
	return nil
}
