package eval

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/internal/parallel"
)

// A pam partitions weighted points around medoids (Kaufman and Rousseeuw, 1990).
// It adds medoids greedily, and then makes the best swap of a medoid for another
// point until none helps. One pass over the distances prices the swaps for all
// medoids at once (Schubert and Rousseeuw, 2019).
type pam struct {
	distances *mat.Dense // from a medoid, by row, to a point
	weights   []float64
	medoids   []int

	// For each point: its closest medoid, the distance to it, and that to the next.
	cluster       []int
	first, second []float64
}

// partition returns the cluster of each point, from 0 to k − 1.
func partition(ctx context.Context, distances *mat.Dense, weights []float64, k int) ([]int, error) {
	n := len(weights)
	p := &pam{distances: distances, weights: weights, cluster: make([]int, n), first: make([]float64, n), second: make([]float64, n)}
	for len(p.medoids) < k {
		point, _, _, err := p.best(ctx, p.priceAddition)
		if err != nil {
			return nil, err
		}
		p.medoids = append(p.medoids, point)
		p.assign()
	}
	for {
		point, medoid, change, err := p.best(ctx, p.priceSwap)
		// Rounding must not pass for a gain, or two swaps could undo each other for ever.
		if err != nil || change >= -1e-12*math.Abs(floats.Dot(weights, p.first)) {
			return p.cluster, err
		}
		p.medoids[medoid] = point
		p.assign()
	}
}

func (p *pam) assign() {
	for j := range p.first {
		p.first[j], p.second[j] = math.Inf(1), math.Inf(1)
	}
	for m, point := range p.medoids {
		for j, d := range p.distances.RawRowView(point) {
			if p.second[j] = min(p.second[j], max(d, p.first[j])); d < p.first[j] {
				p.first[j], p.cluster[j] = d, m
			}
		}
	}
}

// best prices each point that is no medoid, and returns the cheapest, the earliest on ties.
func (p *pam) best(ctx context.Context, price func(from []float64) (medoid int, change float64)) (point, medoid int, change float64, err error) {
	n := len(p.weights)
	medoids, changes := make([]int, n), slices.Repeat([]float64{math.Inf(1)}, n)
	err = parallel.Range(ctx, n, 1+(1<<16)/n, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			if !slices.Contains(p.medoids, i) {
				medoids[i], changes[i] = price(p.distances.RawRowView(i))
			}
		}
		return nil
	})
	point = floats.MinIdx(changes)
	return point, medoids[point], changes[point], err
}

// priceAddition returns the change in the total distance from a further medoid.
func (p *pam) priceAddition(from []float64) (_ int, change float64) {
	if len(p.medoids) == 0 {
		return 0, floats.Dot(from, p.weights)
	}
	first := p.first[:len(from)]
	for j, d := range from {
		if d < first[j] {
			change += p.weights[j] * (d - first[j])
		}
	}
	return 0, change
}

// priceSwap returns the medoid that a point would best replace, and the change in the total distance.
func (p *pam) priceSwap(from []float64) (medoid int, change float64) {
	losses := make([]float64, len(p.medoids)) // to the points that each would leave behind
	for j, d := range from {
		switch first := p.first[j]; {
		case d < first:
			change += p.weights[j] * (d - first)
		case d < p.second[j]:
			losses[p.cluster[j]] += p.weights[j] * (d - first)
		default:
			losses[p.cluster[j]] += p.weights[j] * (p.second[j] - first)
		}
	}
	medoid = floats.MinIdx(losses)
	return medoid, change + losses[medoid]
}
