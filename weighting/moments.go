package weighting

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/csr"
)

// moments returns the mean of each column, empty cells included, and the root
// of its squares over n − 1. If centred is set, the squares are taken about the
// mean, which gives the standard deviation: exactly 0 for a constant column.
func (in *input) moments(ctx context.Context, centred bool) (means, spreads []float64, err error) {
	if in.dense {
		return in.denseMoments(ctx, centred)
	}
	return in.sparseMoments(ctx, centred)
}

// sparseMoments works in units of each column's largest magnitude, in which no
// square overflows and a constant column sums without rounding.
func (in *input) sparseMoments(ctx context.Context, centred bool) (means, spreads []float64, err error) {
	c := in.cells
	fold := func(merge func(into, from []float64), visit func(slots []int32, values, stats []float64)) (stats []float64) {
		if err == nil {
			stats, err = csr.Fold(ctx, c.Offsets, c.Cols, func(lo, hi int, stats []float64) {
				visit(c.Columns[c.Offsets[lo]:c.Offsets[hi]], c.Values[c.Offsets[lo]:c.Offsets[hi]], stats)
			}, merge)
		}
		return stats
	}
	stored, err := in.documentFrequencies(ctx)
	units := fold(keepLarger, func(slots []int32, values, peaks []float64) {
		for k, j := range slots {
			if size := math.Abs(values[k]); size > peaks[j] {
				peaks[j] = size
			}
		}
	})
	means = fold(floats.Add, func(slots []int32, values, sums []float64) {
		for k, j := range slots {
			sums[j] += values[k] / units[j]
		}
	})
	origins := in.averages(means, centred)
	spreads = fold(floats.Add, func(slots []int32, values, squares []float64) {
		for k, j := range slots {
			d := values[k]/units[j] - origins[j]
			squares[j] += d * d
		}
	})
	if err != nil {
		return nil, nil, err
	}
	for j, unit := range units {
		empty := float64(in.rows) - stored[j]
		means[j], spreads[j] = unit*means[j], unit*in.spread(spreads[j]+empty*origins[j]*origins[j])
	}
	return means, spreads, nil
}

// denseMoments needs no units, since float64 has the range and digits to spare.
func (in *input) denseMoments(ctx context.Context, centred bool) (means, spreads []float64, err error) {
	means, err = in.foldSpace(ctx, func(row []float32, sums []float64) {
		for j, v := range row[:len(sums)] {
			sums[j] += float64(v)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	origins := in.averages(means, centred)
	spreads, err = in.foldSpace(ctx, func(row []float32, squares []float64) {
		origins := origins[:len(squares)]
		for j, v := range row[:len(squares)] {
			d := float64(v) - origins[j]
			squares[j] += d * d
		}
	})
	for j, squares := range spreads {
		spreads[j] = in.spread(squares)
	}
	return means, spreads, err
}

// foldSpace adds up, for each column, what visit finds in the rows of a dense input.
func (in *input) foldSpace(ctx context.Context, visit func(row []float32, sums []float64)) ([]float64, error) {
	return csr.Fold(ctx, fullOffsets(in.rows, in.cols), in.cols, func(lo, hi int, sums []float64) {
		for i := lo; i < hi; i++ {
			visit(in.space.Row(i), sums)
		}
	}, floats.Add)
}

// averages turns sums into means, and returns the origins of the squares.
func (in *input) averages(sums []float64, centred bool) (origins []float64) {
	for j := range sums {
		sums[j] /= float64(max(1, in.rows))
	}
	if centred {
		return sums
	}
	return make([]float64, len(sums))
}

func (in *input) spread(squares float64) float64 {
	return math.Sqrt(squares / float64(max(1, in.rows-1)))
}

func keepLarger(into, from []float64) {
	for j, v := range from {
		into[j] = max(into[j], v)
	}
}
