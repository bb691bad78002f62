package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/semspace/semspace/similarity"
)

// A Pair is two words and how alike people found them.
type Pair struct {
	A, B   string
	Rating float64
}

// Ratings are a test such as WordSim-353.
type Ratings []Pair

// Score implements [Task] with Spearman's ρ.
func (r Ratings) Score(ctx context.Context, e *Evaluator) (float64, Coverage, error) {
	result, err := e.Ratings(ctx, r)
	return result.Spearman.Value, result.Coverage, err
}

// A ScoredPair is a pair with the score that the vectors give it.
type ScoredPair struct {
	Pair
	Score   float64 // for a missing pair what the treatment gives it, and 0 if it is skipped
	Missing bool
}

// A RatingsResult tells how well scores follow ratings. Under a distance too,
// the correlations are positive if they agree.
type RatingsResult struct {
	Spearman, Pearson Correlation
	Coverage
	Pairs []ScoredPair // all of the test, in its order

	sign float64
}

// Ratings correlates the scores of pairs with their ratings.
func (e *Evaluator) Ratings(ctx context.Context, test Ratings) (RatingsResult, error) {
	items := make([][]string, len(test))
	for i, p := range test {
		items[i] = []string{p.A, p.B}
	}
	rows, coverage := e.lookUp(items, 0)
	return e.correlate(ctx, test, rows, coverage)
}

// Documents correlates the scores of all pairs of rows with a square matrix of
// ratings, which has the rows in the same order. It reads the triangle above the
// diagonal, or the one below if that is all zeros. A zero vector is a missing document.
func (e *Evaluator) Documents(ctx context.Context, ratings mat.Matrix) (RatingsResult, error) {
	n, _ := e.vectors.Dims()
	if rows, cols := ratings.Dims(); rows != n || cols != n {
		return RatingsResult{}, fmt.Errorf("eval: there are %d documents, but %d × %d ratings", n, rows, cols)
	}
	coverage, labels, known := Coverage{Treatment: e.options.Missing}, e.vectors.RowLabels(), make([]int, n)
	for i := range known {
		vector, err := e.index.Vector(similarity.Row(i))
		if err != nil {
			return RatingsResult{}, err
		}
		if known[i] = i; floats.Norm(vector, 1) == 0 {
			known[i], coverage.Unknown = unknown, append(coverage.Unknown, labels.Label(i))
		}
	}
	var upper, lower Ratings
	var rows [][]int
	for i := range n {
		for j := i + 1; j < n; j++ {
			a, b := labels.Label(i), labels.Label(j)
			upper, lower = append(upper, Pair{a, b, ratings.At(i, j)}), append(lower, Pair{a, b, ratings.At(j, i)})
			if rows = append(rows, []int{known[i], known[j]}); !covered(rows[len(rows)-1]) {
				coverage.Missing++
			}
		}
	}
	if coverage.Items = len(rows); !slices.ContainsFunc(upper, func(p Pair) bool { return p.Rating != 0 }) {
		upper = lower
	}
	return e.correlate(ctx, upper, rows, coverage)
}

func (e *Evaluator) correlate(ctx context.Context, test Ratings, rows [][]int, c Coverage) (RatingsResult, error) {
	var known [][2]int
	for i, pair := range rows {
		if p := test[i]; math.IsNaN(p.Rating) || math.IsInf(p.Rating, 0) {
			return RatingsResult{}, fmt.Errorf("eval: %q and %q have the rating %v", p.A, p.B, p.Rating)
		}
		if covered(pair) {
			known = append(known, [2]int(pair))
		}
	}
	if err := e.need(2, c, "pairs"); err != nil {
		return RatingsResult{}, err
	}
	scores, err := e.scores(ctx, known)
	if err != nil {
		return RatingsResult{}, err
	}
	r := RatingsResult{Coverage: c, Pairs: make([]ScoredPair, len(test)), sign: e.sign()}
	substitute := 0.0
	if low, high := slices.Min(scores), slices.Max(scores); c.Treatment == Worst && r.sign > 0 {
		substitute = low - (high-low)/10
	} else if c.Treatment == Worst {
		substitute = high + (high-low)/10
	}
	for i, pair := range test {
		if r.Pairs[i] = (ScoredPair{pair, substitute, !covered(rows[i])}); !r.Pairs[i].Missing {
			r.Pairs[i].Score, scores = scores[0], scores[1:]
		}
	}
	human, model := r.columns(r.counts)
	if err := checkVary(human, model); err != nil {
		return RatingsResult{}, err
	}
	r.Spearman, r.Pearson = spearman(human, model), pearson(human, model)
	return r, nil
}

// counts reports whether pair i enters the correlations.
func (r RatingsResult) counts(i int) bool { return !r.Pairs[i].Missing || r.Treatment != Skip }

// columns returns the ratings of the chosen pairs, and their scores with the closest highest.
func (r RatingsResult) columns(choose func(i int) bool) (human, model []float64) {
	for i, p := range r.Pairs {
		if choose(i) {
			human, model = append(human, p.Rating), append(model, r.sign*p.Score)
		}
	}
	return human, model
}

func checkVary(human, model []float64) error {
	switch {
	case len(human) < 2:
		return fmt.Errorf("eval: %w: %d pairs have a score", ErrUndefined, len(human))
	case !varies(human):
		return fmt.Errorf("eval: %w: all %d pairs have the same rating", ErrUndefined, len(human))
	case !varies(model):
		return fmt.Errorf("eval: %w: all %d pairs have the same score", ErrUndefined, len(human))
	}
	return nil
}

// A Comparison is the paired test of two models on the same ratings.
type Comparison struct {
	Pairs      int      // the number that both have scored, on which the rest is measured
	A, B       float64  // Spearman's ρ of each
	Difference Estimate // A − B
	P          float64  // two-sided, for the hypothesis that they are equally good
}

// Compare tests whether two models differ in Spearman's ρ. The standard error of
// the difference comes from a bootstrap with a fixed seed, which draws the same
// pairs for both. That assumes nothing about the distribution of the scores, but
// takes the pairs as independent.
func Compare(ctx context.Context, a, b RatingsResult) (Comparison, error) {
	if !slices.EqualFunc(a.Pairs, b.Pairs, func(p, q ScoredPair) bool { return p.Pair == q.Pair }) {
		return Comparison{}, errors.New("eval: the two results are not of the same ratings")
	}
	both := func(i int) bool { return a.counts(i) && b.counts(i) }
	human, x := a.columns(both)
	_, y := b.columns(both)
	for _, model := range [][]float64{x, y} {
		if err := checkVary(human, model); err != nil {
			return Comparison{}, err
		}
	}
	h, first, second := newOrder(human), newOrder(x), newOrder(y)
	rhos := func(copies []float64) (a, b float64) {
		ranks := h.ranks(copies)
		return stat.Correlation(ranks, first.ranks(copies), copies), stat.Correlation(ranks, second.ranks(copies), copies)
	}
	const resamples = 2000
	n, random := len(human), rand.New(rand.NewPCG(1, 1))
	copies, differences := make([]float64, n), make([]float64, 0, resamples)
	for range resamples {
		if err := ctx.Err(); err != nil {
			return Comparison{}, err
		}
		clear(copies)
		for range n {
			copies[random.IntN(n)]++
		}
		if a, b := rhos(copies); !math.IsNaN(a - b) { // a tiny sample may draw only ties
			differences = append(differences, a-b)
		}
	}
	c := Comparison{Pairs: n, P: 1}
	c.A, c.B = rhos(nil)
	d, spread, t := c.A-c.B, stat.StdDev(differences, nil), distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}
	c.Difference = Estimate{d, max(d-t.Quantile(0.975)*spread, -2), min(d+t.Quantile(0.975)*spread, 2)}
	if d != 0 {
		// No paired test is surer than n tosses of a coin that all fall one way.
		c.P = max(2*t.CDF(-math.Abs(d)/spread), math.Ldexp(2, -n))
	}
	return c, nil
}
