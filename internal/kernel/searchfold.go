package kernel

import "math"

// A Term says what [Fold] computes from the pairs of elements of two vectors.
// A pair of zeros adds nothing to any of them.
type Term int

// The terms of [Fold].
const (
	Product     Term = iota // Σ x·y
	SquaredGap              // Σ (x − y)²
	Gap                     // Σ |x − y|
	LargestGap              // max |x − y|
	RelativeGap             // Σ |x − y| / (|x| + |y|)
	Lesser                  // Σ min(x, y)
	Greater                 // Σ max(x, y)
	Divergence              // Σ x·ln(x/m) + y·ln(y/m) with m = (x + y)/2, for x, y ≥ 0
	terms
)

// Fold combines the terms of x and y over the length of x. The result is the
// same, bit for bit, if the two change places.
func Fold(term Term, x, y []float64) float64 {
	need(y, len(x))
	return searcher.fold[term](x, y)
}

// PowerGap returns Σ (scale·|x − y|)ᵖ over the length of x, for p > 0.
func PowerGap(x, y []float64, scale, p float64) float64 {
	need(y, len(x))
	if p <= 32 && p == math.Trunc(p) {
		return searcher.wholePowerGap(x, y, scale, int(p))
	}
	return searcher.powerGap(x, y, scale, p)
}

func foldGo(term Term, x, y []float64) (sum float64) {
	y = y[:len(x)]
	switch term {
	case Product:
		return dotGo(x, y)
	case SquaredGap:
		for i, v := range x {
			sum += (v - y[i]) * (v - y[i])
		}
	case Gap:
		for i, v := range x {
			sum += math.Abs(v - y[i])
		}
	case LargestGap:
		for i, v := range x {
			sum = max(sum, math.Abs(v-y[i]))
		}
	case RelativeGap:
		for i, v := range x {
			if v != y[i] {
				sum += math.Abs(v-y[i]) / (math.Abs(v) + math.Abs(y[i]))
			}
		}
	case Lesser:
		for i, v := range x {
			sum += min(v, y[i])
		}
	case Greater:
		for i, v := range x {
			sum += max(v, y[i])
		}
	case Divergence:
		for i, v := range x {
			sum += surprise(v, v+y[i]) + surprise(y[i], v+y[i])
		}
	}
	return sum
}

// surprise returns x·ln(2x/total), which tends to 0 with x.
func surprise(x, total float64) float64 {
	if x == 0 {
		return 0
	}
	return float64(x * math.Log(2*x/total)) // the conversion bars a fused, and so lopsided, sum
}

func powerGapGo(x, y []float64, scale, p float64) (sum float64) {
	for i, v := range x {
		sum += math.Exp2(p * math.Log2(scale*math.Abs(v-y[i]))) // math.Pow is inexact on subnormal numbers
	}
	return sum
}

func wholePowerGapGo(x, y []float64, scale float64, p int) (sum float64) {
	for i, v := range x {
		gap := scale * math.Abs(v-y[i])
		power := gap
		for range p - 1 {
			power *= gap
		}
		sum += power
	}
	return sum
}
