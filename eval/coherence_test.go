package eval_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/eval"
)

var (
	kitchenTexts = []string{
		"flour yeast oven bread salt water dough rise", "bread oven heat crust", "sail wind mast rope water salt boat",
		"wind rope knot", "salt flour dough water bread crust oven", "boat water wind bread",
	}
	kitchenTopics = [][]string{{"bread", "oven", "flour", "salt"}, {"wind", "rope", "boat", "oven"}}
)

func checkCoherence(t *testing.T, got eval.CoherenceResult, npmi, umass [2]float64) {
	t.Helper()
	for k, c := range append(got.Topics, got.Coherence) {
		want := eval.Coherence{NPMI: (npmi[0] + npmi[1]) / 2, UMass: (umass[0] + umass[1]) / 2, Pairs: 12}
		if k < 2 {
			want = eval.Coherence{NPMI: npmi[k], UMass: umass[k], Pairs: 6}
		}
		if math.Abs(c.NPMI-want.NPMI) > 1e-8 || math.Abs(c.UMass-want.UMass) > 1e-8 || c.Pairs != want.Pairs {
			t.Errorf("score %d is %+v, want %+v", k, c, want)
		}
	}
}

// The figures are those of gensim's CoherenceModel.
func TestCoherence(t *testing.T) {
	umass := [2]float64{-0.4141511083, -13.5844614978}
	counts, err := corpus.Count(t.Context(), corpus.Options{Kind: corpus.DocumentTerm}, corpus.Strings(kitchenTexts...))
	if err != nil {
		t.Fatal(err)
	}
	got, err := eval.DocumentCoherence(t.Context(), kitchenTopics, counts.Matrix)
	if err != nil {
		t.Fatal(err)
	}
	checkCoherence(t, got, [2]float64{0.4129586269, -0.2219970944}, umass)
	if got, err = eval.TextCoherence(t.Context(), kitchenTopics, eval.CoherenceOptions{Window: 4}, corpus.Strings(kitchenTexts...)); err != nil {
		t.Fatal(err)
	}
	checkCoherence(t, got, [2]float64{0.0493366727, -0.2939470067}, umass)
}

func TestCoherenceOfRepeatedAndMissingWords(t *testing.T) {
	score := func(window int, topics ...[]string) (eval.CoherenceResult, error) {
		return eval.TextCoherence(t.Context(), topics, eval.CoherenceOptions{Window: window}, corpus.Strings("a a b a x x x"))
	}
	// Of five windows, four have a, and three have b and a as well.
	got, err := score(3, []string{"a", "gone", "b"}, []string{"gone", "x"})
	if want := math.Log(0.6/(0.8*0.6)) / -math.Log(0.6); err != nil || math.Abs(got.NPMI-want) > 1e-9 || got.Pairs != 1 || !slices.Equal(got.Missing, []string{"gone"}) {
		t.Errorf("got %+v, %v; want the NPMI %v", got, err, want)
	}
	if got, err := score(0, []string{"a", "b"}); err != nil || got.NPMI != 0 || got.UMass != 0 {
		t.Errorf("words that are everywhere: %+v, %v", got, err)
	}
	if _, err := score(3, []string{"a", "gone"}, nil); !errors.Is(err, eval.ErrUndefined) {
		t.Errorf("no pair: %v", err)
	}
	if _, err := score(3, []string{"a", "b", "a"}); err == nil {
		t.Error("a word is accepted twice")
	}
	if _, err := score(1, []string{"a", "b"}); err == nil {
		t.Error("a window of one token is accepted")
	}
}
