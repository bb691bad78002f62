package dsm

import (
	"context"

	"github.com/semspace/semspace/internal/csr"
)

// Prune drops the rows and columns that fail their tests, and repeats until all
// that remain pass: dropping a column lowers the NNZ of its rows, and the other
// way round. Each pass judges both sides before it drops anything. A nil test
// keeps every line. Indices and marginals remain those of m, and the result keeps
// the marginals as [Matrix.Subset] does.
func (m *Matrix) Prune(ctx context.Context, rows, cols Where) (*Matrix, error) {
	byColumn, err := m.cells.Transpose(ctx)
	if err != nil {
		return nil, err
	}
	r, err := newPruner(ctx, side{of: m}, m.cells, rows)
	if err != nil {
		return nil, err
	}
	c, err := newPruner(ctx, side{of: m, cols: true}, byColumn, cols)
	if err != nil {
		return nil, err
	}
	for len(r.changed)+len(c.changed) > 0 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		failedRows, failedCols := r.judge(), c.judge()
		c.lose(r.cells, failedRows)
		r.lose(c.cells, failedCols)
	}
	return m.Subset(ctx, r.survivors(), c.survivors())
}

// A pruner tracks one side. Only lines that have lost a cell are judged again,
// so all the passes together visit each cell once.
type pruner struct {
	cells   csr.Matrix[float64] // with the lines as rows
	keep    Where
	lines   []Line
	state   []lineState
	changed []int
}

type lineState uint8

const (
	lineChanged lineState = iota
	linePassed
	lineDropped
)

func newPruner(ctx context.Context, s side, cells csr.Matrix[float64], keep Where) (*pruner, error) {
	lines, err := s.lines(ctx)
	p := &pruner{cells: cells, keep: keep, lines: lines, state: make([]lineState, len(lines))}
	for i := range lines {
		p.changed = append(p.changed, i)
	}
	return p, err
}

func (p *pruner) judge() (failed []int) {
	for _, i := range p.changed {
		p.state[i] = linePassed
		if p.keep != nil && !p.keep(p.lines[i]) {
			p.state[i], failed = lineDropped, append(failed, i)
		}
	}
	p.changed = p.changed[:0]
	return failed
}

// lose takes away the cells of the failed lines of the other side.
func (p *pruner) lose(other csr.Matrix[float64], failed []int) {
	for _, line := range failed {
		crossed, _ := other.Row(line)
		for _, i := range crossed {
			p.lines[i].NNZ--
			if p.state[i] == linePassed {
				p.state[i], p.changed = lineChanged, append(p.changed, int(i))
			}
		}
	}
}

func (p *pruner) survivors() (kept ByIndex) {
	for i, state := range p.state {
		if state != lineDropped {
			kept = append(kept, i)
		}
	}
	return kept
}
