package dsm

import (
	"context"
	"math"
	"slices"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// MapRows returns a matrix with the labels of m and new values in its nonzero
// cells. For each row i, in parallel, fn sets out to the values that replace
// those of m.Row(i); out starts as zeros. Cells left at zero are dropped, and a
// value that is not finite is a [*CellError]. The marginals of the result are
// its own sums.
func (m *Matrix) MapRows(ctx context.Context, fn func(i int, out []float64) error) (*Matrix, error) {
	return m.mapRuns(ctx, func(lo, hi int, out []float64) error {
		for i := lo; i < hi; i++ {
			n := m.cells.Offsets[i+1] - m.cells.Offsets[i]
			if err := fn(i, out[:n:n]); err != nil {
				return err
			}
			out = out[n:]
		}
		return nil
	})
}

// MapCells is [Matrix.MapRows] for a function that has no use for the row, and is
// much faster where rows are short. The cells come in runs: out replaces the
// elements of the values of [Matrix.Raw] from first on.
func (m *Matrix) MapCells(ctx context.Context, fn func(first int, out []float64) error) (*Matrix, error) {
	return m.mapRuns(ctx, func(lo, _ int, out []float64) error { return fn(m.cells.Offsets[lo], out) })
}

func (m *Matrix) mapRuns(ctx context.Context, fn func(lo, hi int, out []float64) error) (*Matrix, error) {
	mapped, err := csr.Map(ctx, m.cells, fn, func(i int, out []float64) error {
		columns, _ := m.cells.Row(i)
		return m.checkFinite(i, columns, out)
	})
	if err != nil {
		return nil, err
	}
	return newMatrix(mapped, m.labelling), nil
}

// MapRows returns a space with the shape and labels of s. For each row i, in
// parallel, fn sets out to the vector that replaces s.Row(i); out starts as
// zeros. A value that is not finite is a [*CellError].
func (s *Space) MapRows(ctx context.Context, fn func(i int, out []float32) error) (*Space, error) {
	mapped := *s
	mapped.data = mem.Make[float32](len(s.data))
	err := parallel.Range(ctx, s.rows, csr.Grain/(s.cols+1), func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			out := mapped.Row(i)
			if err := fn(i, out); err != nil {
				return err
			}
			if j := firstNotFinite(out); j >= 0 {
				return &CellError{Row: i, Col: j, Value: float64(out[j]), Reason: "values must be finite in float32", labels: s.labelling}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &mapped, nil
}

// firstNotFinite returns the position of the first NaN or infinity, or -1.
func firstNotFinite(values []float32) int {
	var carries uint32
	rest := values
	carry := func(v float32) uint32 { return math.Float32bits(v)&^(1<<31) + 1<<23 }
	for ; len(rest) >= 4; rest = rest[4:] {
		carries |= carry(rest[0]) | carry(rest[1]) | carry(rest[2]) | carry(rest[3])
	}
	for _, v := range rest {
		carries |= carry(v)
	}
	if carries>>31 == 0 {
		return -1
	}
	return slices.IndexFunc(values, func(v float32) bool { return !finite(float64(v)) })
}
