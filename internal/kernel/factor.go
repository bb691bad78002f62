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

	extrapolate func(x, y []float32, momentum, least float32)
	transpose   func(dst []float32, dstRow int, src []float32, srcRow, cols int)
	weightedLog func(x, y []float64) float64
}

var (
	// factorizers lists what this processor can run, the fastest first.
	factorizers = append(acceleratedFactor(), &factorSet{"Go", ratiosGo, spreadGo, rescaleGo, sweepGo, extrapolateGo, transposeGo, weightedLogGo})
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
// unknowns each, and share the n × (n+2) matrix g. The matrices x and b have a
// column for each problem. For each k in turn, it sets
//
//	x[k] = max(0, g[k][0] + g[k][1]·b[k] + Σ g[k][2+l]·x[l])
//
// and adds the square of the change to the problem's element of moved.
func Sweep(x, b, g, moved []float32, n int) {
	need(x, n*SweepLanes)
	need(b, n*SweepLanes)
	need(g, n*(n+2))
	need(moved, SweepLanes)
	factorizer.sweep(x, b, g, moved, n)
}

// Extrapolate copies y to x, and moves y on by momentum times its step from x,
// but to no less than the share least of what it was.
func Extrapolate(x, y []float32, momentum, least float32) {
	n := wholeLines(x, y)
	factorizer.extrapolate(x[:n], y, momentum, least)
	extrapolateGo(x[n:], y[n:], momentum, least)
}

// Transpose copies the rows × cols matrix src to dst, transposed. The rows of the
// two lie srcRow and dstRow elements apart.
func Transpose(dst []float32, dstRow int, src []float32, srcRow, rows, cols int) {
	factorizer.transposeAll(dst, dstRow, src, srcRow, rows, cols)
}

func (s *factorSet) transposeAll(dst []float32, dstRow int, src []float32, srcRow, rows, cols int) {
	if rows == 0 || cols == 0 {
		return
	}
	need(dst, (cols-1)*dstRow+rows)
	need(src, (rows-1)*srcRow+cols)
	for i := range rows {
		done := 0
		if i < rows&^7 {
			if done = cols &^ 3; i%8 == 0 {
				s.transpose(dst[i:], dstRow, src[i*srcRow:], srcRow, done)
			}
		}
		for j := done; j < cols; j++ {
			dst[j*dstRow+i] = src[i*srcRow+j]
		}
	}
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
			g := g[k*(n+2):][:n+2]
			sums := [8]float32{g[0], g[0], g[0], g[0], g[0], g[0], g[0], g[0]}
			addScaled(&sums, g[1], (*[8]float32)(b[k*SweepLanes+lane:]))
			for l, weight := range g[2:] {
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

func extrapolateGo(x, y []float32, momentum, least float32) {
	for i, v := range y[:len(x)] {
		x[i], y[i] = v, max(least*v, v+momentum*(v-x[i]))
	}
}

func transposeGo(dst []float32, dstRow int, src []float32, srcRow, cols int) {
	for i := range 8 {
		for j, v := range src[i*srcRow:][:cols] {
			dst[j*dstRow+i] = v
		}
	}
}

func weightedLogGo(x, y []float64) (sum float64) {
	for i, weight := range x {
		sum += weight * math.Log(max(y[i], 0x1p-1023))
	}
	return sum
}
