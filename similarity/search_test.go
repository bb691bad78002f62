package similarity

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// eachRandomIndex runs a test on awkward rows, for every measure and layout.
func eachRandomIndex(t *testing.T, seeds, mostRows int, test func(t *testing.T, rng *rand.Rand, rows [][]float64, x *Index)) {
	for _, m := range everyMeasure() {
		t.Run(string(m), func(t *testing.T) {
			for seed := range uint64(seeds) {
				rng := rand.New(rand.NewPCG(seed, 1))
				rows := awkwardRows(rng, 2+rng.IntN(mostRows), 1+rng.IntN(70), seed%2 == 0 && !must(m.rule()).nonNegative)
				for _, v := range layouts(t, rows) {
					test(t, rng, rows, must(New(t.Context(), v, m)))
				}
			}
		})
	}
}

func TestScoresFollowTheirDefinitions(t *testing.T) {
	eachRandomIndex(t, 8, 40, func(t *testing.T, _ *rand.Rand, rows [][]float64, x *Index) {
		matrix := must(x.Matrix(t.Context(), Rows(x.Vectors())))
		for i := range rows {
			for j := range rows {
				got, want := must(x.Score(Vector(rows[i]), Row(j))), define(x.name, rows[i], rows[j])
				if !near(x.name, got, want) || !near(x.name, matrix.At(i, j), want) {
					t.Fatalf("%T, rows %d and %d: score %v, matrix %v, want %v", x.vectors, i, j, got, matrix.At(i, j), want)
				}
				if back := must(x.Score(Row(j), Row(i))); back != got && x.name != Overlap {
					t.Fatalf("rows %d and %d: %v one way and %v the other", i, j, got, back)
				}
			}
			if x.distance && floats.Norm(rows[i], 1) > 0 && matrix.At(i, i) != 0 {
				t.Fatalf("row %d is %v from itself", i, matrix.At(i, i))
			}
		}
	})
}

func TestEveryPathFindsTheSameNeighbors(t *testing.T) {
	eachRandomIndex(t, 4, 600, func(t *testing.T, rng *rand.Rand, rows [][]float64, x *Index) {
		for trial := range 4 {
			row := rng.IntN(len(rows))
			q, o := Row(row), Options{K: 1 + rng.IntN(15)}
			switch trial {
			case 1:
				o.Keep = func(row int) bool { return row%3 == 1 }
			case 2: // exactly on a score
				o = Options{K: rng.IntN(2) * 40, Threshold: new(must(x.Score(q, Row(rng.IntN(len(rows))))))}
			case 3:
				q = Scaled([]float64{0, 1e-200, 1e-20, 0.7, 1e20, 1e200}[rng.IntN(6)], Sum(q, Row(0)))
			}
			onEveryPath(t, x.vectors, x.name, q, o)
		}
		onEveryPath(t, x.vectors, x.name, Scaled(0, Row(len(rows)-1)), Options{K: 3})
	})
}

func TestAllAndRanks(t *testing.T) {
	eachRandomIndex(t, 3, 300, func(t *testing.T, rng *rand.Rand, rows [][]float64, x *Index) {
		all := must(x.All(t.Context(), Options{K: 5}))
		for range 8 {
			a, b := rng.IntN(len(rows)), rng.IntN(len(rows))
			sorted := sortedByScore(x, Row(a), a, Options{})
			if want := sorted[:min(5, len(sorted))]; !slices.Equal(all[a], want) {
				t.Fatalf("row %d: got %v, want %v", a, all[a], want)
			}
			score := must(x.Score(Row(a), Row(b)))
			want := 1 + slices.IndexFunc(sorted, func(n Neighbor) bool { return n.Score == score })
			if a == b {
				want = 0
			}
			if got := must(x.Ranks(t.Context(), [][2]int{{a, b}}, ForwardRank))[0]; got != float64(want) {
				t.Fatalf("rank of %d from %d: got %v, want %v", b, a, got, want)
			}
		}
	})
}

func TestLargeIndexIsSplitAmongWorkers(t *testing.T) {
	rows := awkwardRows(rand.New(rand.NewPCG(5, 5)), 4500, 240, true)
	for _, v := range layouts(t, rows) {
		for _, m := range []Measure{Cosine, Euclidean, Manhattan} {
			onEveryPath(t, v, m, Row(4000), Options{K: 30})
		}
	}
}

func TestTallSparseIndexIsScannedInRuns(t *testing.T) {
	v := layouts(t, awkwardRows(rand.New(rand.NewPCG(8, 8)), 70_000, 8, true))[0]
	onEveryPath(t, v, Cosine, Sum(Row(69_000), Row(5), Row(6)), Options{K: 30})
}

// In a batch, each query must get its own answer whatever travels with it.
func TestZipfianColumns(t *testing.T) {
	rng, rows := rand.New(rand.NewPCG(7, 7)), make([][]float64, 400)
	for i := range rows {
		rows[i] = make([]float64, 600)
		for range rng.IntN(30) {
			rows[i][int(math.Pow(600, rng.Float64()))-1] = float64(1 + rng.IntN(3))
		}
	}
	for _, m := range everyMeasure() {
		x := must(New(t.Context(), layouts(t, rows)[0], m))
		all := must(x.All(t.Context(), Options{}))
		for row := 0; row < len(rows); row += 7 {
			if want := sortedByScore(x, Row(row), row, Options{K: 10}); !slices.Equal(all[row], want) {
				t.Fatalf("%s, row %d:\ngot  %v\nwant %v", m, row, all[row], want)
			}
		}
	}
}

func TestAnyScale(t *testing.T) {
	rows := awkwardRows(rand.New(rand.NewPCG(2, 2)), 150, 9, false)
	degrees := map[Measure]float64{Dot: 2, Euclidean: 1, Manhattan: 1, Maximum: 1, Minkowski(3): 1, Minkowski(2.5): 1, Minkowski(0.5): 0.5}
	for _, m := range everyMeasure() {
		for _, exponent := range []int{-990, -560, -100, 100, 530, 990} {
			cells := mat.NewDense(len(rows), 9, slices.Concat(rows...))
			cells.Scale(math.Ldexp(1, exponent), cells)
			all := []dsm.Vectors{must(dsm.AsMatrix(t.Context(), cells))}
			if max(exponent, -exponent) == 100 {
				all = append(all, must(dsm.AsSpace(t.Context(), cells)))
			}
			for _, v := range all {
				matrix := must(must(New(t.Context(), v, m)).Matrix(t.Context(), []Query{Row(7)}))
				for _, n := range onEveryPath(t, v, m, Row(7), Options{K: 20}) {
					want, shift := define(m, rows[7], rows[n.Row]), int(float64(exponent)*degrees[m])
					if max(shift, -shift) > 1000 { // the score itself is out of range
						continue
					}
					if !near(m, math.Ldexp(n.Score, -shift), want) || !near(m, math.Ldexp(matrix.At(0, n.Row), -shift), want) {
						t.Fatalf("%s of %T at 2^%d: got %v and %v, want %v·2^%d", m, v, exponent, n.Score, matrix.At(0, n.Row), want, shift)
					}
				}
			}
		}
	}
}

func TestKnownTraps(t *testing.T) {
	ties := [][]float64{{3, 4, 0}, {3, 0, 4}, {3, -4, 0}, {3, 0, -4}, {4, 3, 0}}
	far := [][]float64{{1e4, 1e4 + 2}, {1e4 + 1, 1e4}}
	compass := [][]float64{{1, 0}, {0, 0}, {3, 4}, {4, 3}, {-1, 0}}
	for _, c := range []struct {
		name    string
		rows    [][]float64
		measure Measure
		query   Query
		found   []int
		scores  []float64
	}{
		{"cosine stays in range", [][]float64{{-2, -2, -2}, {2, 2, 2}}, Cosine, Vector([]float64{1, 1, 1}), []int{1, 0}, []float64{1, -1}},
		{"angle is never NaN", [][]float64{{-2, -2, -2}, {2, 2, 2}}, Angle, Vector([]float64{0.1, 0.1, 0.1}), []int{1, 0}, []float64{0, 180}},
		{"close points far from the origin", far, Euclidean, Vector([]float64{1e4, 1e4}), []int{1, 0}, []float64{1, 2}},
		{"a zero row", compass, Cosine, Row(0), []int{3, 2, 1, 4}, []float64{0.8, 0.6, 0, -1}},
		{"a zero query", compass, Cosine, Row(1), []int{0, 2, 3, 4}, []float64{0, 0, 0, 0}},
		{"ties at the cut-off", ties, Cosine, Vector([]float64{1, 0, 0}), []int{4, 0, 1}, []float64{0.8, 0.6, 0.6}},
	} {
		for _, v := range layouts(t, c.rows) {
			for k := 1; k <= len(c.found); k++ {
				if n := onEveryPath(t, v, c.measure, c.query, Options{K: k})[k-1]; n.Row != c.found[k-1] || n.Score != c.scores[k-1] {
					t.Errorf("%s, %T: neighbour %d is %v", c.name, v, k, n)
				}
			}
			// Every other measure must at least be finite, and agree with itself.
			for _, m := range everyMeasure() {
				rows := c.rows
				if must(m.rule()).nonNegative {
					rows = slices.DeleteFunc(slices.Clone(rows), func(row []float64) bool { return slices.Min(row) < 0 })
				}
				for _, v := range layouts(t, rows) {
					for _, n := range onEveryPath(t, v, m, c.query, Options{K: 3}) {
						if math.IsNaN(n.Score) || math.IsInf(n.Score, 0) || m.IsDistance() && math.Signbit(n.Score) {
							t.Errorf("%s, %s of %T: %v", c.name, m, v, n)
						}
					}
				}
			}
		}
	}
	v := layouts(t, [][]float64{{1e9, 1e9}, {1e9, 1e9 + 2}, {1e9 + 1, 1e9}})[0]
	matrix := must(must(New(t.Context(), v, Euclidean)).Matrix(t.Context(), []Query{Row(0)}))
	if got := onEveryPath(t, v, Euclidean, Row(0), Options{K: 2}); got[0].Score != 1 || got[1].Score != 2 || matrix.At(0, 1) != 2 {
		t.Errorf("close points at 1e9: %v and %v", got, matrix)
	}
}

func TestMemoryFollowsCellsNotWidth(t *testing.T) {
	v := must(dsm.FromTriplets(3, math.MaxInt32, []int32{0, 0, 1, 2}, []int32{0, math.MaxInt32 - 1, 5, math.MaxInt32 - 1}, []float64{3, 4, 12, 2}))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := onEveryPath(t, v, Cosine, Row(0), Options{K: 2})
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; got[0] != (Neighbor{2, "2", 0.8}) || used > 1<<24 {
		t.Errorf("got %v with %d bytes", got, used)
	}
}

func TestAQueryAllocatesOnlyItsAnswer(t *testing.T) {
	ctx := dsm.WithWorkers(t.Context(), 1)
	for _, v := range layouts(t, awkwardRows(rand.New(rand.NewPCG(1, 1)), 90, 20, true)) {
		x, fewest := must(New(ctx, v, Cosine)), math.Inf(1)
		for range 50 { // a pool may drop its contents at any time
			fewest = min(fewest, testing.AllocsPerRun(1, func() { must(x.Neighbors(ctx, Row(7), Options{})) }))
		}
		if fewest > 1 {
			t.Errorf("a query of %T allocates %v times", v, fewest)
		}
	}
}

func TestEmptyShapes(t *testing.T) {
	for _, shape := range [][2]int{{0, 3}, {3, 0}, {1, 1}} {
		rows, cols := shape[0], shape[1]
		for _, v := range []dsm.Vectors{must(dsm.NewSpace(rows, cols, make([]float32, rows*cols))), must(dsm.FromTriplets(rows, cols, nil, nil, nil))} {
			for _, m := range everyMeasure() {
				if got := onEveryPath(t, v, m, Vector(make([]float64, cols)), Options{K: 5}); len(got) != rows {
					t.Errorf("%s of %T, %v: got %v", m, v, shape, got)
				}
			}
		}
	}
}

func TestTilesMakeUpTheMatrix(t *testing.T) {
	rows := awkwardRows(rand.New(rand.NewPCG(3, 3)), 3000, 4, true)
	both := layouts(t, rows)
	x, next, tiles := must(New(t.Context(), both[1], Dot)), 0, 0
	err := x.Tiles(t.Context(), Rows(both[0]), func(first int, tile *mat.Dense) error {
		height, _ := tile.Dims()
		for i := range height {
			if j := (first + i) * 7 % len(rows); first != next || !near(Dot, tile.At(i, j), floats.Dot(rows[first+i], rows[j])) {
				t.Fatalf("tile at %d, after %d: cell %d, %d is %v", first, next, i, j, tile.At(i, j))
			}
		}
		next, tiles = next+height, tiles+1
		return nil
	})
	if err != nil || next != len(rows) || tiles < 2 {
		t.Errorf("%d rows in %d tiles, error %v", next, tiles, err)
	}
}

func TestConcurrentQueries(t *testing.T) {
	for _, v := range layouts(t, awkwardRows(rand.New(rand.NewPCG(4, 4)), 200, 20, true)) {
		want, x := must(must(New(t.Context(), v, Cosine)).All(t.Context(), Options{})), must(New(t.Context(), v, Cosine))
		var wg sync.WaitGroup
		for range 6 {
			wg.Go(func() {
				for row := range want {
					if got, err := x.Neighbors(t.Context(), Row(row), Options{}); err != nil || !slices.Equal(got, want[row]) {
						t.Errorf("row %d: got %v, %v; want %v", row, got, err, want[row])
					}
				}
			})
		}
		wg.Wait()
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	ctx := t.Context()
	v := layouts(t, [][]float64{{1, -2}, {3, 4}}, "cat", "dog")[0]
	x := must(New(ctx, v, "COSINE"))
	labelled := func(labels ...string) dsm.Vectors {
		return must(v.(*dsm.Matrix).WithLabels(nil, must(dsm.NewVocab(labels))))
	}
	failure := func(_ any, err error) error { return err }
	ask := func(q Query) error { return failure(x.Neighbors(ctx, q, Options{})) }
	for cause, err := range map[string]error{
		`did you mean "cat"`:      ask(Sum(Word("dog"), Word("cot"))),
		"row 2 is outside":        ask(Row(2)),
		"3 columns":               ask(Vector([]float64{1, 2, 3})),
		"not finite":              ask(Vector([]float64{1, math.NaN()})),
		"query is empty":          ask(Query{}),
		"at least one part":       ask(Sum()),
		"-1 neighbours":           failure(x.All(ctx, Options{K: -1})),
		"threshold is NaN":        failure(x.All(ctx, Options{Threshold: new(math.NaN())})),
		"row 5 is outside":        failure(x.Ranks(ctx, [][2]int{{0, 5}}, "")),
		"unknown ranking":         failure(x.Ranks(ctx, nil, "median")),
		"unknown analogy method":  failure(x.Analogies(ctx, nil, "4cos", Options{})),
		"at least one query":      failure(x.Matrix(ctx, nil)),
		"unknown measure":         failure(New(ctx, v, "cosinus")),
		"from 0 up":               failure(New(ctx, v, Minkowski(-1))),
		`"cat": it has the negat`: failure(New(ctx, v, Jaccard)),
		"is nil":                  failure(New(ctx, nil, "")),
		"different column labels": failure(must(New(ctx, labelled("a", "b"), "")).Batch(ctx, Rows(labelled("b", "a")), Options{})),
		"2 texts":                 failure(SIF{}.Fit(ctx, v, [][]string{{"cat"}, {"emu"}})),
		"1 weights":               failure(Centroids(ctx, v, nil, []float64{1})),
	} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	x = must(New(ctx, v, Cosine))
	if err := x.Prepare(cancelled); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled Prepare gave %v", err)
	}
	if _, err := x.All(cancelled, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %v", err)
	}
	if err := x.Prepare(ctx); err != nil {
		t.Errorf("after cancellation: %v", err)
	}
}
