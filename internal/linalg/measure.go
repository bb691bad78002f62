package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/kernel"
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
	const piece = 2048 // elements, converted within the first-level cache
	if m.Stride == m.Cols {
		m = Wrap(1, m.Rows*m.Cols, m.Data)
	}
	kernels, perRow := kernel.For[float64](), ceilDiv(m.Cols, piece)
	pieces, grain := m.Rows*perRow, streamGrain/max(1, min(piece, m.Cols))
	sums, scratch := make([]float64, ceilDiv(pieces, grain)), make([]Buffer[float64], parallel.Workers(ctx))
	err := parallel.Range(ctx, pieces, grain, func(worker, lo, hi int) error {
		for i := lo; i < hi; i++ {
			part := m.Row(i / perRow)[i%perRow*piece:]
			part = part[:min(piece, len(part))]
			x, ok := any(part).([]float64)
			if !ok || factor != 1 {
				x = scratch[worker].Dense(1, len(part)).Data
				kernel.Scale(x, part, factor)
			}
			sums[lo/grain] += kernels.Dot(x, x)
		}
		return nil
	})
	return floats.SumCompensated(sums), err
}

// ScaledCopy returns factor·values in a new slice.
func ScaledCopy[D, S Float](ctx context.Context, values []S, factor float64) ([]D, error) {
	dst := NewDense[D](1, len(values))
	return dst.Data, parallel.Range(ctx, len(values), 16*streamGrain, func(_, lo, hi int) error {
		Scale(dst.ColRange(lo, hi), Wrap(1, hi-lo, values[lo:]), factor)
		return nil
	})
}
