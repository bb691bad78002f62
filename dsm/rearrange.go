package dsm

import (
	"context"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/parallel"
)

// moveColumns sends each column j to column target[j] of a new matrix, or drops
// it if that is negative. Columns with one target are summed.
func (m *Matrix) moveColumns(ctx context.Context, target []int32, cols int, labels *Vocab) (*Matrix, error) {
	return m.rearrange(ctx, selection{len: m.cells.Rows, labels: m.rowLabels}, target, cols, labels)
}

// rearrange is moveColumns for some of the rows. An empty target moves nothing.
func (m *Matrix) rearrange(ctx context.Context, rows selection, target []int32, cols int, colLabels *Vocab) (*Matrix, error) {
	labels := labelling{rows.labels, colLabels}
	room := make([]int, rows.len+1)
	for k := range rows.len {
		i := rows.at(k)
		room[k+1] = room[k] + m.cells.Offsets[i+1] - m.cells.Offsets[i]
	}
	bounds := csr.Split(room, csr.Grain)
	drops, ordered := describeMove(target)
	if drops {
		var err error
		room, err = csr.Room(ctx, bounds, func(_, k int) int {
			columns, _ := m.cells.Row(rows.at(k))
			return countMoved(columns, target)
		})
		if err != nil {
			return nil, err
		}
	}
	summers := newSummers(ctx, cols)
	cells, err := csr.Build(ctx, cols, bounds, room, func(worker, k int, columns []int32, values []float64) (int, error) {
		fromColumns, fromValues := m.cells.Row(rows.at(k))
		if len(target) == 0 {
			copy(columns, fromColumns)
			return copy(values, fromValues), nil
		}
		copyMoved(columns, values, fromColumns, fromValues, target)
		if ordered || isTidy(columns, values, cols) {
			return len(columns), nil
		}
		n := summers[worker].Sum([]csr.Term{{Factor: 1, Columns: columns, Values: values}}, columns, values)
		return n, labels.checkFinite(k, columns[:n], values[:n])
	})
	if err != nil {
		return nil, err
	}
	return newMatrix(cells, labels), nil
}

// describeMove reports whether some columns are dropped, and whether the others
// stay apart and in order.
func describeMove(target []int32) (drops, ordered bool) {
	ordered, last := true, int32(-1)
	for _, to := range target {
		if to < 0 {
			drops = true
		} else {
			ordered, last = ordered && to > last, to
		}
	}
	return drops, ordered
}

func countMoved(columns, target []int32) int {
	n := len(columns)
	for _, j := range columns {
		n += int(target[j] >> 31)
	}
	return n
}

// copyMoved fills the destination with the cells that have a target. It writes
// every cell and steps past only those, since a branch would be mispredicted.
func copyMoved(toColumns []int32, toValues []float64, columns []int32, values []float64, target []int32) {
	n := 0
	toValues, values = toValues[:len(toColumns)], values[:len(columns)]
	for k, j := range columns {
		if uint(n) >= uint(len(toColumns)) {
			return
		}
		to := target[j]
		toColumns[n], toValues[n] = to, values[k]
		n += 1 + int(to>>31)
	}
}

// A rowSummer is one worker's scratch space for adding rows.
type rowSummer struct {
	csr.Summer
	terms []csr.Term
	_     [64]byte // keeps the next worker's off this cache line
}

func newSummers(ctx context.Context, cols int) []rowSummer {
	summers := make([]rowSummer, parallel.Workers(ctx))
	for i := range summers {
		summers[i].Cols = cols
	}
	return summers
}

// checkFinite reports a cell of row i that is not finite.
func (l labelling) checkFinite(i int, columns []int32, values []float64) error {
	if csr.Finite(values) {
		return nil
	}
	return checkRow(i, columns, values, int(columns[len(columns)-1])+1, l)
}
