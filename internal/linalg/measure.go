package linalg

import (
	"context"
	"math"

	"github.com/semspace/semspace/internal/parallel"
)

// Norm returns the Frobenius norm of m as a mantissa times 1/scale, where scale
// is the power of two that brings it to about 1. So it holds also where squares,
// or the norm itself, would leave the range of float64. It is an [ErrNotFinite]
// if an element is not finite.
func Norm[T Float](ctx context.Context, m Dense[T]) (mantissa, scale float64, err error) {
	// One of these keeps the sum of squares in range, whatever the elements.
	for _, factor := range []float64{1, 0x1p-600, 0x1p600} {
		sum, err := sumOfSquares(ctx, m, factor)
		if err != nil {
			return 0, 0, err
		}
		if 0x1p-900 < sum && sum < 0x1p900 {
			length := math.Sqrt(sum)
			scale = max(0x1p-1022, min(factor*UnitScale(length), 0x1p1023))
			return length * (scale / factor), scale, nil
		}
		if factor < 1 && !(sum <= math.MaxFloat64) {
			return 0, 0, ErrNotFinite
		}
	}
	return 0, 1, nil
}

func sumOfSquares[T Float](ctx context.Context, m Dense[T], factor float64) (float64, error) {
	if m.Stride == m.Cols {
		m = Wrap(m.Rows*m.Cols, 1, m.Data)
	}
	height := max(1, streamGrain/m.Cols)
	sums := make([]float64, ceilDiv(m.Rows, height))
	err := parallel.Range(ctx, m.Rows, height, func(_, lo, hi int) error {
		part := m.RowRange(lo, hi)
		if part.Stride == 1 {
			part = Wrap(1, part.Rows, part.Data)
		}
		var even, odd float64
		for i := range part.Rows {
			for _, v := range part.Row(i) {
				x := float64(v) * factor
				even, odd = odd, even+x*x
			}
		}
		sums[lo/height] = even + odd
		return nil
	})
	total := 0.0
	for _, sum := range sums {
		total += sum
	}
	return total, err
}

// ScaledCopy returns factor·values in a new slice.
func ScaledCopy[D, S Float](ctx context.Context, values []S, factor float64) ([]D, error) {
	dst := NewDense[D](1, len(values))
	return dst.Data, parallel.Range(ctx, len(values), 8*streamGrain, func(_, lo, hi int) error {
		Scale(dst.ColRange(lo, hi), Wrap(1, hi-lo, values[lo:]), factor)
		return nil
	})
}
