package similarity

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Measure names a way to compare two vectors x and y. The zero value means
// [Cosine]. Letter case does not matter.
type Measure string

// The similarities, which are larger for closer vectors. All but the first two
// need values that are not negative.
const (
	Cosine  Measure = "cosine"  // x·y / (|x|·|y|); 0 if either is zero
	Dot     Measure = "dot"     // x·y
	Jaccard Measure = "jaccard" // Σ min(x, y) / Σ max(x, y); 1 if both are zero
	Overlap Measure = "overlap" // Σ min(x, y) / Σ x, where x is the query; 1 if x is zero
	Lin     Measure = "lin"     // the share of Σ x + Σ y that lies where neither is zero
)

// The distances, which are smaller for closer vectors; see also [Minkowski].
// The last two need values that are not negative, and compare the distributions
// p = x / Σ x and q = y / Σ y. They put a zero vector at their largest distance.
const (
	Angle         Measure = "angle"          // the arc cosine of Cosine, in degrees
	Euclidean     Measure = "euclidean"      // √Σ (x − y)²
	Manhattan     Measure = "manhattan"      // Σ |x − y|
	Maximum       Measure = "maximum"        // max |x − y|
	Canberra      Measure = "canberra"       // Σ |x − y| / (|x| + |y|)
	Hellinger     Measure = "hellinger"      // √(½ Σ (√p − √q)²), at most 1
	JensenShannon Measure = "jensen-shannon" // ½ Σ p·ln(p/m) + q·ln(q/m) with m = (p + q)/2, at most ln 2
)

const minkowskiPrefix = "minkowski:"

// Minkowski returns the distance (Σ |x − y|ᵖ)^(1/p), whose name is "minkowski:"
// and p. Below p = 1 the root is left out, which keeps it a metric, and p = 0
// counts the elements that differ.
func Minkowski(p float64) Measure {
	return Measure(minkowskiPrefix + strconv.FormatFloat(p, 'g', -1, 64))
}

// Measures returns the measures in alphabetical order, with Minkowski(3) for its family.
func Measures() []Measure {
	return []Measure{Angle, Canberra, Cosine, Dot, Euclidean, Hellinger, Jaccard, JensenShannon, Lin, Manhattan, Maximum, Minkowski(3), Overlap}
}

// IsDistance reports whether closer vectors have smaller scores.
func (m Measure) IsDistance() bool {
	r, err := m.rule()
	return err == nil && r.distance
}

// Validate returns an error that lists the measures if m is none of them.
func (m Measure) Validate() error {
	_, err := m.rule()
	return err
}

func (m Measure) rule() (rule, error) {
	name := Measure(strings.ToLower(string(m)))
	if name == "" {
		name = Cosine
	}
	r, ok := namedRule(name)
	if power, isMinkowski := strings.CutPrefix(string(name), minkowskiPrefix); isMinkowski {
		p, err := strconv.ParseFloat(power, 64)
		if err != nil || math.IsNaN(p) || p < 0 {
			return rule{}, fmt.Errorf("similarity: the power of the Minkowski distance must be a number from 0 up, not %q", power)
		}
		r, ok = minkowskiRule(p), true
	}
	if !ok {
		return rule{}, fmt.Errorf("similarity: unknown measure %q; the measures are %v", string(m), Measures())
	}
	r.name = name
	return r, nil
}
