package eval

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/similarity"
)

// A Member is a word and the class that people put it in.
type Member struct{ Word, Class string }

// Categories are a test such as that of Almuhareb and Poesio (2005).
type Categories []Member

// Score implements [Task] with the purity.
func (c Categories) Score(ctx context.Context, e *Evaluator) (float64, Coverage, error) {
	result, err := e.Categories(ctx, c)
	return result.Purity, result.Coverage, err
}

// A CategoriesResult tells how well clusters follow classes.
type CategoriesResult struct {
	// Purity is the share of the scored words that are in the largest class of their cluster.
	Purity float64
	// Entropy is that of the classes within a cluster, in bits, averaged over the scored words.
	Entropy float64
	Coverage
	// Clusters has a number from 0 for each word of the test, or −1 for an unknown one.
	Clusters []int
}

// maxClustered keeps the distances of all pairs within 2 GB.
const maxClustered = 15_000

// Categories clusters the words by partitioning around medoids (PAM), into as many
// clusters as the known words have classes. Classes that differ only in letter
// case are one. It takes up to 15,000 distinct known words.
func (e *Evaluator) Categories(ctx context.Context, test Categories) (CategoriesResult, error) {
	items := make([][]string, len(test))
	for i, m := range test {
		items[i] = []string{m.Word}
	}
	rows, coverage := e.lookUp(items, 0)
	if err := e.need(2, coverage, "words"); err != nil {
		return CategoriesResult{}, err
	}
	// A word that is listed several times is one point of that weight.
	var distinct []int
	var weights []float64
	points, knownClasses := map[int]int{}, map[string]bool{}
	for i, m := range test {
		if row := rows[i][0]; row != unknown {
			if _, ok := points[row]; !ok {
				points[row], distinct, weights = len(distinct), append(distinct, row), append(weights, 0)
			}
			weights[points[row]]++
			knownClasses[fold(m.Class)] = true
		}
	}
	switch {
	case len(distinct) > maxClustered:
		return CategoriesResult{}, fmt.Errorf("eval: %d words pass the limit of %d for clustering", len(distinct), maxClustered)
	case len(knownClasses) < 2:
		return CategoriesResult{}, fmt.Errorf("eval: %w: all known words are in one class", ErrUndefined)
	}
	distances, err := e.distances(ctx, distinct)
	if err != nil {
		return CategoriesResult{}, err
	}
	clusters, err := partition(ctx, distances, weights, min(len(knownClasses), len(distinct)))
	if err != nil {
		return CategoriesResult{}, err
	}
	r := CategoriesResult{Coverage: coverage.withoutZero(), Clusters: slices.Repeat([]int{unknown}, len(test))}
	for i := range test {
		if point, ok := points[rows[i][0]]; ok {
			r.Clusters[i] = clusters[point]
		}
	}
	r.judge(test)
	return r, nil
}

// distances compares all pairs of the rows. A similarity is turned round, and
// needs no offset, since PAM looks only at differences.
func (e *Evaluator) distances(ctx context.Context, rows []int) (_ *mat.Dense, err error) {
	var part dsm.Vectors
	if space, ok := e.vectors.(*dsm.Space); ok {
		part, err = space.Subset(ctx, dsm.ByIndex(rows), nil)
	} else if m, failed := dsm.AsMatrix(ctx, e.vectors); failed != nil {
		return nil, failed
	} else {
		part, err = m.Subset(ctx, dsm.ByIndex(rows), nil)
	}
	if err != nil {
		return nil, err
	}
	measure := e.index.Measure()
	if measure == similarity.Cosine {
		measure = similarity.Angle
	}
	index, err := similarity.New(ctx, part, measure)
	if err != nil {
		return nil, err
	}
	scores, err := index.Matrix(ctx, similarity.Rows(part))
	if err == nil && !measure.IsDistance() {
		scores.Scale(-1, scores)
	}
	return scores, err
}

func (r *CategoriesResult) judge(test Categories) {
	type cell struct {
		cluster int
		class   string
	}
	places, sizes := map[cell]int{}, make([][]float64, slices.Max(r.Clusters)+2) // unknown words come first
	for i, m := range test {
		c := cell{r.Clusters[i] + 1, fold(m.Class)}
		if r.Clusters[i] == unknown && r.Treatment == Skip {
			continue
		}
		if _, ok := places[c]; !ok {
			places[c], sizes[c.cluster] = len(sizes[c.cluster]), append(sizes[c.cluster], 0)
		}
		sizes[c.cluster][places[c]]++
	}
	for _, classes := range sizes {
		if size := floats.Sum(classes); size > 0 {
			r.Purity += slices.Max(classes)
			floats.Scale(1/size, classes)
			r.Entropy += size * max(stat.Entropy(classes), 0) / math.Ln2
		}
	}
	r.Purity /= float64(r.Scored())
	r.Entropy /= float64(r.Scored())
}
