package lda_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/lda"
)

// plainMixture runs EM to its end, token by token.
func plainMixture(m *lda.Model, tokens []int) []float64 {
	mixture := m.Alpha()
	for range 300 {
		next := m.Alpha()
		for _, j := range tokens {
			odds := mat.Col(nil, j, m.Components())
			floats.Mul(odds, mixture)
			floats.AddScaled(next, 1/floats.Sum(odds), odds)
		}
		mixture = next
	}
	floats.Scale(1/floats.Sum(mixture), mixture)
	return mixture
}

func TestProjectionAndPerplexityAgreeWithPlainEM(t *testing.T) {
	p := newPlant(3, 300, 0.05, slices.Repeat([]float64{0.2}, 5)...)
	training, _ := p.documents(300, 50)
	fresh, _ := p.documents(20, 41)
	m := must(lda.Gibbs{Topics: 5, Sweeps: 60}.Fit(t.Context(), training))
	_, cols := training.Dims()
	matched := must(dsm.MatchColumns(t.Context(), fresh, cols, training.ColLabels()))
	projected := must(m.Project(t.Context(), fresh))
	var logs, predicted float64
	for i := range 20 {
		var tokens []int
		matched.DoRowNonZero(i, func(_, j int, count float64) { tokens = append(tokens, slices.Repeat([]int{j}, int(count))...) })
		if got, want := mat.Row(nil, i, projected), plainMixture(m, tokens); !floats.EqualApprox(got, want, 2e-3) {
			t.Errorf("row %d is %.4f, want %.4f", i, got, want)
		}
		var halves [2][]int
		for at, j := range tokens {
			halves[at%2] = append(halves[at%2], j)
		}
		mixture := plainMixture(m, halves[0])
		for _, j := range halves[1] {
			logs, predicted = logs+math.Log(floats.Dot(mixture, mat.Col(nil, j, m.Components()))), predicted+1
		}
	}
	got, want := must(m.Perplexity(t.Context(), fresh)), math.Exp(-logs/predicted)
	if math.Abs(got/want-1) > 1e-3 {
		t.Errorf("the perplexity is %v, want %v", got, want)
	}
	if one := must(must(lda.Gibbs{Topics: 1}.Fit(t.Context(), training)).Perplexity(t.Context(), fresh)); got > 0.7*one {
		t.Errorf("five topics have the perplexity %.1f, and one has %.1f", got, one)
	}
}

func TestRowWithoutKnownWords(t *testing.T) {
	m := must(lda.Gibbs{Topics: 2}.Fit(t.Context(), mat.NewDense(2, 3, []float64{9, 0, 1, 0, 0, 4})))
	row := mat.NewDense(1, 3, []float64{0, 5, 0})
	if got := mat.Row(nil, 0, must(m.Project(t.Context(), row))); !slices.Equal(got, []float64{0, 0}) {
		t.Errorf("got %v", got)
	}
	if p, err := m.Perplexity(t.Context(), row); err == nil {
		t.Errorf("the perplexity of nothing is %v", p)
	}
}

func BenchmarkProject(b *testing.B) {
	docs, _ := newPlant(1, 5000, 0.02, slices.Repeat([]float64{0.1}, 50)...).documents(4000, 80)
	m := must(lda.Gibbs{Topics: 100, Sweeps: 30}.Fit(b.Context(), docs))
	for b.Loop() {
		must(m.Project(b.Context(), docs))
	}
}
