package kernel

import "math"

// The kernels in this file serve the non-negative factorizations. A factor is a
// vector of one or more whole lines, padded with zeros. The factors of a
// matrix's columns follow each other in one slice, and kernels take on trust
// that it has one for every column they are given.

// A factorSet is those kernels for one instruction set.
type factorSet struct {
	name    string
	ratios  func(sum, ratios, x, factors []float32, columns []int32, values []float32, upcoming []int32, guard float32)
	spread  func(factors, x []float32, columns []int32, weights []float32, upcoming []int32)
	rescale func(x, sum, scale []float32, floor float32) float32
	sweep   func(x, b, g, moved []float32, n int)

	weightedLog func(x, y []float64) float64
}

var (
	// factorizers lists what this processor can run, the fastest first.
	factorizers = append(acceleratedFactor(), &factorSet{"Go", ratiosGo, spreadGo, rescaleGo, sweepGo, weightedLogGo})
	factorizer  = factorizers[0]
)

// RatioGuard is added to each divisor in [Ratios], so that none is zero.
const RatioGuard = 0x1p-100

// Ratios is the inner loop of expectation maximisation for a row with the factor
// x. For each cell c, whose column has the factor f, it sets ratios[c] to
// values[c] / x·f and adds ratios[c]·f to sum.
//
// With each cell it fetches the factor of one upcoming column into the cache,
// for as long as that list lasts.
func Ratios(sum, ratios, x, factors []float32, columns []int32, values []float32, upcoming []int32) {
	needFactor(x, sum)
	need(ratios, len(columns))
	need(values, len(columns))
	factorizer.ratios(sum, ratios, x, factors, columns, values, upcoming, RatioGuard)
}

// Spread adds weights[c]·x to the factor of each columns[c]. It prefetches as [Ratios] does.
func Spread(factors, x []float32, columns []int32, weights []float32, upcoming []int32) {
	needFactor(x, x)
	need(weights, len(columns))
	factorizer.spread(factors, x, columns, weights, upcoming)
}

// Rescale is a multiplicative update. It multiplies each element of the factor x
// by sum·scale, raises it to floor if it is lower, and clears sum. It returns the
// largest multiplier, or zero if that is negative.
func Rescale(x, sum, scale []float32, floor float32) float32 {
	needFactor(x, sum)
	need(scale, len(x))
	return factorizer.rescale(x, sum, scale, floor)
}

// SweepLanes is the number of problems that [Sweep] works on at once.
const SweepLanes = 64

// Sweep is one round of coordinate descent on SweepLanes problems that have n
// unknowns each, and share the n × n matrix g. The matrices x and b have a column
// for each problem. For each k in turn, it sets x[k] = max(0, b[k] + Σ g[k][l]·x[l]),
// and adds the square of the change to the problem's element of moved.
func Sweep(x, b, g, moved []float32, n int) {
	need(x, n*SweepLanes)
	need(b, n*SweepLanes)
	need(g, n*n)
	need(moved, SweepLanes)
	factorizer.sweep(x, b, g, moved, n)
}

// WeightedLog returns Σ x·ln y over the length of x, for y ≥ 0. The logarithm of
// zero counts as about −709.
func WeightedLog(x, y []float64) float64 {
	need(y, len(x))
	return factorizer.weightedLog(x, y)
}

func needFactor(x, y []float32) {
	if len(x) == 0 || wholeLines(x, y) != len(x) {
		panic("kernel: factor is not whole lines")
	}
}

func ratiosGo(sum, ratios, x, factors []float32, columns []int32, values []float32, _ []int32, guard float32) {
	for c, j := range columns {
		f := factors[int(j)*len(x):][:len(x)]
		ratios[c] = values[c] / (dotGo(x, f) + guard)
		axpyGo(ratios[c], f, sum)
	}
}

func spreadGo(factors, x []float32, columns []int32, weights []float32, _ []int32) {
	for c, j := range columns {
		axpyGo(weights[c], x, factors[int(j)*len(x):])
	}
}

func rescaleGo(x, sum, scale []float32, floor float32) (peak float32) {
	for k := range x {
		by := sum[k] * scale[k]
		x[k], sum[k], peak = max(floor, x[k]*by), 0, max(peak, by)
	}
	return peak
}

func sweepGo(x, b, g, moved []float32, n int) {
	for k := range n {
		for lane := 0; lane < SweepLanes; lane += 8 {
			sums := [8]float32(b[k*SweepLanes+lane:])
			for l, weight := range g[k*n:][:n] {
				addScaled(&sums, weight, (*[8]float32)(x[l*SweepLanes+lane:]))
			}
			for i, sum := range sums {
				at := &x[k*SweepLanes+lane+i]
				change := max(0, sum) - *at
				*at = max(0, sum)
				moved[lane+i] += change * change
			}
		}
	}
}

func weightedLogGo(x, y []float64) (sum float64) {
	for i, weight := range x {
		sum += weight * math.Log(max(y[i], 0x1p-1023))
	}
	return sum
}
