package similarity

import (
	"math"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
)

// A rule is all that the package knows about a measure.
//
// Its exact function defines the score. The other fields let a search estimate
// many scores at once, as keys: a key rises with closeness, and follows from
// the sizes a and b of two vectors and a sum S over the columns that they share.
type rule struct {
	name        Measure
	distance    bool
	nonNegative bool
	shape       shape

	// exact scores two shaped vectors, laid out over the same columns, of sizes a and b.
	exact func(x, y []float64, a, b float64) float64
	// size measures a shaped vector, given a zero vector as long.
	size func(x, zero []float64) float64

	form   form
	shared func(x, y float64) float64 // the term of S; nil stands for x·y
	// toKey and toScore convert between the two; nil leaves a value as it is.
	toKey, toScore func(float64) float64
}

// A shape is what happens to a vector before it is compared.
type shape int

const (
	asGiven      shape = iota
	direction          // brought to a moderate scale by a power of two
	distribution       // divided by its sum
	amplitude          // the square root of its distribution
)

// A form is the way in which a key follows from S, a and b.
type form int

const (
	noForm      form = iota // there is no key
	cosineForm              // S, taken over unit vectors
	dotForm                 // S
	gapForm                 // 2S − a − b
	jaccardForm             // S / (a + b − S)
	overlapForm             // S / a
	linForm                 // S / (a + b)
)

func namedRule(m Measure) (r rule, ok bool) {
	const degrees = 180 / math.Pi
	switch m {
	case Cosine:
		r = rule{shape: direction, exact: cosine, size: squaredLength, form: cosineForm}
	case Angle:
		r = rule{distance: true, shape: direction, size: squaredLength, form: cosineForm}
		r.toKey = func(angle float64) float64 { return math.Cos(min(max(angle, 0), 180) / degrees) }
		r.toScore = func(cos float64) float64 { return math.Acos(cos) * degrees }
		r.exact = func(x, y []float64, a, b float64) float64 { return math.Acos(cosine(x, y, a, b)) * degrees }
	case Dot:
		r = rule{exact: sizeless(dot), size: euclidean, form: dotForm}
	case Jaccard:
		r = rule{nonNegative: true, exact: sizeless(jaccard), size: manhattan, form: jaccardForm, shared: commonPart}
	case Overlap:
		r = rule{nonNegative: true, exact: sizeless(overlap), size: manhattan, form: overlapForm, shared: commonPart}
	case Lin:
		r = rule{nonNegative: true, exact: sizeless(lin), size: manhattan, form: linForm}
		r.shared = func(x, y float64) float64 { return x + y }
	case Euclidean:
		r = gapRule(euclidean, squaredLength, nil, 2)
	case Manhattan:
		r = gapRule(manhattan, manhattan, commonPart, 1)
	case Maximum:
		r = rule{distance: true, exact: sizeless(maximum), size: maximum}
	case Canberra:
		r = gapRule(canberra, canberra, func(x, y float64) float64 { return 1 - math.Abs(x-y)/(math.Abs(x)+math.Abs(y))/2 }, 1)
	case Hellinger:
		r = gapRule(hellinger, func(_, _ []float64) float64 { return 1 }, nil, 2)
		r.nonNegative, r.shape = true, amplitude
		r.toKey = func(d float64) float64 { return -2 * d * math.Abs(d) }
		r.toScore = func(key float64) float64 { return math.Sqrt(-key / 2) }
	case JensenShannon:
		r = gapRule(jensenShannon, func(_, _ []float64) float64 { return math.Ln2 / 2 }, sharedInformation, 1)
		r.nonNegative, r.shape = true, distribution
	default:
		return rule{}, false
	}
	return r, true
}

// gapRule describes a distance whose given power is a sum over columns.
func gapRule(distance, size func(x, y []float64) float64, shared func(x, y float64) float64, power float64) rule {
	return rule{
		distance: true, exact: sizeless(distance), size: size, form: gapForm, shared: shared,
		toKey:   func(d float64) float64 { return -math.Pow(max(d, 0), power) },
		toScore: func(key float64) float64 { return root(-key, power) },
	}
}

func minkowskiRule(p float64) rule {
	if name, ok := map[float64]Measure{1: Manhattan, 2: Euclidean, math.Inf(1): Maximum}[p]; ok {
		r, _ := namedRule(name)
		return r
	}
	sum := func(x, y []float64) float64 { return kernel.PowerGap(x, y, 1, p) }
	term := func(v float64) float64 { return math.Exp2(p * math.Log2(math.Abs(v))) }
	if p == 0 {
		sum = differences
		term = func(v float64) float64 { return math.Ceil(min(math.Abs(v), 1)) }
	}
	shared := func(x, y float64) float64 { return (term(x) + term(y) - term(x-y)) / 2 }
	if p < 1 {
		return gapRule(sum, sum, shared, 1)
	}
	r := gapRule(func(x, y []float64) float64 { return minkowski(x, y, p) }, sum, shared, p)
	if p > 1000 {
		r.form = noForm // the power would magnify a score's rounding past the slack of a key
	}
	return r
}

func sizeless(f func(x, y []float64) float64) func(x, y []float64, _, _ float64) float64 {
	return func(x, y []float64, _, _ float64) float64 { return f(x, y) }
}

// moderate reports whether a sum of powers has neither overflowed nor lost digits to underflow.
func moderate(sum float64) bool { return 1e-250 < sum && sum <= math.MaxFloat64 }

func root(sum, p float64) float64 {
	switch p {
	case 1:
		return sum
	case 2:
		return math.Sqrt(sum)
	}
	return math.Pow(sum, 1/p)
}

func squaredLength(x, _ []float64) float64 { return kernel.Fold(kernel.Product, x, x) }
func manhattan(x, y []float64) float64     { return kernel.Fold(kernel.Gap, x, y) }
func maximum(x, y []float64) float64       { return kernel.Fold(kernel.LargestGap, x, y) }
func canberra(x, y []float64) float64      { return kernel.Fold(kernel.RelativeGap, x, y) }

func cosine(x, y []float64, a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	cos := kernel.Fold(kernel.Product, x, y) / math.Sqrt(a*b)
	if math.Abs(cos) > 1-1e-15 { // parallel, but for rounding
		return math.Copysign(1, cos)
	}
	return cos
}

func dot(x, y []float64) float64 {
	sum := kernel.Fold(kernel.Product, x, y)
	if math.Abs(sum) <= math.MaxFloat64 {
		return sum
	}
	// Some product overflowed, though the sum may not.
	const shrink = 0x1p-530
	sum = 0
	for i, v := range x {
		sum += float64((v * shrink) * (y[i] * shrink))
	}
	return sum / shrink / shrink
}

func euclidean(x, y []float64) float64 {
	if sum := kernel.Fold(kernel.SquaredGap, x, y); moderate(sum) {
		return math.Sqrt(sum)
	}
	return minkowski(x, y, 2)
}

func minkowski(x, y []float64, p float64) float64 {
	if sum := kernel.PowerGap(x, y, 1, p); moderate(sum) {
		return root(sum, p)
	}
	largest := maximum(x, y)
	if largest == 0 {
		return 0
	}
	scale := linalg.UnitScale(largest)
	if sum := kernel.PowerGap(x, y, scale, p); moderate(sum) {
		return root(sum, p) / scale
	}
	var sum float64 // p is so large that only a ratio of exactly 1 survives it
	for i, v := range x {
		sum += math.Pow(math.Abs(v-y[i])/largest, p)
	}
	return root(sum, p) * largest
}

func differences(x, y []float64) (n float64) {
	for i, v := range x {
		n += math.Ceil(min(math.Abs(v-y[i]), 1))
	}
	return n
}

// ratio returns part/whole, or the given value if there is no whole.
func ratio(part, whole, empty float64) float64 {
	if whole == 0 {
		return empty
	}
	return part / whole
}

func jaccard(x, y []float64) float64 {
	return ratio(kernel.Fold(kernel.Lesser, x, y), kernel.Fold(kernel.Greater, x, y), 1)
}

func overlap(x, y []float64) float64 {
	return ratio(kernel.Fold(kernel.Lesser, x, y), kernel.Fold(kernel.Lesser, x, x), 1)
}

func lin(x, y []float64) float64 {
	var shared, all float64
	for i, v := range x {
		if all += v + y[i]; v != 0 && y[i] != 0 {
			shared += v + y[i]
		}
	}
	return ratio(shared, all, 0)
}

func hellinger(x, y []float64) float64 {
	if affinity := kernel.Fold(kernel.Product, x, y); affinity < 0.5 {
		return math.Sqrt(1 - affinity) // so that all rows with nothing in common tie
	}
	return math.Sqrt(kernel.Fold(kernel.SquaredGap, x, y) / 2)
}

func jensenShannon(x, y []float64) float64 {
	if kernel.Fold(kernel.Lesser, x, y) == 0 {
		return math.Ln2
	}
	return min(max(kernel.Fold(kernel.Divergence, x, y)/2, 0), math.Ln2)
}

// commonPart returns how far x and y reach in the same direction.
func commonPart(x, y float64) float64 { return math.Abs(max(min(x, y), min(max(x, y), 0))) }

func sharedInformation(x, y float64) float64 {
	if x == 0 || y == 0 { // a share may underflow
		return 0
	}
	return -(x*math.Log(x/(x+y)) + y*math.Log(y/(x+y))) / 4
}
