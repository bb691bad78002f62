package dsm

import (
	"fmt"
	"math"
	"slices"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
)

// NewMatrix returns the rows × cols matrix whose row i lies in columns and
// values from offsets[i] to offsets[i+1]. Within a row, cells may come in any
// order; repeated ones are summed and zeros dropped. The matrix takes the
// slices over, so the caller must not use them again.
func NewMatrix(rows, cols int, offsets []int, columns []int32, values []float64) (*Matrix, error) {
	return assemble(csr.Matrix[float64]{Rows: rows, Cols: cols, Offsets: offsets, Columns: columns, Values: values}, labelling{})
}

// FromTriplets returns the rows × cols matrix that has v[k] in row i[k] and
// column j[k]. Cells may come in any order; repeated ones are summed. The
// slices are only read.
func FromTriplets(rows, cols int, i, j []int32, v []float64) (*Matrix, error) {
	return triplets{i, j, v}.assemble(rows, cols, labelling{})
}

// triplets are cells in any order.
type triplets struct {
	rows, cols []int32
	values     []float64
}

func (t *triplets) add(i, j int32, v float64) {
	t.rows, t.cols, t.values = append(t.rows, i), append(t.cols, j), append(t.values, v)
}

// assemble groups the cells by row, keeping their order within each.
func (t triplets) assemble(rows, cols int, labels labelling) (*Matrix, error) {
	if err := checkShape(rows, cols); err != nil {
		return nil, err
	}
	n := len(t.values)
	if len(t.rows) != n || len(t.cols) != n {
		return nil, fmt.Errorf("dsm: %d row numbers and %d column numbers for %d values", len(t.rows), len(t.cols), n)
	}
	// Counted two places on, each row's cursor ends up as the next row's offset.
	offsets := make([]int, rows+2)
	for _, i := range t.rows {
		if i < 0 || int(i) >= rows {
			return nil, fmt.Errorf("dsm: row %d is outside a matrix of %d rows", i, rows)
		}
		offsets[int(i)+2]++
	}
	for i := range rows {
		offsets[i+2] += offsets[i+1]
	}
	cursor, columns, values := offsets[1:], mem.Make[int32](n), mem.Make[float64](n)
	for k, i := range t.rows {
		columns[cursor[i]], values[cursor[i]] = t.cols[k], t.values[k]
		cursor[i]++
	}
	return assemble(csr.Matrix[float64]{Rows: rows, Cols: cols, Offsets: offsets[:rows+1], Columns: columns, Values: values}, labels)
}

func checkShape(rows, cols int) error {
	if min(rows, cols) < 0 || max(rows, cols) > math.MaxInt32 {
		return fmt.Errorf("dsm: shape %d × %d is out of range: each side must be from 0 to %d", rows, cols, math.MaxInt32)
	}
	return nil
}

// assemble checks the arrays and, in place, brings them to the form that a Matrix promises.
func assemble(c csr.Matrix[float64], labels labelling) (*Matrix, error) {
	if err := checkLayout(c); err != nil {
		return nil, err
	}
	if isAllTidy(c) {
		return newMatrix(c, labels), nil
	}
	var tidier rowTidier
	lo, kept := 0, 0
	for i := range c.Rows {
		hi := c.Offsets[i+1]
		columns, values := c.Columns[lo:hi], c.Values[lo:hi]
		if !isTidy(columns, values, c.Cols) {
			columns, values = tidier.tidy(columns, values)
			if err := checkRow(i, columns, values, c.Cols, labels); err != nil {
				return nil, err
			}
		}
		if kept != lo {
			copy(c.Columns[kept:], columns)
			copy(c.Values[kept:], values)
		}
		lo, kept = hi, kept+len(values)
		if kept != hi {
			c.Offsets[i+1] = kept
		}
	}
	merged := len(c.Values) - kept
	c.Columns, c.Values = c.Columns[:kept], c.Values[:kept]
	if merged > kept/4 {
		c.Columns, c.Values = slices.Clone(c.Columns), slices.Clone(c.Values)
	}
	return newMatrix(c, labels), nil
}

// checkLayout checks that the offsets cut the cells into the rows.
func checkLayout(c csr.Matrix[float64]) error {
	if err := checkShape(c.Rows, c.Cols); err != nil {
		return err
	}
	switch {
	case len(c.Offsets) != c.Rows+1:
		return fmt.Errorf("dsm: %d rows need %d offsets, not %d", c.Rows, c.Rows+1, len(c.Offsets))
	case len(c.Columns) != len(c.Values):
		return fmt.Errorf("dsm: %d column numbers for %d values", len(c.Columns), len(c.Values))
	case c.Offsets[0] != 0 || c.Offsets[c.Rows] != len(c.Values) || !slices.IsSorted(c.Offsets):
		return fmt.Errorf("dsm: row offsets must rise from 0 to the number of values, %d", len(c.Values))
	}
	return nil
}

// isAllTidy is the quick test for arrays that need no work, as most do not.
func isAllTidy(c csr.Matrix[float64]) bool {
	for i := range c.Rows {
		columns, _ := c.Row(i)
		previous := int32(-1)
		for _, j := range columns {
			if j <= previous {
				return false
			}
			previous = j
		}
		if int(previous) >= c.Cols {
			return false
		}
	}
	zeros, finite := kernel.Inspect(c.Values)
	return finite && !zeros
}

func isTidy(columns []int32, values []float64, cols int) bool {
	const infinity = 0x7ff << 53 // the bits of +Inf without the sign
	previous := int32(-1)
	values = values[:len(columns)]
	for k, j := range columns {
		if j <= previous || math.Float64bits(values[k])<<1-1 >= infinity-1 { // zero wraps round
			return false
		}
		previous = j
	}
	return int(previous) < cols
}

func checkRow(i int, columns []int32, values []float64, cols int, labels labelling) error {
	for k, j := range columns {
		if j < 0 || int(j) >= cols {
			return fmt.Errorf("dsm: column %d of row %d is outside a matrix of %d columns", j, i, cols)
		}
		if !finite(values[k]) {
			return labels.notFinite(i, int(j), values[k])
		}
	}
	return nil
}

// rowTidier sorts and merges the cells of rows, reusing its buffers.
type rowTidier struct {
	keys   []uint64
	values []float64
}

// tidy works in place. It sums repeated cells in their given order, so that the
// result does not depend on the sorting algorithm.
func (t *rowTidier) tidy(columns []int32, values []float64) ([]int32, []float64) {
	t.keys, t.values = t.keys[:0], append(t.values[:0], values...)
	for k, j := range columns {
		t.keys = append(t.keys, uint64(uint32(j))<<32|uint64(k))
	}
	slices.Sort(t.keys)
	n := 0
	for k := 0; k < len(t.keys); {
		j, sum := t.keys[k]>>32, 0.0
		for ; k < len(t.keys) && t.keys[k]>>32 == j; k++ {
			sum += t.values[uint32(t.keys[k])]
		}
		if sum != 0 {
			columns[n], values[n] = int32(j), sum
			n++
		}
	}
	return columns[:n], values[:n]
}
