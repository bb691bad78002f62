package similarity

import (
	"context"
	"fmt"
	"math"
)

// A Ranking says how the neighbour ranks of two rows a and b make one distance.
// The zero value means [MeanRank].
type Ranking string

// The rankings.
const (
	ForwardRank   Ranking = "forward"   // of b among the neighbours of a
	BackwardRank  Ranking = "backward"  // of a among the neighbours of b
	MeanRank      Ranking = "mean"      // the arithmetic mean of the two
	GeometricRank Ranking = "geometric" // their geometric mean
	HarmonicRank  Ranking = "harmonic"  // their harmonic mean
)

// Ranks returns the neighbour rank of each pair of rows. The rank of b among
// the neighbours of a is 1 more than the number of other rows that are strictly
// closer to a, so tied rows share the lowest rank. A row has rank 0 from itself.
func (x *Index) Ranks(ctx context.Context, pairs [][2]int, how Ranking) ([]float64, error) {
	sides, combine := []int{0, 1}, func(a, _ float64) float64 { return a }
	switch how {
	case ForwardRank:
		sides = sides[:1]
	case BackwardRank:
		sides = sides[1:]
	case MeanRank, "":
		combine = func(a, b float64) float64 { return (a + b) / 2 }
	case GeometricRank:
		combine = func(a, b float64) float64 { return math.Sqrt(a * b) }
	case HarmonicRank:
		combine = func(a, b float64) float64 { return 2 * a * b / (a + b) }
	default:
		return nil, fmt.Errorf("similarity: unknown ranking %q; the rankings are forward, backward, mean, geometric and harmonic", string(how))
	}
	closer := make([]int, len(pairs)*len(sides))
	route, err := x.route(ctx, len(closer))
	if err != nil {
		return nil, err
	}
	load := func(w *worker, p *probe, i int) error {
		pair, from := pairs[i/len(sides)], sides[i%len(sides)]
		if err := x.checkRow(pair[1-from]); err != nil {
			return err
		}
		if err := w.load(p, Row(pair[from])); err != nil {
			return err
		}
		p.least = x.signed(w.compare(&p.vector, x.shaped(&w.row, pair[1-from])))
		return nil
	}
	err = x.newJob(load, func(p *probe, i int) { closer[i] += p.count }).run(ctx, len(closer), goal{k: x.rows, counting: true}, route)
	if err != nil {
		return nil, err
	}
	ranks := make([]float64, len(pairs))
	for i, pair := range pairs {
		if counts := closer[i*len(sides):][:len(sides)]; pair[0] != pair[1] {
			ranks[i] = combine(float64(1+counts[0]), float64(1+counts[len(sides)-1]))
		}
	}
	return ranks, nil
}
