package similarity

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
)

// A vector is a row or a query in float64. In a dense index it has a value for
// every column and no list of columns. Its values are its own; its columns may
// be a matrix's, and are never written to.
type vector struct {
	columns []int32
	values  []float64
	gauge
}

// A gauge holds what a rule needs to know about one vector.
type gauge struct {
	divisor  float64 // brings the vector into shape
	size     float64 // of the shaped vector
	negative bool    // whether any value is below zero
}

// sized returns s with length n and arbitrary contents.
func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// largestSum leaves room to add two vectors' sums.
const largestSum = math.MaxFloat64 / 4

// measure checks v, brings it into shape and sets its gauge. Zero is as long as v.
func (r *rule) measure(v *vector, zero []float64) error {
	sum := manhattan(v.values, zero)
	if !(sum <= largestSum) {
		return errors.New("its values are not finite, or add up to more than 4e307")
	}
	if v.negative = kernel.Fold(kernel.Lesser, v.values, zero) < 0; v.negative && r.nonNegative {
		return fmt.Errorf("it has the negative value %g, which the %s measure does not allow", slices.Min(v.values), r.name)
	}
	switch v.divisor = 1; {
	case sum == 0 || r.shape == asGiven:
	case r.shape != direction:
		v.divisor = sum
	case sum < 1e-60 || sum > 1e60:
		v.divisor = 1 / linalg.UnitScale(sum)
	}
	r.reshape(v.values, v.divisor)
	v.size = r.size(v.values, zero)
	return nil
}

func (r *rule) reshape(values []float64, divisor float64) {
	if divisor != 1 || r.shape == amplitude {
		for i, v := range values {
			values[i] = r.reshaped(v, divisor)
		}
	}
}

func (r *rule) reshaped(v, divisor float64) float64 {
	if r.shape == amplitude {
		return math.Sqrt(v / divisor)
	}
	return v / divisor
}

// unit returns the factor that a shaped vector of the given size takes in the sum S.
func (r *rule) unit(size float64) float64 {
	if r.form != cosineForm || size == 0 {
		return 1
	}
	return 1 / math.Sqrt(size)
}

// forSum writes to dst the values that v contributes to the sum S.
func (r *rule) forSum(dst []float64, v *vector) []float64 {
	return floats.ScaleTo(dst[:len(v.values)], r.unit(v.size), v.values)
}

// A union lays two sparse vectors out over the columns that either has.
type union struct {
	columns []int32
	x, y    []float64
}

func (u *union) of(x, y *vector) {
	most := len(x.columns) + len(y.columns)
	columns, left, right := sized(u.columns, most), sized(u.x, most), sized(u.y, most)
	n, i, j := 0, 0, 0
	for ; i < len(x.columns) && j < len(y.columns); n++ {
		// Which side comes next is too random to branch on.
		a, b := x.columns[i], y.columns[j]
		fromX, fromY := 1+int((b-a)>>31), 1+int((a-b)>>31)
		columns[n] = min(a, b)
		left[n] = math.Float64frombits(math.Float64bits(x.values[i]) & uint64(-fromX))
		right[n] = math.Float64frombits(math.Float64bits(y.values[j]) & uint64(-fromY))
		i, j = i+fromX, j+fromY
	}
	rest := copy(columns[n:], x.columns[i:]) + copy(columns[n:], y.columns[j:])
	u.columns, u.x, u.y = columns[:n+rest], left[:n+rest], right[:n+rest]
	clear(u.x[n+copy(u.x[n:], x.values[i:]):])
	clear(u.y[n+copy(u.y[n:], y.values[j:]):])
}
