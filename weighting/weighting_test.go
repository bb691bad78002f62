package weighting

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/semspace/semspace/dsm"
)

// The matrix is from Marco Kuhlmann's lecture on word embeddings.
func TestCheeseAndGoats(t *testing.T) {
	counts := mat.NewDense(4, 4, []float64{14, 7, 5, 1, 7, 12, 0, 0, 5, 0, 8, 12, 1, 0, 12, 2})
	wantRows(t, weigh(Association{Score: Ratio}, counts), 1e-5,
		[]float64{1.65158, 1.17349, 0.637037, 0.212346}, []float64{1.17349, 2.85873, 0, 0},
		[]float64{0.637037, 0, 1.1008, 2.752}, []float64{0.212346, 0, 2.752, 0.764444})
	wantRows(t, weigh(PPMI{}, counts), 1e-5,
		[]float64{0.501731, 0.159982, 0, 0}, []float64{0.159982, 1.05038, 0, 0},
		[]float64{0, 0, 0.0960372, 1.01233}, []float64{0, 0, 1.01233, 0})
}

func TestPPMIOfCellsThatAre32BitsApart(t *testing.T) {
	ppmi := weigh(PPMI{}, must(dsm.FromTriplets(70_000, 70_000, []int32{0, 61_356}, []int32{0, 47_296}, []float64{60_000, 20_000})))
	wantRows(t, mat.NewDense(1, 2, []float64{ppmi.At(0, 0) / math.Ln2, ppmi.At(61_356, 47_296) / math.Ln2}), 1e-5, []float64{0.415037, 2})
}

func TestPPMIComesAfterMergingRepeatedCells(t *testing.T) {
	counts := must(dsm.FromTriplets(2, 2, []int32{0, 0, 1, 0, 1}, []int32{0, 0, 1, 1, 1}, []float64{3, 4, 1, 2, 4}))
	wantRows(t, times(1/math.Ln2, weigh(PPMI{}, counts)), 1e-5, []float64{0.637430, 0}, []float64{0, 1})
}

func TestTabulatedLogarithmAgreesWithTheGeneralPath(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, scale := range []float64{1, 0.1, 1e160, 1e-170, 0x1p-1030} {
		counts := times(scale, zipfCounts(200, 300, 100_000))
		for range 5000 {
			counts.Set(random.IntN(200), random.IntN(300), scale*math.Floor(math.Exp(12*random.Float64())))
		}
		if fast, plain := weigh(PPMI{Smoothing: 0.75}, counts), weigh(Association{Func: pmi, Smoothing: 0.75}, counts); !mat.EqualApprox(fast, plain, 1e-12) {
			t.Errorf("the paths differ at scale %g", scale)
		}
	}
}

func TestLog1pIsAccurateAtEveryScale(t *testing.T) {
	for x := 1e-300; x < 1e300; x *= 1.37 {
		for _, x := range []float64{x, -x / (1.001 + 1.001*x)} {
			if got, want := log1p(x), math.Log1p(x); math.Abs(got/want-1) > 1e-15 {
				t.Fatalf("log1p(%v) = %v, want %v", x, got, want)
			}
		}
	}
}

func TestExtremeScalesChangeOnlyTheScale(t *testing.T) {
	for _, c := range []struct {
		reducer dsm.Reducer
		degree  float64 // the result scales as the input to this power
	}{
		{PPMI{Smoothing: 0.75}, 0}, {Association{Score: Dice}, 0}, {Association{Score: Ratio}, 0},
		{Association{Score: LocalMI}, 1}, {Association{Score: SimpleLL, Signed: true}, 1},
		{Association{Score: G2, Signed: true}, 1}, {Association{Score: ChiSquared, Signed: true}, 1},
		{Association{Score: TScore}, 0.5}, {Association{Score: ZScore, Signed: true}, 0.5},
		{TFIDF{}, 1}, {TFIDF{TF: RelativeTF}, 0}, {SMART{}, 0}, {Transform{Curve: Root}, 0.5},
		{Normalize{}, 0}, {Normalize{P: 1}, 0}, {Normalize{P: 3}, 0},
		{Scale{}, 0}, {Scale{Method: Standardize}, 0}, {Scale{Method: Center}, 1},
		{Select{By: Variance, Top: 3}, 1}, {Select{By: Information, Top: 3}, 1},
	} {
		for _, scale := range []float64{1e160, 1e-170} {
			got := times(math.Pow(scale, -c.degree), weigh(c.reducer, times(scale, animals())))
			if !mat.EqualApprox(got, weigh(c.reducer, animals()), 1e-10) {
				t.Errorf("%#v at scale %g:\n%v", c.reducer, scale, mat.Formatted(got))
			}
		}
	}
	for _, scale := range []float64{1e35, 1e-35} {
		space := must(dsm.AsSpace(t.Context(), times(scale, animals())))
		for _, r := range []dsm.Reducer{Normalize{}, Scale{Method: Standardize}} {
			if !mat.EqualApprox(weigh(r, space), weigh(r, animals()), 1e-6) {
				t.Errorf("%#v on a space of scale %g", r, scale)
			}
		}
	}
	_, err := PPMI{}.Fit(t.Context(), mat.NewDense(1, 2, []float64{1e308, 1e308}))
	wantError(t, err, "more than float64 can hold")
}

func TestIndependenceLeavesNoRoundingNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	rows, cols := make([]float64, 70), make([]float64, 900)
	for _, side := range [][]float64{rows, cols} {
		for i := range side {
			side[i] = 0.1 + random.Float64()
		}
	}
	for _, scale := range []float64{1, 1e160, 1e-170} {
		var independent mat.Dense
		independent.Outer(scale, mat.NewVecDense(len(rows), rows), mat.NewVecDense(len(cols), cols))
		for score, m := range measures {
			for _, signed := range []bool{false, true} {
				if n := sparse(weigh(Association{Score: score, Signed: signed}, &independent)).NNZ(); m.tests && n != 0 {
					t.Errorf("%s, signed %v, scale %g: %d cells of noise", score, signed, scale, n)
				}
			}
		}
	}
	even := mat.NewDense(7, 1, slices.Repeat([]float64{0.1}, 7))
	for _, r := range []dsm.Reducer{LogEntropy{Classical: true}, Scale{Method: Standardize}, Scale{Method: Center}} {
		if n := sparse(weigh(r, even)).NNZ(); n != 0 {
			t.Errorf("%#v: %d cells of noise in a constant column", r, n)
		}
	}
}

func TestUnseenColumnsCountInTheRowTotal(t *testing.T) {
	training := labelled("a b", "x y empty", 3, 1, 0, 1, 3, 0)
	row := labelled("new", "unseen empty x", 1, 1, 6)
	ppmi := must(PPMI{}.Fit(t.Context(), training))
	wantRows(t, must(ppmi.Project(t.Context(), row)), 1e-12, []float64{math.Log(6 / (8 * 0.5)), 0, 0})
	relative := must(TFIDF{TF: RelativeTF, IDF: NoIDF}.Fit(t.Context(), training))
	wantRows(t, must(relative.Project(t.Context(), row)), 1e-12, []float64{0.75, 0, 0})
}

func TestRowThatOutweighsTheTrainingRowsScoresSensibly(t *testing.T) {
	for _, score := range []Score{G2, ChiSquared, ChiSquaredYates} {
		model := must(Association{Score: score}.Fit(t.Context(), animals()))
		got := must(model.Project(t.Context(), labelled("new", "tail kill", 1e5, 1)))
		if got.At(0, 1) <= 0 || got.At(0, 3) != 0 {
			t.Errorf("%s: %v", score, mat.Row(nil, 0, got))
		}
	}
}

func TestSuppliedMarginalsAreUsed(t *testing.T) {
	counts := must(labelled("a", "x y", 4, 1).WithMarginals(dsm.Marginals{Rows: []float64{10}, Cols: []float64{20, 50}, Total: 100}))
	wantRows(t, weigh(Association{Score: Ratio}, counts), 1e-12, []float64{2, 0.2})
}

func TestFractionalCountKeepsAPositiveWeight(t *testing.T) {
	wantRows(t, weigh(TFIDF{TF: LogTF, IDF: NoIDF}, labelled("a", "x y z", 0.2, 1, math.E)), 1e-12, []float64{0.2, 1, 2})
}

func TestNormalizeGivesUnitLength(t *testing.T) {
	for _, p := range []float64{0.05, 0.5, 1, 2, 3, math.Inf(1)} {
		row := []float64{3, -4, 0, 1e-3, 12}
		want := floats.ScaleTo(make([]float64, len(row)), 1/floats.Norm(row, p), row)
		wantRows(t, weigh(Normalize{P: p}, mat.NewDense(1, len(row), row)), 1e-12, want)
	}
}

func TestSelectRanksByEachCriterion(t *testing.T) {
	counts := zipfCounts(40, 30, 900)
	f := counts.Marginals()
	for by, score := range map[Criterion]func(column []float64) float64{
		Frequency: floats.Sum,
		Nonzero:   countNonzero,
		Variance:  func(column []float64) float64 { return stat.Variance(column, nil) },
		Information: func(column []float64) float64 {
			sum := floats.Sum(column)
			floats.Scale(1/sum, column)
			return sum / f.Total * stat.KullbackLeibler(column, floats.ScaleTo(make([]float64, 40), 1/f.Total, f.Rows))
		},
	} {
		scores := make([]float64, 30)
		for j := range scores {
			scores[j] = score(mat.Col(nil, j, counts))
		}
		sorted := slices.Sorted(slices.Values(scores))
		o := Select{By: by, Min: sorted[10], Max: sorted[25]}
		var want []int
		for j, s := range scores {
			if o.Min-1e-12 <= s && s <= o.Max+1e-12 {
				want = append(want, j)
			}
		}
		if got := must(o.Fit(t.Context(), counts)).Kept(); !slices.Equal(got, want) {
			t.Errorf("by %s: kept %v, want %v", by, got, want)
		}
	}
	tied := labelled("a", "w x y z", 2, 1, 2, 5)
	if got := weigh(Select{Top: 2}, tied).ColLabels().Labels(); !slices.Equal(got, []string{"w", "z"}) {
		t.Errorf("the top two are %v, want w and z", got)
	}
}

func TestScoresAfterSelectionAreThoseFromBefore(t *testing.T) {
	selection := must(Select{Top: 3}.Fit(t.Context(), animals()))
	want := must(sparse(weigh(PPMI{}, animals())).Subset(t.Context(), nil, dsm.ByIndex(selection.Kept())))
	if got := weigh(PPMI{}, selection.Vectors()); !mat.Equal(got, want) {
		t.Errorf("got\n%v\nwant\n%v", mat.Formatted(got), mat.Formatted(want))
	}
}

func BenchmarkSparse(b *testing.B) {
	benchmark(b, zipfCounts(20_000, 50_000, 3_000_000), map[string]dsm.Reducer{
		"PPMI": PPMI{Smoothing: 0.75}, "SimpleLL": Association{Score: SimpleLL}, "G2": Association{Score: G2},
		"TFIDF": TFIDF{}, "LogEntropy": LogEntropy{}, "BM25": BM25{}, "Transform": Transform{},
		"Scale": Scale{}, "Normalize": Normalize{}, "Select": Select{Top: 5000},
	})
}

func BenchmarkDense(b *testing.B) {
	random, data := rand.New(rand.NewPCG(7, 8)), make([]float32, 50_000*300)
	for k := range data {
		data[k] = float32(random.NormFloat64())
	}
	benchmark(b, must(dsm.NewSpace(50_000, 300, data)), map[string]dsm.Reducer{
		"Normalize": Normalize{}, "Standardize": Scale{Method: Standardize}, "Root": Transform{Curve: Root}, "Log": Transform{},
	})
}

func benchmark(b *testing.B, a mat.Matrix, reducers map[string]dsm.Reducer) {
	for name, r := range reducers {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				weigh(r, a)
			}
		})
	}
}
