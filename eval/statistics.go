package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// An Estimate is a measured value with its 95% confidence interval.
type Estimate struct{ Value, Low, High float64 }

// A Correlation is a coefficient with its interval, from Fisher's z, and the
// two-sided p-value of the t test that it is 0.
type Correlation struct {
	Estimate
	P float64
}

// z95 is the half width of a 95% interval in standard errors.
const z95 = 1.959963984540054

func pearson(x, y []float64) Correlation {
	// Squares of dot products, say, could leave the range of float64.
	scaled := func(x []float64) []float64 {
		return floats.ScaleTo(make([]float64, len(x)), 1/floats.Norm(x, math.Inf(1)), x)
	}
	return newCorrelation(stat.Correlation(scaled(x), scaled(y), nil), len(x), 1)
}

// spearman widens the interval as Bonett and Wright (2000) do.
func spearman(x, y []float64) Correlation {
	rho := stat.Correlation(newOrder(x).ranks(nil), newOrder(y).ranks(nil), nil)
	return newCorrelation(rho, len(x), 1+rho*rho/2)
}

// newCorrelation takes the variance of Fisher's z to be spread/(n − 3).
func newCorrelation(r float64, n int, spread float64) Correlation {
	r = min(max(r, -1), 1)
	c := Correlation{Estimate{r, -1, 1}, 1}
	if df := float64(n - 2); n > 2 {
		c.P = 2 * distuv.StudentsT{Sigma: 1, Nu: df}.CDF(-math.Abs(r)*math.Sqrt(df/(1-r*r)))
	}
	if n > 3 {
		z, half := math.Atanh(r), z95*math.Sqrt(spread/float64(n-3))
		c.Low, c.High = math.Tanh(z-half), math.Tanh(z+half)
	}
	return c
}

// proportion has Wilson's score interval. Without trials it is 0, and may be anything.
func proportion(successes, trials int) Estimate {
	if trials == 0 {
		return Estimate{0, 0, 1}
	}
	k, n := float64(successes), float64(trials)
	centre, half := k+z95*z95/2, z95*math.Sqrt(k*(n-k)/n+z95*z95/4)
	return Estimate{k / n, min(max((centre-half)/(n+z95*z95), 0), k/n), max(min((centre+half)/(n+z95*z95), 1), k/n)}
}

// An order holds the place of each value among the distinct ones, so that any
// sample of the values can be ranked without sorting again.
type order []int

func newOrder(values []float64) order {
	distinct, places := slices.Compact(slices.Sorted(slices.Values(values))), make(order, len(values))
	for i, v := range values {
		places[i], _ = slices.BinarySearch(distinct, v)
	}
	return places
}

// ranks returns the rank of each value in a sample that has it so many times, or
// once if copies is nil. Tied values share their mean rank.
func (o order) ranks(copies []float64) []float64 {
	atPlace, ranks := make([]float64, len(o)), make([]float64, len(o))
	for i, place := range o {
		if copies == nil {
			atPlace[place]++
		} else {
			atPlace[place] += copies[i]
		}
	}
	below := 0.0
	for place, n := range atPlace {
		atPlace[place], below = below+(n+1)/2, below+n
	}
	for i, place := range o {
		ranks[i] = atPlace[place]
	}
	return ranks
}

func varies(x []float64) bool { return slices.Min(x) < slices.Max(x) }
