package weighting

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
)

// Normalize divides each row by its length, (Σ|x|ᵖ)^(1/p). An empty row stays empty.
type Normalize struct {
	// P is the power: 1 for Manhattan length, +Inf for the largest magnitude, or
	// any other from 0.05 up. The default is 2, for Euclidean length.
	P float64
}

// Fit normalises the rows of a.
func (o Normalize) Fit(ctx context.Context, a mat.Matrix) (*Model, error) { return fit(ctx, o, a) }

// Reduce implements [dsm.Reducer] as [Normalize.Fit] does.
func (o Normalize) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	return reduce(ctx, o, a)
}

// MarshalJSON writes P as a string, since JSON has no number for +Inf.
func (o Normalize) MarshalJSON() ([]byte, error) {
	return json.Marshal(savedNormalize{strconv.FormatFloat(o.P, 'g', -1, 64)})
}

// UnmarshalJSON reads what [Normalize.MarshalJSON] writes.
func (o *Normalize) UnmarshalJSON(data []byte) (err error) {
	saved := savedNormalize{P: "0"}
	if err = json.Unmarshal(data, &saved); err == nil {
		o.P, err = strconv.ParseFloat(saved.P, 64)
	}
	return err
}

type savedNormalize struct {
	P string `json:"p"`
}

func (o Normalize) check() error {
	// Under a smaller power the cells of a long row would underflow.
	return checkRange("the power P of the norm", cmp.Or(o.P, 2), 0.05, math.Inf(1), "at least 0.05")
}

func (Normalize) needsCounts() bool { return false }

func (Normalize) learn(context.Context, *input) (statistics, error) { return statistics{}, nil }

func (o Normalize) apply(ctx context.Context, in *input, _ statistics) (dsm.Vectors, error) {
	if in.dense {
		return in.mapSpace(ctx, normalizer[float32](cmp.Or(o.P, 2)))
	}
	return in.mapStored(ctx, normalizer[float64](cmp.Or(o.P, 2)))
}

func normalizer[T csr.Float](p float64) rowFunc[T] {
	return func(_ int, _ []int32, values, out []T) error {
		normalize(p, values, out)
		return nil
	}
}

// normalize may work in place.
func normalize[T csr.Float](p float64, values, out []T) {
	out = out[:len(values)]
	if p == 2 {
		// In this range no square that matters has left the range of T.
		if squares := sumOfSquares(values); 1e-60 < squares && squares < 1e60 {
			multiply(out, values, T(1/math.Sqrt(squares)))
			return
		}
	}
	peak := 0.0
	for _, v := range values {
		if size := math.Abs(float64(v)); size > peak {
			peak = size
		}
	}
	if peak == 0 {
		return
	}
	length := relativeLength(p, values, peak)
	for k, v := range values {
		out[k] = T(float64(v) / peak / length)
	}
}

// relativeLength returns the length of values/peak, whose powers cannot overflow.
func relativeLength[T csr.Float](p float64, values []T, peak float64) float64 {
	sum := 0.0
	switch p {
	case math.Inf(1):
		return 1
	case 1:
		for _, v := range values {
			sum += math.Abs(float64(v)) / peak
		}
		return sum
	}
	for _, v := range values {
		sum += math.Pow(math.Abs(float64(v))/peak, p)
	}
	return math.Pow(sum, 1/p)
}

func sumOfSquares[T csr.Float](values []T) float64 {
	if x, ok := any(values).([]float64); ok {
		return kernel.Fold(kernel.Product, x, x)
	}
	var s0, s1, s2, s3 float64
	for ; len(values) >= 4; values = values[4:] {
		a, b, c, d := float64(values[0]), float64(values[1]), float64(values[2]), float64(values[3])
		s0, s1, s2, s3 = s0+a*a, s1+b*b, s2+c*c, s3+d*d
	}
	for _, v := range values {
		s0 += float64(v) * float64(v)
	}
	return s0 + s1 + (s2 + s3)
}

func multiply[T csr.Float](out, values []T, factor T) {
	if x, ok := any(values).([]float64); ok {
		kernel.Multiply(any(out).([]float64), x, float64(factor))
		return
	}
	for ; len(values) >= 4 && len(out) >= 4; values, out = values[4:], out[4:] {
		out[0], out[1], out[2], out[3] = factor*values[0], factor*values[1], factor*values[2], factor*values[3]
	}
	for k, v := range values {
		out[k] = factor * v
	}
}
