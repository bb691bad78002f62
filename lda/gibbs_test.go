package lda_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/dsmtest"
	"github.com/semspace/semspace/lda"
)

func TestContract(t *testing.T) {
	dsmtest.TestReducer(t, lda.Gibbs{Topics: 8, Sweeps: 15}, dsmtest.Options{
		Decoders: lda.Decoders(), NonNegative: true,
		Invalid: []dsm.Reducer{
			lda.Gibbs{Topics: -1}, lda.Gibbs{Topics: 1 << 20}, lda.Gibbs{Sweeps: -1},
			lda.Gibbs{Alpha: -1}, lda.Gibbs{Eta: math.NaN()}, lda.Gibbs{Alpha: math.Inf(1)},
		},
	})
}

func TestPlantedTopicsAndPriors(t *testing.T) {
	const eta = 0.05
	p := newPlant(1, 400, eta, 0.4, 0.2, 0.2, 0.1, 0.1, 0.05)
	docs, mixtures := p.documents(1500, 60)
	m := must(lda.Gibbs{Topics: 6}.Fit(t.Context(), docs))
	checkDistributions(t, m.Components())
	checkDistributions(t, m.Vectors())
	var off float64
	for k, l := range p.match(t, m, 0.08) {
		if got := m.Alpha()[l]; math.Abs(got/p.alpha[k]-1) > 0.2 {
			t.Errorf("alpha %d is %.3f, want %v", k, got, p.alpha[k])
		}
		for i, mixture := range mixtures {
			off += math.Abs(m.Vectors().At(i, l)-mixture[k]) / 2 / float64(len(mixtures))
		}
	}
	if off > 0.08 {
		t.Errorf("the mixtures are off by %.3f on average", off)
	}
	// The model knows only the words that occur, which are the likelier ones.
	if m.Eta() < eta/1.5 || m.Eta() > 2*eta {
		t.Errorf("eta is %.3f, want about %v", m.Eta(), eta)
	}
	if shares := m.Weights(); !slices.IsSortedFunc(shares, func(a, b float64) int { return int(math.Copysign(1, b-a)) }) || math.Abs(shares[0]-0.4/1.05) > 0.03 {
		t.Errorf("the shares are %.3f", shares)
	}
}

// A single chain joins two of these topics, and splits another, for one seed in four.
func TestNoSeedJoinsTwoTopics(t *testing.T) {
	p := newPlant(5, 600, 0.05, slices.Repeat([]float64{0.1}, 12)...)
	docs, _ := p.documents(800, 60)
	for seed := range uint64(8) {
		p.match(t, must(lda.Gibbs{Topics: 12, Seed: seed}.Fit(t.Context(), docs)), 0.2)
	}
}

func TestCountsNeedNotBeSmallOrWhole(t *testing.T) {
	p := newPlant(2, 200, 0.05, 0.2, 0.2, 0.2)
	docs, _ := p.documents(200, 50)
	for _, scale := range []float64{0.37, 1e9 / 7} {
		scaled := must(docs.MapRows(t.Context(), func(i int, out []float64) error {
			_, counts := docs.Row(i)
			floats.ScaleTo(out, scale, counts)
			return nil
		}))
		m := must(lda.Gibbs{Topics: 3, Sweeps: 60}.Fit(t.Context(), scaled))
		checkDistributions(t, m.Components())
		p.match(t, m, 0.12)
	}
}

// With one topic the posterior is known: the counts of the words, plus the prior.
func TestOneTopicWithEmptyRowsAndColumns(t *testing.T) {
	a := mat.NewDense(3, 4, []float64{2, 0, 4, 6, 0, 0, 0, 0, 1, 0, 2, 3})
	m := must(lda.Gibbs{Topics: 1, Eta: 0.5}.Fit(t.Context(), a))
	if got, want := mat.Row(nil, 0, m.Components()), []float64{3.5 / 19.5, 0, 6.5 / 19.5, 9.5 / 19.5}; !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("the topic is %v, want %v", got, want)
	}
	if got := mat.Col(nil, 0, m.Vectors()); !floats.EqualApprox(got, []float64{1, 0, 1}, 1e-6) || m.Eta() != 0.5 {
		t.Errorf("the mixtures are %v and eta is %v", got, m.Eta())
	}
}

func TestMoreTopicsThanTheDataNeeds(t *testing.T) {
	a := mat.NewDense(3, 4, []float64{2, 1, 4, 3, 4, 2, 8, 6, 6, 3, 12, 9})
	for seed := range uint64(20) {
		m := must(lda.Gibbs{Topics: 3, Seed: seed + 1}.Fit(t.Context(), a))
		checkDistributions(t, m.Components())
		checkDistributions(t, m.Vectors())
		var words mat.Dense
		words.Mul(m.Vectors(), m.Components())
		for i := range 3 {
			if got := words.RawRowView(i); floats.Distance(got, []float64{0.2, 0.1, 0.4, 0.3}, math.Inf(1)) > 0.05 {
				t.Errorf("seed %d: row %d has the probabilities %.3f", seed+1, i, got)
			}
		}
	}
}

func TestSameBitsAtAnyWorkerCount(t *testing.T) {
	for _, rows := range []int{200, 2000} { // one block, and a grid of them
		a := mat.NewDense(rows, 30, nil)
		a.Apply(func(i, j int, _ float64) float64 { return float64((i*j + i + 2*j) % 5) }, a)
		var first *lda.Model
		for _, workers := range []int{1, 1, 2, 2, 8, 8} {
			m := must(lda.Gibbs{Topics: 4, Sweeps: 14, Seed: 7}.Fit(dsm.WithWorkers(t.Context(), workers), a))
			if first == nil {
				first = m
			}
			if !mat.Equal(m.Vectors(), first.Vectors()) || !mat.Equal(m.Components(), first.Components()) || m.Eta() != first.Eta() {
				t.Fatalf("%d rows: the model differs with %d workers", rows, workers)
			}
		}
		if mat.Equal(first.Components(), must(lda.Gibbs{Topics: 4, Sweeps: 14}.Fit(t.Context(), a)).Components()) {
			t.Error("another seed gives the same topics")
		}
	}
}

func TestNegativeCellIsNamed(t *testing.T) {
	var b dsm.Builder
	b.Add("blank", "tea", 0)
	b.Add("memo", "tea", 2)
	good := must(b.Matrix())
	b.Add("void", "tea", 0)
	b.Add("letter", "milk", -1)
	bad := must(b.Matrix())
	m := must(lda.Gibbs{Topics: 2}.Fit(t.Context(), good))
	_, fitErr := lda.Gibbs{}.Fit(t.Context(), bad)
	_, streamErr := lda.Stream{}.Fit(t.Context(), batches(good, bad))
	_, projectErr := m.Project(t.Context(), bad)
	_, perplexityErr := m.Perplexity(t.Context(), bad)
	for _, err := range []error{fitErr, streamErr, projectErr, perplexityErr} {
		if cell, ok := errors.AsType[*dsm.CellError](err); !ok || cell.Row != 3 || cell.Col != 1 || !strings.Contains(err.Error(), "milk") {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkGibbs(b *testing.B) {
	docs, _ := newPlant(1, 5000, 0.02, slices.Repeat([]float64{0.1}, 50)...).documents(4000, 80)
	for name, topics := range map[string]int{"10": 10, "100": 100, "1000": 1000} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(lda.Gibbs{Topics: topics, Sweeps: 30}.Fit(b.Context(), docs))
			}
		})
	}
}
