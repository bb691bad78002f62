package topics

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/randproj"
	"github.com/semspace/semspace/svd"
)

// factors are what every kind of model comes down to.
type factors struct {
	terms, documents side
	shares           []float64
}

// A side has a row of weights for each term or each document, and a column for each topic.
type side struct {
	weights      mat.Matrix
	rows, topics int
	labels       *dsm.Vocab
}

func newSide(weights mat.Matrix, labels *dsm.Vocab) side {
	rows, topics := weights.Dims()
	return side{weights, rows, topics, labels}
}

type factorization interface {
	dsm.Model
	Components() dsm.Vectors
}

func factorsOf(ctx context.Context, m dsm.Model) (*factors, error) {
	f := new(factors)
	_, projected := dsm.Step[*randproj.Model](m)
	if step, ok := dsm.Step[factorization](m); ok {
		components := step.Components()
		m, f.terms = step, newSide(components.T(), components.ColLabels())
		if weighted, ok := step.(interface{ Weights() []float64 }); ok {
			f.shares = weighted.Weights()
		}
	} else if step, ok := dsm.Step[*svd.Model](m); ok {
		columns, err := step.ColumnSpace(ctx)
		if err != nil {
			return nil, err
		}
		m, f.terms = step, newSide(columns, columns.RowLabels())
		if f.shares = step.Explained(); f.shares == nil {
			f.shares = step.Values()
			floats.Mul(f.shares, f.shares)
			normalize(f.shares)
		}
		f.shares = f.shares[len(f.shares)-f.terms.topics:] // past the skipped dimensions
	} else {
		return nil, fmt.Errorf("%w; it needs a factorization such as SVD, NMF, PLSA or LDA", ErrNoTopics)
	}
	if projected && f.terms.labels == nil {
		return nil, fmt.Errorf("%w, since a random projection has mixed up the terms; fit it without one", ErrNoTopics)
	}
	f.documents.topics = f.terms.topics
	if vectors := m.Vectors(); vectors != nil {
		f.documents = newSide(vectors, vectors.RowLabels())
	}
	if f.shares == nil {
		if f.shares = f.terms.sums(); f.documents.rows > 0 {
			floats.Mul(f.shares, f.documents.sums())
		}
		normalize(f.shares)
	}
	return f, nil
}

func normalize(shares []float64) {
	if total := floats.Sum(shares); total > 0 {
		floats.Scale(1/total, shares)
	}
}

// sums returns the sum of each topic's absolute weights.
func (s side) sums() []float64 {
	sums := make([]float64, s.topics)
	for i := range s.rows {
		for k := range sums {
			sums[k] += math.Abs(s.weights.At(i, k))
		}
	}
	return sums
}

// leaders returns, for each topic, the n rows with the most positive weights and
// the n with the most negative, after each row's weights are multiplied by its boost.
func (s side) leaders(ctx context.Context, n int, boost func(weights []float64) float64) ([][2][]Entry, error) {
	n = min(n, s.rows)
	lists, weights := make([][2]shortlist, s.topics), make([]float64, s.topics)
	for i := range s.rows {
		if i%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for k := range weights {
			weights[k] = s.weights.At(i, k)
		}
		factor := boost(weights)
		for k, w := range weights {
			list := &lists[k][math.Float64bits(w)>>63]
			if score := math.Abs(w) * factor; score > list.floor {
				if list.entries = append(list.entries, candidate{i, w, score}); len(list.entries) == 2*n {
					list.cut(n)
				}
			}
		}
	}
	leaders := make([][2][]Entry, s.topics)
	for k := range lists {
		for sign, list := range lists[k] {
			list.cut(n)
			for _, c := range list.entries {
				leaders[k][sign] = append(leaders[k][sign], Entry{c.row, s.labels.Label(c.row), c.weight})
			}
		}
	}
	return leaders, nil
}

type candidate struct {
	row           int
	weight, score float64
}

// A shortlist gathers the rows that score above its floor.
type shortlist struct {
	entries []candidate
	floor   float64
}

// cut keeps the best n, in order.
func (l *shortlist) cut(n int) {
	slices.SortFunc(l.entries, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), a.row-b.row) })
	if len(l.entries) > n {
		l.entries, l.floor = l.entries[:n], l.entries[n-1].score
	}
}
