package lda_test

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/lda"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A plant draws documents just as LDA assumes.
type plant struct {
	topics [][]float64
	alpha  []float64
	source rand.Source
}

func newPlant(seed uint64, words int, eta float64, alpha ...float64) plant {
	p := plant{alpha: alpha, source: rand.NewPCG(seed, 1)}
	for range alpha {
		p.topics = append(p.topics, distmv.NewDirichlet(slices.Repeat([]float64{eta}, words), p.source).Rand(nil))
	}
	return p
}

// documents returns the counts, with columns in order of first use, and the true mixtures.
func (p plant) documents(n, length int) (*dsm.Matrix, [][]float64) {
	var (
		b        dsm.Builder
		words    []distuv.Categorical
		mixtures [][]float64
	)
	for _, topic := range p.topics {
		words = append(words, distuv.NewCategorical(topic, p.source))
	}
	for i := range n {
		mixtures = append(mixtures, distmv.NewDirichlet(p.alpha, p.source).Rand(nil))
		topic, name := distuv.NewCategorical(mixtures[i], p.source), fmt.Sprint("d", i)
		for range length {
			b.Add(name, fmt.Sprint(words[int(topic.Rand())].Rand()), 1)
		}
	}
	return must(b.Matrix()), mixtures
}

// match returns the fitted topic nearest to each planted one, and fails if one is
// further off than the given total variation.
func (p plant) match(t *testing.T, m *lda.Model, within float64) (nearest []int) {
	t.Helper()
	components := m.Components()
	for k, topic := range p.topics {
		distances := make([]float64, m.Topics())
		for l := range distances {
			for word, want := range topic {
				if j, ok := components.ColLabels().Index(fmt.Sprint(word)); ok {
					want -= components.At(l, j)
				}
				distances[l] += math.Abs(want) / 2
			}
		}
		if nearest = append(nearest, floats.MinIdx(distances)); floats.Min(distances) > within {
			t.Errorf("planted topic %d is %.3f from the nearest fitted one", k, floats.Min(distances))
		}
	}
	return nearest
}

func batches(list ...mat.Matrix) iter.Seq2[mat.Matrix, error] {
	return func(yield func(mat.Matrix, error) bool) {
		for _, batch := range list {
			if !yield(batch, nil) {
				return
			}
		}
	}
}

// checkDistributions fails unless every row is a probability distribution.
func checkDistributions(t *testing.T, v mat.Matrix) {
	t.Helper()
	rows, _ := v.Dims()
	for i := range rows {
		if row := mat.Row(nil, i, v); !(floats.Min(row) >= 0 && math.Abs(floats.Sum(row)-1) < 1e-5) {
			t.Fatalf("row %d has the sum %v and the least element %v", i, floats.Sum(row), floats.Min(row))
		}
	}
}
