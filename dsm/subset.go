package dsm

import (
	"context"
	"fmt"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// A Selector picks rows or columns: [ByLabel], [ByIndex] or [Where]. A nil
// Selector picks them all.
type Selector interface {
	pick(ctx context.Context, s side) ([]int, error)
}

// ByLabel picks the given labels, in the given order. One that is absent is an
// [*UnknownLabelError].
type ByLabel []string

// ByIndex picks the given positions, counted from 0, in the given order.
type ByIndex []int

// Where picks the rows or columns for which it returns true, in their order.
type Where func(Line) bool

// A Line describes a row or a column to a [Where].
type Line struct {
	Index    int     // its position, from 0
	Label    string  // its label, or else its position as text
	NNZ      int     // the number of its nonzero cells
	Marginal float64 // its marginal frequency; in a Space, its sum
}

// A side is the rows or the columns of some vectors.
type side struct {
	of   Vectors
	cols bool
}

// asRows returns a view whose rows are the lines of s.
func (s side) asRows() Vectors {
	if s.cols {
		return transposed{s.of}
	}
	return s.of
}

func (s side) labels() *Vocab { return s.asRows().RowLabels() }

func (s side) len() int {
	n, _ := s.asRows().Dims()
	return n
}

func (s side) name() string {
	if s.cols {
		return "column"
	}
	return "row"
}

// marginals returns the part of f that belongs to s.
func (s side) marginals(f Marginals) []float64 {
	if s.cols {
		return f.Cols
	}
	return f.Rows
}

// lines describes every line of s.
func (s side) lines(ctx context.Context) ([]Line, error) {
	m, err := AsMatrix(ctx, s.of)
	if err != nil {
		return nil, err
	}
	f, err := m.findMarginals(ctx)
	if err != nil {
		return nil, err
	}
	lines, labels := make([]Line, s.len()), s.labels()
	for i, marginal := range s.marginals(f) {
		lines[i] = Line{Index: i, Label: labels.Label(i), Marginal: marginal}
		if !s.cols {
			lines[i].NNZ = m.cells.Offsets[i+1] - m.cells.Offsets[i]
		}
	}
	if s.cols {
		for _, j := range m.cells.Columns {
			lines[j].NNZ++
		}
	}
	return lines, nil
}

func (labels ByLabel) pick(_ context.Context, s side) ([]int, error) {
	picked, rows := make([]int, len(labels)), s.asRows()
	for k, label := range labels {
		var err error
		if picked[k], err = FindRow(rows, label); err != nil {
			if s.labels() == nil {
				err = fmt.Errorf("%w: the %d %ss have no labels and go by their numbers, from 0", &UnknownLabelError{Label: label}, s.len(), s.name())
			}
			return nil, fmt.Errorf("dsm: no such %s: %w", s.name(), err)
		}
	}
	return picked, nil
}

func (positions ByIndex) pick(_ context.Context, s side) ([]int, error) {
	n := s.len()
	for _, i := range positions {
		if i < 0 || i >= n {
			return nil, fmt.Errorf("dsm: there is no %s %d among %d, counted from 0", s.name(), i, n)
		}
	}
	return append([]int{}, positions...), nil
}

func (keep Where) pick(ctx context.Context, s side) ([]int, error) {
	if keep == nil {
		return nil, nil
	}
	lines, err := s.lines(ctx)
	picked := []int{}
	for _, line := range lines {
		if keep(line) {
			picked = append(picked, line.Index)
		}
	}
	return picked, err
}

// A selection is the lines picked from one side.
type selection struct {
	positions []int // nil for all
	len       int
	labels    *Vocab
}

func (s selection) at(k int) int {
	if s.positions == nil {
		return k
	}
	return s.positions[k]
}

func (s selection) of(all []float64) []float64 {
	if s.positions == nil {
		return all
	}
	return gather(all, s.positions)
}

func gather[T any](all []T, positions []int) []T {
	picked := make([]T, len(positions))
	for k, i := range positions {
		picked[k] = all[i]
	}
	return picked
}

func (s side) selection(ctx context.Context, by Selector) (selection, error) {
	all := selection{len: s.len(), labels: s.labels()}
	if by == nil {
		return all, nil
	}
	positions, err := by.pick(ctx, s)
	if err != nil || positions == nil {
		return all, err
	}
	seen := make([]uint64, s.len()/64+1)
	for _, i := range positions {
		if seen[i/64]>>(i%64)&1 != 0 {
			return all, fmt.Errorf("dsm: %s %q is picked twice", s.name(), all.labels.Label(i))
		}
		seen[i/64] |= 1 << (i % 64)
	}
	picked := selection{positions: positions, len: len(positions)}
	if all.labels != nil {
		picked.labels, err = NewVocab(gather(all.labels.labels, positions))
	}
	return picked, err
}

func selections(ctx context.Context, v Vectors, rows, cols Selector) (r, c selection, err error) {
	if r, err = (side{of: v}).selection(ctx, rows); err == nil {
		c, err = side{of: v, cols: true}.selection(ctx, cols)
	}
	return r, c, err
}

// Subset returns the picked rows and columns of m. It keeps their marginals and
// the sample size, so that association scores are those of the whole matrix.
func (m *Matrix) Subset(ctx context.Context, rows, cols Selector) (*Matrix, error) {
	r, c, err := selections(ctx, m, rows, cols)
	if err != nil {
		return nil, err
	}
	f, err := m.findMarginals(ctx)
	if err != nil {
		return nil, err
	}
	var target []int32
	if c.positions != nil {
		target = make([]int32, m.cells.Cols)
		for j := range target {
			target[j] = -1
		}
		for to, j := range c.positions {
			target[j] = int32(to)
		}
	}
	part, err := m.rearrange(ctx, r, target, c.len, c.labels)
	if err != nil {
		return nil, err
	}
	return part.carrying(Marginals{Rows: r.of(f.Rows), Cols: c.of(f.Cols), Total: f.Total}), nil
}

// Subset returns the picked vectors of s, cut to the picked dimensions.
func (s *Space) Subset(ctx context.Context, rows, cols Selector) (*Space, error) {
	r, c, err := selections(ctx, s, rows, cols)
	if err != nil {
		return nil, err
	}
	part := &Space{rows: r.len, cols: c.len, data: mem.Make[float32](r.len * c.len), labelling: labelling{r.labels, c.labels}}
	err = parallel.Range(ctx, r.len, csr.Grain/(c.len+1), func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			from, to := s.Row(r.at(i)), part.Row(i)
			if c.positions == nil {
				copy(to, from)
			}
			for k, j := range c.positions {
				to[k] = from[j]
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return part, nil
}
