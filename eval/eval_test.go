package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/similarity"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

// compass has a unit vector for each pair of a word and an angle in degrees.
func compass(text string) *dsm.Space {
	var words []string
	var data []float32
	for pair := range slices.Chunk(strings.Fields(text), 2) {
		sin, cos := math.Sincos(must(strconv.ParseFloat(pair[1], 64)) * math.Pi / 180)
		words, data = append(words, pair[0]), append(data, float32(cos), float32(sin))
	}
	return must(must(dsm.NewSpace(len(words), 2, data)).WithLabels(must(dsm.NewVocab(words)), nil))
}

// randomSpace labels its rows w0, w1 and so on.
func randomSpace(rows, cols int) *dsm.Space {
	random, words, data := rand.New(rand.NewPCG(1, 2)), make([]string, rows), make([]float32, rows*cols)
	for i := range data {
		data[i] = float32(random.NormFloat64())
	}
	for i := range words {
		words[i] = fmt.Sprint("w", i)
	}
	return must(must(dsm.NewSpace(rows, cols, data)).WithLabels(must(dsm.NewVocab(words)), nil))
}

func evaluator(v dsm.Vectors, o Options) *Evaluator { return must(New(context.Background(), v, o)) }

// The figures are those of SciPy's spearmanr, pearsonr and binomtest.
func TestStatistics(t *testing.T) {
	x, y := []float64{1, 2, 2, 3, 5, 5, 5, 9}, []float64{2, 1, 4, 4, 3, 8, 6, 7}
	rho, r, share := spearman(x, y), pearson(x, y), proportion(7, 20)
	got := []float64{rho.Value, rho.P, r.Value, r.P, r.Low, r.High, share.Low, share.High}
	if want := []float64{0.7347919232, 0.0378500065, 0.7291110034, 0.0401457578, 0.0502618476, 0.9471517650, 0.1811918241, 0.5671457233}; !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("got %v, want %v", got, want)
	}
	floats.Scale(1e200, x)
	if huge := pearson(x, y); !near(huge.Value, r.Value, 1e-12) {
		t.Errorf("at a large scale r is %v", huge.Value)
	}
	for n := 2; n < 6; n++ {
		line := []float64{1, 2, 3, 4, 5}[:n]
		if c := pearson(line, line); math.IsNaN(c.Low+c.High+c.P) || !near(c.Value, 1, 1e-12) {
			t.Errorf("%d points on a line give %+v", n, c)
		}
	}
}

func TestDistancesReadAsSimilaritiesDo(t *testing.T) {
	v := compass("a 0 b 10 c 40 d 100")
	test := Ratings{{"a", "b", 9}, {"a", "c", 5}, {"a", "d", 2}, {"a", "x", 1}}
	for _, o := range []Options{{}, {Measure: similarity.Angle}, {Measure: similarity.Euclidean}, {Ranking: similarity.ForwardRank}} {
		for _, o.Missing = range []Treatment{Skip, Worst} {
			for _, v := range []dsm.Vectors{v, must(dsm.AsMatrix(t.Context(), v))} {
				r := must(evaluator(v, o).Ratings(t.Context(), test))
				if !near(r.Spearman.Value, 1, 1e-12) || r.Missing != 1 || r.Treatment != o.Missing || !slices.Equal(r.Unknown, []string{"x"}) {
					t.Errorf("%+v: %+v", o, r)
				}
			}
		}
	}
}

func TestSpellingCostsNoCoverage(t *testing.T) {
	v := compass("Paris 0 apple 10 Apple 20 new_york 30 café 40 vitamin 50 PARIS 60")
	for words, want := range map[string][]int{
		"paris,APPLE,Apple,New York,cafe\u0301,vitamin-a": {0, 1, 2, 3, 4, unknown},
		"paris_N,apple-n,pear_N":                          {0, 1, unknown},
	} {
		if rows, _ := evaluator(v, Options{}).lookUp([][]string{strings.Split(words, ",")}, 0); !slices.Equal(rows[0], want) {
			t.Errorf("%s are the rows %v, not %v", words, rows[0], want)
		}
	}
	if rows, _ := evaluator(v, Options{Verbatim: true}).lookUp([][]string{{"paris", "Paris"}}, 0); !slices.Equal(rows[0], []int{unknown, 0}) {
		t.Errorf("verbatim: %v", rows)
	}
}

func TestNoResultIsAnError(t *testing.T) {
	for _, missing := range []Treatment{Skip, Worst} {
		e := evaluator(compass("a 0 b 10 c 20"), Options{Missing: missing})
		for _, task := range []Task{
			Ratings{}, Ratings{{"a", "b", 1}, {"x", "y", 2}}, Ratings{{"a", "b", 1}, {"a", "c", 1}}, Ratings{{"a", "b", 1}, {"b", "a", 2}},
			Choices{}, Choices{{"x", "a", []string{"b"}}}, Analogies{}, Analogies{{"", "a", "b", "c", "x"}},
			Categories{}, Categories{{"a", "one"}, {"b", "One"}, {"x", "two"}},
		} {
			if _, _, err := task.Score(t.Context(), e); !errors.Is(err, ErrUndefined) {
				t.Errorf("%v: %v", task, err)
			}
		}
	}
	for _, o := range []Options{{Missing: "drop"}, {Missing: Zero, Measure: similarity.Angle}, {Ranking: "up"}, {Analogy: "sum"}, {Candidates: -1}, {Measure: "near"}} {
		if _, err := New(t.Context(), compass("a 0"), o); err == nil {
			t.Errorf("%+v is accepted", o)
		}
	}
}

// noisy returns results for two models whose scores are the ratings plus noise of the given sizes.
func noisy(random *rand.Rand, pairs int, first, second float64) (a, b RatingsResult) {
	a.sign, b.sign = 1, 1
	for range pairs {
		p, shared := Pair{Rating: random.NormFloat64()}, random.NormFloat64()
		a.Pairs = append(a.Pairs, ScoredPair{Pair: p, Score: p.Rating + shared + first*random.NormFloat64()})
		b.Pairs = append(b.Pairs, ScoredPair{Pair: p, Score: p.Rating + shared + second*random.NormFloat64()})
	}
	return a, b
}

func TestCompare(t *testing.T) {
	random, alarms := rand.New(rand.NewPCG(3, 4)), 0
	const runs = 200
	for range runs {
		a, b := noisy(random, 50, 0.7, 0.7)
		if must(Compare(t.Context(), a, b)).P < 0.1 {
			alarms++
		}
	}
	if alarms < runs/25 || alarms > runs/6 {
		t.Errorf("equal models differ at the 10%% level in %d of %d runs", alarms, runs)
	}
	a, b := noisy(random, 300, 0.2, 1.5)
	b.Treatment, b.Pairs[0].Missing = Skip, true
	if c := must(Compare(t.Context(), a, b)); c.P > 1e-3 || c.Difference.Low <= 0 || c.Pairs != 299 {
		t.Errorf("a better model: %+v", c)
	}
	if c := must(Compare(t.Context(), a, a)); c.P != 1 || c.Difference != (Estimate{}) {
		t.Errorf("a model and itself: %+v", c)
	}
	if b.Pairs[0].A = "other"; func() error { _, err := Compare(t.Context(), a, b); return err }() == nil {
		t.Error("results of different tests are compared")
	}
}

func TestDocuments(t *testing.T) {
	v := must(dsm.NewSpace(4, 2, []float32{1, 0, 1, 1, -1, 2, 0, 0}))
	upper := mat.NewDense(4, 4, []float64{1, 0.9, 0.1, 0.5, 0, 1, 0.4, 0.5, 0, 0, 1, 0.5, 0, 0, 0, 1})
	for _, ratings := range []mat.Matrix{upper, upper.T()} {
		if r := must(evaluator(v, Options{}).Documents(t.Context(), ratings)); !near(r.Spearman.Value, 1, 1e-12) || r.Items != 6 || r.Missing != 3 {
			t.Errorf("%+v", r)
		}
	}
	if _, err := evaluator(v, Options{}).Documents(t.Context(), upper.Slice(0, 3, 0, 3)); err == nil {
		t.Error("too few ratings are accepted")
	}
}

func TestChoices(t *testing.T) {
	v := compass("big 0 large 10 twin 10 huge 20 red 90")
	test := Choices{
		{"big", "large", []string{"red", "huge"}}, {"big", "huge", []string{"red", "large"}}, {"big", "large", []string{"twin"}},
		{"big", "large", []string{"x", "red"}}, {"x", "large", []string{"red"}}, {"big", "x", []string{"red"}},
	}
	for o, want := range map[Options]float64{{}: 1. / 3, {Measure: similarity.Angle}: 1. / 3, {Missing: Worst}: 2. / 6, {Missing: Zero}: 2. / 6} {
		if r := must(evaluator(v, o).Choices(t.Context(), test)); r.Accuracy.Value != want || r.Missing != 3 || r.Treatment == Zero {
			t.Errorf("%+v: %+v", o, r)
		}
	}
}

func TestAnalogiesAgreeWithBruteForce(t *testing.T) {
	const rows, candidates = 60, 50
	v, random := randomSpace(rows, 4), rand.New(rand.NewPCG(5, 6))
	cos := func(i, j int) float64 {
		x, y := mat.Row(nil, i, v), mat.Row(nil, j, v)
		return floats.Dot(x, y) / floats.Norm(x, 2) / floats.Norm(y, 2)
	}
	test := Analogies{{"beyond", "w0", "w1", "w2", "w55"}}
	for range 40 {
		abc, scores := random.Perm(candidates)[:3], make([]float64, candidates)
		for d := range scores {
			if scores[d] = cos(d, abc[1]) - cos(d, abc[0]) + cos(d, abc[2]); slices.Contains(abc, d) {
				scores[d] = -9
			}
		}
		word, best := v.RowLabels().Label, floats.MaxIdx(scores)
		test = append(test, Analogy{"right", word(abc[0]), word(abc[1]), word(abc[2]), word(best)}, Analogy{"wrong", word(abc[0]), word(abc[1]), word(abc[2]), word((best + 1) % candidates)})
	}
	r := must(evaluator(v, Options{Candidates: candidates, Measure: similarity.Manhattan}).Analogies(t.Context(), test))
	if s := r.Sections; r.Accuracy.Value != 0.5 || r.Missing != 1 || s[0].Scored() != 0 || s[0].Unknown[0] != "w55" || s[1].Correct != 40 || s[2].Correct != 0 {
		t.Errorf("%+v", r)
	}
}

func TestAnalogiesSeeThroughCase(t *testing.T) {
	v, test := compass("man 0 woman 1 king 60 King 61 Queen 63 queen 70"), Analogies{{"", "man", "woman", "king", "queen"}}
	for verbatim, want := range map[bool]int{false: 1, true: 0} {
		if r := must(evaluator(v, Options{Verbatim: verbatim}).Analogies(t.Context(), test)); r.Correct != want {
			t.Errorf("Verbatim %v: %+v", verbatim, r)
		}
	}
}

func TestCategories(t *testing.T) {
	v := compass("cat 0 dog 5 cow 9 car 80 bus 85 bat 88")
	test := Categories{{"cat", "animal"}, {"dog", "Animal"}, {"cow", "animal"}, {"car", "vehicle"}, {"bus", "vehicle"}, {"bat", "animal"}, {"yak", "animal"}, {"tram", "vehicle"}}
	third := math.Log2(3) - 2./3 // the entropy of 1 to 2
	for o, want := range map[Options][2]float64{{}: {5. / 6, third / 2}, {Measure: similarity.Dot}: {5. / 6, third / 2}, {Missing: Worst}: {6. / 8, (3*third + 2) / 8}} {
		for _, v := range []dsm.Vectors{v, must(dsm.AsMatrix(t.Context(), v))} {
			if r := must(evaluator(v, o).Categories(t.Context(), test)); !near(r.Purity, want[0], 1e-12) || !near(r.Entropy, want[1], 1e-12) || r.Clusters[6] != -1 {
				t.Errorf("%+v: %+v, want %v", o, r, want)
			}
		}
	}
}

// The textbook form tries every addition and then every swap, each by its total cost.
func TestPartitionIsTextbookPAM(t *testing.T) {
	const n = 40
	v, weights := randomSpace(n, 3), make([]float64, n)
	for i := range weights {
		weights[i] = math.Sqrt(float64(i + 1))
	}
	d := must(must(similarity.New(t.Context(), v, similarity.Angle)).Matrix(t.Context(), similarity.Rows(v)))
	assign := func(medoids []int) (clusters []int, cost float64) {
		for j := range n {
			var to []float64
			for _, m := range medoids {
				to = append(to, d.At(m, j))
			}
			clusters, cost = append(clusters, floats.MinIdx(to)), cost+weights[j]*floats.Min(to)
		}
		return clusters, cost
	}
	cost := func(medoids []int) float64 { _, c := assign(medoids); return c }
	for k := 2; k < 9; k++ {
		var medoids []int
		for before := math.Inf(1); len(medoids) < k || cost(medoids) < before; {
			var tried [][]int
			for i := range n {
				for m := range len(medoids) + 1 {
					if next := append(slices.Clone(medoids), i); len(medoids) < k {
						tried = append(tried, next)
					} else {
						next[m] = i
						tried, before = append(tried, next[:k]), cost(medoids)
					}
				}
			}
			medoids = slices.MinFunc(tried, func(a, b []int) int { return cmp.Compare(cost(a), cost(b)) })
		}
		want, _ := assign(medoids)
		if got := must(partition(t.Context(), d, weights, k)); !slices.Equal(got, want) {
			t.Errorf("%d clusters: got %v, want %v", k, got, want)
		}
	}
}

func BenchmarkTasks(b *testing.B) {
	v, random := randomSpace(20_000, 300), rand.New(rand.NewPCG(1, 1))
	word := func() string { return v.RowLabels().Label(random.IntN(2000)) }
	var ratings Ratings
	var analogies Analogies
	var categories Categories
	for i := range 3000 {
		ratings, analogies = append(ratings, Pair{word(), word(), random.Float64()}), append(analogies, Analogy{"", word(), word(), word(), word()})
		categories = append(categories, Member{word(), strconv.Itoa(i % 20)})
	}
	for _, task := range []Named[Task]{{"ratings", ratings}, {"analogies", analogies}, {"categories", categories}} {
		b.Run(task.Name, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := task.Value.Score(b.Context(), evaluator(v, Options{})); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
