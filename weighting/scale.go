package weighting

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
)

// A Scaling names a way to rescale a column of n values, empty cells included.
type Scaling string

// The methods of [Scale].
const (
	// RMS divides by √(Σx²/(n − 1)). It alone keeps a matrix sparse.
	RMS Scaling = "rms"
	// Center subtracts the mean.
	Center Scaling = "center"
	// Standardize subtracts the mean and divides by the standard deviation, taken
	// over n − 1 as in R. A column that was constant in training becomes 0.
	Standardize Scaling = "standardize"
)

// Scalings returns the methods in alphabetical order.
func Scalings() []Scaling { return []Scaling{Center, RMS, Standardize} }

// Scale rescales each column. Centring makes a sparse matrix dense, so more than
// 2²⁹ cells are refused; a PCA centres without filling them in.
type Scale struct {
	// Method is the rescaling. The default is [RMS].
	Method Scaling `json:"method,omitempty"`
}

// Fit rescales the columns of a.
func (o Scale) Fit(ctx context.Context, a mat.Matrix) (*Model, error) { return fit(ctx, o, a) }

// Reduce implements [dsm.Reducer] as [Scale.Fit] does.
func (o Scale) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) { return reduce(ctx, o, a) }

func (o Scale) check() error { return checkChoice("scaling", o.Method, Scalings()) }

func (Scale) needsCounts() bool { return false }

func (o Scale) centres() bool { return cmp.Or(o.Method, RMS) != RMS }

func (o Scale) learn(ctx context.Context, in *input) (statistics, error) {
	means, weights, err := in.moments(ctx, o.centres())
	if !o.centres() {
		clear(means)
	}
	for j, spread := range weights {
		if o.Method == Center {
			weights[j] = 1
		} else if spread > 0 {
			if weights[j] = 1 / spread; weights[j] == 0 || math.IsInf(weights[j], 0) {
				return statistics{}, fmt.Errorf("weighting: a column of scale %.3g is at the edge of float64; rescale the input", spread)
			}
		}
	}
	return statistics{weights: weights, centres: means}, err
}

func (o Scale) apply(ctx context.Context, in *input, s statistics) (dsm.Vectors, error) {
	switch {
	case in.dense:
		return in.mapSpace(ctx, scaler[float32](s))
	case o.centres():
		return in.mapFilled(ctx, "centring", "scale by RMS, or reduce with a PCA", scaler[float64](s))
	}
	return in.mapStored(ctx, scaler[float64](s))
}

func scaler[T csr.Float](s statistics) rowFunc[T] {
	return func(_ int, slots []int32, values, out []T) error {
		weights, centres := s.weights, s.centres[:len(s.weights)]
		values, out = values[:len(slots)], out[:len(slots)]
		for k, j := range slots {
			out[k] = T((float64(values[k]) - centres[j]) * weights[j])
		}
		return nil
	}
}
