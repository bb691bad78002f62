package weighting

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
)

// A Curve names a function that damps large values. Each keeps the sign, and keeps 0 at 0.
type Curve string

// The curves of [Transform].
const (
	Log     Curve = "log"     // ln(1 + |x|)
	Root    Curve = "root"    // √|x|
	Sigmoid Curve = "sigmoid" // tanh |x|
)

// Curves returns the built-in curves in alphabetical order.
func Curves() []Curve { return []Curve{Log, Root, Sigmoid} }

// Transform applies a function to every value.
type Transform struct {
	// Curve is the function. The default is [Log].
	Curve Curve `json:"curve,omitempty"`
	// Func is a function of the caller's own, in place of Curve. It must keep 0 at
	// 0, and is called concurrently. A model that has one cannot be saved.
	Func func(float64) float64 `json:"-"`
}

// Fit transforms the values of a.
func (o Transform) Fit(ctx context.Context, a mat.Matrix) (*Model, error) { return fit(ctx, o, a) }

// Reduce implements [dsm.Reducer] as [Transform.Fit] does.
func (o Transform) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	return reduce(ctx, o, a)
}

func (o Transform) check() error {
	switch {
	case o.Func == nil:
		return checkChoice("curve", o.Curve, Curves())
	case o.Curve != "":
		return errors.New("weighting: set Curve or Func, not both")
	case o.Func(0) != 0:
		return fmt.Errorf("weighting: Func turns 0 into %v, but a transform must leave empty cells empty", o.Func(0))
	}
	return nil
}

func (Transform) needsCounts() bool { return false }

func (Transform) learn(context.Context, *input) (statistics, error) { return statistics{}, nil }

func (o Transform) apply(ctx context.Context, in *input, _ statistics) (dsm.Vectors, error) {
	if !in.dense {
		return in.mapStored(ctx, func(_ int, _ []int32, values, out []float64) error {
			o.transform(values, out)
			return nil
		})
	}
	return in.mapSpace(ctx, func(_ int, _ []int32, values, out []float32) error {
		// Converting within the curve's loop would make each value wait for the one before.
		var buffer [128]float64
		for len(values) > 0 {
			wide := buffer[:min(len(values), len(buffer))]
			convert(wide, values)
			o.transform(wide, wide)
			convert(out, wide)
			values, out = values[len(wide):], out[len(wide):]
		}
		return nil
	})
}

func convert[To, From csr.Float](to []To, from []From) {
	for k := range min(len(to), len(from)) {
		to[k] = To(from[k])
	}
}

// transform has a loop for each curve, since a call for each value would cost more than a root.
func (o Transform) transform(values, out []float64) {
	out = out[:len(values)]
	switch {
	case o.Func != nil:
		for k, v := range values {
			out[k] = o.Func(v)
		}
	case o.Curve == Root:
		for k, v := range values {
			out[k] = math.Copysign(math.Sqrt(math.Abs(v)), v)
		}
	case o.Curve == Sigmoid:
		for k, v := range values {
			out[k] = math.Tanh(v)
		}
	default:
		for k, v := range values {
			out[k] = math.Copysign(log1p(math.Abs(v)), v)
		}
	}
}

// log1p is ln(1 + x) to a few units in the last place. Unlike [math.Log1p] it has
// no branches to mispredict: a ratio makes up for the rounding of 1 + x.
func log1p(x float64) float64 {
	u := 1 + x
	if u == 1 {
		return x
	}
	return math.Log(u) * (x / (u - 1))
}
