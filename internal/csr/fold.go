package csr

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/parallel"
)

// Fold gathers width statistics over the rows with the given offsets. The rows
// are cut into a few parts by size alone; visit adds the rows of one part to
// statistics that start at zero, and merge combines the parts in order.
func Fold(ctx context.Context, offsets []int, width int, visit func(lo, hi int, stats []float64), merge func(into, from []float64)) ([]float64, error) {
	const mostParts = 16
	// Each part has statistics of its own, so there are only as many as the cells pay for.
	cells := offsets[len(offsets)-1] + len(offsets)
	count := max(1, min(mostParts, cells/(4*Grain), cells/(16*(width+1)))&^1)
	bounds := Split(offsets, cells/count+1)
	parts := make([][]float64, max(1, len(bounds)-1))
	parts[0] = make([]float64, width)
	err := parallel.For(ctx, len(bounds)-1, func(_, p int) error {
		if p > 0 {
			parts[p] = make([]float64, width)
		}
		first := bounds[p]
		steps := Split(offsets[first:bounds[p+1]+1], 16*Grain)
		for s := 1; s < len(steps) && ctx.Err() == nil; s++ {
			visit(first+steps[s-1], first+steps[s], parts[p])
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	for _, part := range parts[1:] {
		merge(parts[0], part)
	}
	return parts[0], nil
}

// Sums returns the sum of each row and of each column.
func (m Matrix[T]) Sums(ctx context.Context) (rows, cols []float64, err error) {
	rows = make([]float64, m.Rows)
	cols, err = Fold(ctx, m.Offsets, m.Cols, func(lo, hi int, sums []float64) {
		for i := lo; i < hi; i++ {
			columns, values := m.Row(i)
			sum := 0.0
			for k, v := range values[:len(columns)] {
				sums[columns[k]] += float64(v)
				sum += float64(v)
			}
			rows[i] = sum
		}
	}, floats.Add)
	return rows, cols, err
}

// Tally adds 1 to the count for each of the columns.
func Tally[N int | float64](counts []N, columns []int32) {
	for _, j := range columns {
		counts[j]++
	}
}
