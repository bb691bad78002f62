package topics_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/lda"
	"github.com/semspace/semspace/nmf"
	"github.com/semspace/semspace/randproj"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/topics"
	"github.com/semspace/semspace/weighting"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// product is a user's own factorization.
type product struct{ w, h *dsm.Space }

func (p product) Vectors() dsm.Vectors    { return p.w }
func (p product) Components() dsm.Vectors { return p.h }
func (product) Project(context.Context, mat.Matrix) (dsm.Vectors, error) {
	return nil, errors.ErrUnsupported
}

func indices(entries []topics.Entry) (list []int) {
	for _, e := range entries {
		list = append(list, e.Index)
	}
	return list
}

func TestSharesTiesZerosAndLift(t *testing.T) {
	m := product{must(dsm.NewSpace(3, 2, []float32{1, 0, 2, 1, 0, 1})), must(dsm.NewSpace(2, 4, []float32{5, 2, 2, 0, 6, 0, 1, 3}))}
	list := must(topics.List(t.Context(), m, topics.Options{Terms: math.MaxInt}))
	if got := topics.Words(list); !slices.Equal(got[0], []string{"0", "1", "2"}) || !slices.Equal(got[1], []string{"0", "3", "2"}) {
		t.Errorf("the terms are %q", got)
	}
	if first := list[0]; math.Abs(first.Share-27.0/47) > 1e-12 || !slices.Equal(indices(first.Documents), []int{1, 0}) || first.Opposite.Terms != nil {
		t.Errorf("the first topic is %+v", first)
	}
	lifted := must(topics.List(t.Context(), m, topics.Options{Terms: 1, Lift: 1}))
	if a, b := lifted[0].Terms[0], lifted[1].Terms[0]; a.Index != 1 || a.Weight != 2 || b.Index != 3 {
		t.Errorf("with lift the leaders are %+v and %+v", a, b)
	}
}

func TestRandomDimensionsAreNoTerms(t *testing.T) {
	chain := dsm.Pipeline{randproj.Projection{Dims: 50}, svd.Exact{Rank: 1}}
	m := must(chain.Fit(t.Context(), mat.NewDense(2, 2, []float64{1, 2, 3, 4})))
	if list, err := topics.List(t.Context(), m, topics.Options{}); !errors.Is(err, topics.ErrNoTopics) {
		t.Errorf("got %v and %v", list, err)
	}
}

func TestPolesOfAnSVD(t *testing.T) {
	random, a := rand.New(rand.NewPCG(1, 0)), mat.NewDense(80, 60, nil)
	a.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, a)
	model := must(svd.Exact{Rank: 4, Skip: 1, Tol: 1e-9}.Fit(t.Context(), a))
	list := must(topics.List(t.Context(), model, topics.Options{Terms: 5, Documents: 5}))
	if len(list) != 3 {
		t.Fatalf("there are %d topics", len(list))
	}
	for k, topic := range list {
		if want := math.Pow(model.Values()[k+1]/mat.Norm(a, 2), 2); math.Abs(topic.Share-want) > 1e-9 {
			t.Errorf("share %d is %v, want %v", k, topic.Share, want)
		}
		check := func(vectors mat.Matrix, positive, negative []topics.Entry) {
			weights := mat.Col(nil, k+1, vectors)
			order := make([]int, len(weights))
			for i := range order {
				order[i] = i
			}
			slices.SortFunc(order, func(i, j int) int { return cmp.Compare(weights[i], weights[j]) })
			lowest := slices.Clone(order[:5])
			if slices.Reverse(order); !slices.Equal(indices(positive), order[:5]) || !slices.Equal(indices(negative), lowest) || negative[0].Weight >= 0 {
				t.Errorf("topic %d has the poles %v and %v, want %v and %v", k, positive, negative, order[:5], lowest)
			}
		}
		check(model.V(), topic.Terms, topic.Opposite.Terms)
		check(model.U(), topic.Documents, topic.Opposite.Documents)
	}
}

func TestPipelinesAndTrimmedModels(t *testing.T) {
	a := mat.NewDense(4, 4, []float64{30, 20, 0, 0, 20, 10, 0, 0, 0, 0, 4, 6, 0, 0, 3, 7})
	for _, r := range []dsm.Reducer{svd.Exact{Rank: 2}, nmf.Frobenius{Rank: 2}, nmf.PLSA{Rank: 2}, lda.Gibbs{Topics: 2}} {
		model := must(dsm.Pipeline{weighting.Transform{Curve: weighting.Log}, r}.Fit(t.Context(), a))
		trimmed := model.Steps()[1].(dsm.Trimmer).Trim()
		for m, documents := range map[dsm.Model]int{model: 2, trimmed: 0} {
			list := must(topics.List(t.Context(), m, topics.Options{Terms: 2, Documents: 2}))
			if !slices.Equal(indices(list[0].Terms), []int{0, 1}) || !slices.Equal(indices(list[1].Terms), []int{3, 2}) || len(list[1].Documents) != documents {
				t.Errorf("%T: %+v", r, list)
			}
		}
		for _, o := range []topics.Options{{Terms: -1}, {Documents: -1}, {Lift: 2}, {Lift: math.NaN()}} {
			if _, err := topics.List(t.Context(), model, o); err == nil {
				t.Errorf("%+v is accepted", o)
			}
		}
		for _, m := range []dsm.Model{model.Steps()[0], nil} {
			if _, err := topics.List(t.Context(), m, topics.Options{}); !errors.Is(err, topics.ErrNoTopics) {
				t.Errorf("%T: %v", m, err)
			}
		}
	}
}

func BenchmarkList(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	space := func(rows, cols int) *dsm.Space {
		cells := make([]float32, rows*cols)
		for i := range cells {
			cells[i] = random.Float32()
		}
		return must(dsm.NewSpace(rows, cols, cells))
	}
	m := product{space(100_000, 100), space(100, 50_000)}
	for b.Loop() {
		must(topics.List(b.Context(), m, topics.Options{}))
	}
}
