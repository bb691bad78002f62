package similarity

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestCompositions(t *testing.T) {
	u, v := Word("u"), Word("v")
	for _, words := range layouts(t, [][]float64{{1, 2, 0}, {0, 3, 4}}, "u", "v") {
		x := must(New(t.Context(), words, Cosine))
		for name, c := range map[string]struct {
			query Query
			want  []float64
		}{
			"sum":         {Sum(u, v, Vector([]float64{0, -5, 1})), []float64{1, 0, 5}},
			"weighted":    {Sum(Scaled(0.5, u), Scaled(2, v)), []float64{0.5, 7, 8}},
			"product":     {Product(u, v), []float64{0, 6, 0}},
			"dilation":    {Dilation(u, v, 3), []float64{12, 39, 20}},
			"convolution": {Convolution(u, v), []float64{8, 3, 10}},
		} {
			if got := must(x.Vector(c.query)); !floats.EqualApprox(got, c.want, 1e-13) {
				t.Errorf("%s of %T: got %v, want %v", name, words, got, c.want)
			}
		}
	}
}

func TestSharedFeatures(t *testing.T) {
	for _, words := range layouts(t, [][]float64{{0, 1, 2, 2, 4}, {9, 2, 6, -6, 0}}) {
		got := must(must(New(t.Context(), words, Euclidean)).Shared(Row(0), Row(1), 5))
		lengths := 5 * math.Sqrt(157)
		if len(got) != 2 || got[0].Label != "2" || got[0].A != 2 || got[0].B != 6 || got[1].Column != 1 ||
			!near("", got[0].Contribution, 12/lengths) || !near("", got[1].Contribution, 2/lengths) {
			t.Errorf("%T: got %v", words, got)
		}
	}
}

func TestAnalogies(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	rows := awkwardRows(rng, 600, 25, true)
	var questions []Analogy
	var asked [][3]int
	for range 70 {
		a, b, c := rng.IntN(30), rng.IntN(30), rng.IntN(len(rows))
		questions, asked = append(questions, Analogy{fmt.Sprint(a), fmt.Sprint(b), fmt.Sprint(c)}), append(asked, [3]int{a, b, c})
	}
	definitions := map[AnalogyMethod]func(words [3]int, d []float64) float64{
		CosAdd: func(words [3]int, d []float64) float64 {
			target := make([]float64, len(d))
			for k, sign := range []float64{-1, 1, 1} {
				floats.AddScaled(target, ratio(sign, floats.Norm(rows[words[k]], 2), 0), rows[words[k]])
			}
			return define(Cosine, target, d)
		},
		CosMul: func(words [3]int, d []float64) float64 {
			s := func(k int) float64 { return (1 + define(Cosine, rows[words[k]], d)) / 2 }
			return s(1) * s(2) / (s(0) + 1e-6)
		},
	}
	for method, score := range definitions {
		for _, v := range layouts(t, rows) {
			x := must(New(t.Context(), v, Cosine))
			first := must(x.Analogies(t.Context(), questions[:1], method, Options{K: 3}))
			lists := must(x.Analogies(t.Context(), questions, method, Options{K: 3}))
			if !slices.Equal(first[0], lists[0]) {
				t.Errorf("%s of %T: %v alone and %v in a batch", method, v, first[0], lists[0])
			}
			for i, words := range asked {
				scores := make([]float64, len(rows))
				for d := range rows {
					if scores[d] = score(words, rows[d]); slices.Contains(words[:], d) {
						scores[d] = math.Inf(-1)
					}
				}
				sorted := slices.Sorted(slices.Values(scores))
				for k := range 3 {
					n, want := lists[i][k], sorted[len(rows)-1-k]
					if !floats.EqualApprox([]float64{n.Score, scores[n.Row]}, []float64{want, want}, 1e-8) || n.Label != strconv.Itoa(n.Row) {
						t.Fatalf("%s of %T, %v: answer %d is %v, want a score of %v", method, v, words, k, n, want)
					}
				}
			}
		}
	}
}

func TestTextVectors(t *testing.T) {
	ctx := t.Context()
	texts := [][]string{{"the", "cat", "emu", "the"}, {"emu"}, {"dog", "the"}, {"cat"}}
	for _, words := range layouts(t, [][]float64{{3, 3, 3}, {6, 0, 0}, {0, 9, 1}}, "the", "cat", "dog") {
		check := func(name string, got mat.Matrix, want mat.Matrix) {
			if !mat.EqualApprox(got, want, 1e-6) {
				t.Errorf("%s of %T:\n%v\nwant\n%v", name, words, mat.Formatted(got), mat.Formatted(want))
			}
		}
		check("centroids", must(Centroids(ctx, words, texts, nil)), mat.NewDense(4, 3, []float64{4, 2, 2, 0, 0, 0, 1.5, 6, 2, 6, 0, 0}))
		check("weighted", must(Centroids(ctx, words, texts, []float64{1, 0, 2})), mat.NewDense(4, 3, []float64{3, 3, 3, 0, 0, 0, 1, 7, 5.0 / 3, 0, 0, 0}))

		// With A = 0.1 and P = 0.8, 0.1 and 0.1, the weights are 1/9, 1/2 and 1/2.
		var means, along, want mat.Dense
		means.Mul(mat.NewDense(4, 3, []float64{2.0 / 27, 1.0 / 6, 0, 0, 0, 0, 1.0 / 18, 0, 0.25, 0, 0.5, 0}), words)
		var factors mat.SVD
		if !factors.Factorize(&means, mat.SVDThin) {
			t.Fatal("no dense SVD")
		}
		factors.VTo(&along)
		want.Product(&means, along.ColView(0), along.ColView(0).T())
		want.Sub(&means, &want)
		model := must(SIF{Frequencies: []float64{80, 10, 10}, A: 0.1}.Fit(ctx, words, texts))
		check("SIF", must(model.Embed(ctx, texts)), &want)
		check("SIF of one text", must(model.Embed(ctx, texts[2:3])), want.Slice(2, 3, 0, 3))
	}
}
