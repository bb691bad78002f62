package krylov

import (
	"context"
	"slices"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
)

// pairs are singular values, falling, with their right vectors as columns.
type pairs struct {
	values    []float64
	vectors   linalg.Dense[float64]
	residuals []float64 // estimated; nil if they are not known
}

// leadingSpan iterates, and then again outside what it has found, for as long
// as a value above the k-th may have more copies than a block can see.
func leadingSpan[T linalg.Float](ctx context.Context, s *solver, op linalg.Operator[T]) (pairs, error) {
	var found pairs
	for {
		fresh, err := iterate(ctx, s, op, found)
		if err != nil {
			return pairs{}, err
		}
		found = merge(found, fresh, s.Rank)
		slack, widest := s.Tol/2, 1.0
		if s.Approximate {
			// Loose residuals say little of the values, which are meant to be within 1%,
			// and would see a crowd in any dense spectrum. On one that falls like a power
			// law a block of values spans several times 1/k.
			slack, widest = 0.004, 0.5/float64(s.Rank)
		}
		last := found.values[s.Rank-1]
		if !crowded[T](fresh, last+s.bound(slack, last, found.values[0]), widest) {
			return found, nil
		}
	}
}

// crowdSize returns how many equal values may be a sign of more than a block can see.
//
// If one vector too many lies in such a cluster, a few of those that were found
// may stand apart from it by much more than their residuals; it is very unlikely
// that four do. So three fewer than a block already count as a crowd.
func crowdSize(lanes int) int { return lanes - 3 }

// crowded reports whether a crowd of the values above floor are equal, as far as
// their residuals can tell, and within the relative distance widest.
func crowded[T linalg.Float](p pairs, floor, widest float64) bool {
	crowd, epsilon := crowdSize(kernel.Lanes[T]()), linalg.Epsilon[T]()
	for i := 0; i+crowd <= len(p.values) && p.values[i] > floor; i++ {
		doubt := slices.Max(p.residuals[i:i+crowd]) + epsilon*p.values[0]*min(p.values[0]/p.values[i], 1/epsilon)
		if p.values[i]-p.values[i+crowd-1] <= min(8*doubt, widest*p.values[i]) {
			return true
		}
	}
	return false
}

// entering returns how many of the values in fresh are among the k largest of both lists.
func entering(old, fresh []float64, k int) int {
	n := 0
	for n < min(k, len(fresh)) && (k-n > len(old) || fresh[n] > old[k-n-1]) {
		n++
	}
	return n
}

// merge returns the k pairs with the largest values.
func merge(old, fresh pairs, k int) pairs {
	if old.values == nil {
		return fresh
	}
	n := entering(old.values, fresh.values, k)
	merged := pairs{vectors: linalg.NewDense[float64](old.vectors.Rows, k)}
	for i, j := 0, 0; i+j < k; {
		from, at := old, &i
		if j < n && (i == k-n || fresh.values[j] > old.values[i]) {
			from, at = fresh, &j
		}
		linalg.Copy(merged.vectors.ColRange(i+j, i+j+1), from.vectors.ColRange(*at, *at+1))
		merged.values = append(merged.values, from.values[*at])
		*at++
	}
	old.vectors.Release()
	return merged
}
