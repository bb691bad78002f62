package weighting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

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

var curves = map[Curve]func(float64) float64{
	Log:     func(x float64) float64 { return math.Copysign(math.Log1p(math.Abs(x)), x) },
	Root:    func(x float64) float64 { return math.Copysign(math.Sqrt(math.Abs(x)), x) },
	Sigmoid: math.Tanh,
}

// Curves returns the built-in curves in alphabetical order.
func Curves() []Curve { return slices.Sorted(maps.Keys(curves)) }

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
	curve := o.Func
	if curve == nil {
		curve = curves[cmp.Or(o.Curve, Log)]
	}
	if in.dense {
		return in.mapSpace(ctx, transformer[float32](curve))
	}
	return in.mapStored(ctx, transformer[float64](curve))
}

func transformer[T csr.Float](curve func(float64) float64) rowFunc[T] {
	return func(_ int, _ []int32, values, out []T) error {
		for k, v := range values {
			out[k] = T(curve(float64(v)))
		}
		return nil
	}
}
