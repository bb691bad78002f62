package svd_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/dsmtest"
	"github.com/semspace/semspace/svd"
)

func TestExactKeepsTheContract(t *testing.T) {
	dsmtest.TestReducer(t, svd.Exact{Rank: 12, Power: new(0.5), Skip: 1}, dsmtest.Options{
		Decoders: svd.Decoders(),
		Invalid: []dsm.Reducer{
			svd.Exact{Rank: -1}, svd.Exact{Rank: 1 << 30}, svd.Exact{Tol: 1e-13}, svd.Exact{Tol: math.NaN()},
			svd.Exact{Rank: 5, Skip: 5}, svd.Exact{Power: new(math.Inf(1))}, svd.Exact{MaxRestarts: -1},
		},
	})
}

var spectra = map[string]func(i int) float64{
	"flat":          func(i int) float64 { return 1 - float64(i)/1000 },
	"power law":     func(i int) float64 { return math.Pow(float64(i+1), -0.5) },
	"counts":        func(i int) float64 { return 1e6 * math.Pow(float64(i+1), -2) },
	"geometric":     func(i int) float64 { return math.Pow(0.5, float64(i)) },
	"one giant":     func(i int) float64 { return 1/float64(i+1) + 1e9*float64(1-min(i, 1)) },
	"rank five":     func(i int) float64 { return float64(max(0, 5-i)) },
	"identity":      func(int) float64 { return 1 },
	"37 equal":      func(i int) float64 { return 1 - float64(max(0, i-36))/500 },
	"17 and a gap":  func(i int) float64 { return 2 - float64(min(i/17, 1)) - float64(max(0, i-16))/1000 },
	"almost equal":  func(i int) float64 { return 1/float64(1+i/40) - 3e-6*float64(i) },
	"steep plateau": func(i int) float64 { return math.Pow(1e-5, float64(i/20)) },
}

func TestExactFindsPlantedSpectra(t *testing.T) {
	for name, sigma := range spectra {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed, c := range []struct {
				rows, cols, rank int
				tol              float64
			}{{330, 300, 45, 1e-4}, {280, 350, 24, 1e-12}, {260, 260, 19, 1e-8}, {420, 100, 60, 1e-4}, {30, 50, 30, 1e-12}} {
				a, want := planted(t, seeded(seed), c.rows, c.cols, sigma), make([]float64, c.rank)
				for i := range want {
					want[i] = sigma(i)
				}
				t.Run(fmt.Sprint(c), func(t *testing.T) {
					verify(t, a, ok(svd.Exact{Rank: c.rank, Tol: c.tol, Seed: uint64(seed)}.Fit(t.Context(), a)), want, c.tol)
				})
			}
		})
	}
}

func TestExactAgreesWithGonumOnRandomShapes(t *testing.T) {
	for seed := range 40 {
		rng := seeded(seed)
		rows, cols := 1+rng.IntN(260), 1+rng.IntN(260)
		counts := zipfCounts(rng, rows, cols, 1+rng.IntN(rows*cols))
		rank, tol := 1+rng.IntN(min(rows, cols, 8<<(seed%5))), math.Pow(10, -float64(3+rng.IntN(10)))
		a := []mat.Matrix{counts, counts.T(), mat.DenseCopyOf(counts), ok(dsm.AsSpace(t.Context(), counts)).T(), counts.ToCSR()}[rng.IntN(5)]
		t.Run(fmt.Sprintf("%T %d×%d rank %d tol %g", a, rows, cols, rank, tol), func(t *testing.T) {
			t.Parallel()
			verify(t, a, ok(svd.Exact{Rank: rank, Tol: tol}.Fit(t.Context(), a)), gonumValues(a), tol)
		})
	}
}

func TestExactOnDegenerateMatrices(t *testing.T) {
	diagonal := func(n int, leading ...float64) mat.Matrix {
		return mat.NewDiagDense(n, append(leading, slices.Repeat([]float64{1}, n-len(leading))...))
	}
	checkered := generate(200, 150, func(i, j int) float64 { return float64((1 - (i^j)&1) * (1 + i&1)) })
	for name, c := range map[string]struct {
		a    mat.Matrix
		want []float64
	}{
		"rank two": {mat.NewDense(6, 5, []float64{
			1, 2, 2, 0, 0, 2, 4, 4, 0, 0, 0, 0, 0, 3, 4, 0, 0, 0, 0, 0, 2, 4, 4, 0, 0, 0, 0, 0, 0, 0,
		}), []float64{9, 5, 0, 0}},
		"checkered":    {checkered, append([]float64{math.Sqrt(30000), math.Sqrt(7500)}, make([]float64, 8)...)},
		"three fives":  {diagonal(60, 5, 5, 5, 3), []float64{5, 5, 5, 3}},
		"identity":     {diagonal(60), []float64{1, 1, 1, 1, 1}},
		"seventy twos": {diagonal(500, slices.Repeat([]float64{2}, 70)...), append(slices.Repeat([]float64{2}, 70), 1, 1)},
		"barely above": {diagonal(700, 1.001), []float64{1.001}},
		"zeros":        {mat.NewDense(30, 20, nil), []float64{0, 0}},
		"many zeros":   {mat.NewDense(300, 200, nil), []float64{0, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, a := range []mat.Matrix{mat.DenseCopyOf(c.a), sparseOf(t, c.a)} {
				verify(t, a, ok(svd.Exact{Rank: len(c.want)}.Fit(t.Context(), a)), c.want, 1e-4)
			}
		})
	}
}

// A path graph has a spectrum so dense that the basis fills several times.
func pathGraph(t *testing.T, n int) (a *dsm.Matrix, values []float64) {
	for i := range n {
		values = append(values, 2+2*math.Cos(float64(i+1)*math.Pi/float64(n+1)))
	}
	return sparseOf(t, generate(n, n, func(i, j int) float64 { return max(0, 2-math.Abs(float64(i-j))) })), values
}

func TestExactRestarts(t *testing.T) {
	a, want := pathGraph(t, 900)
	for _, tol := range []float64{1e-5, 1e-12} {
		verify(t, a, ok(svd.Exact{Rank: 6, Tol: tol}.Fit(t.Context(), a)), want, tol)
	}
	if _, err := (svd.Exact{Rank: 6, Tol: 1e-12, MaxRestarts: 1}).Fit(t.Context(), a); !errors.Is(err, svd.ErrNotConverged) {
		t.Errorf("with one restart: got %v, want %v", err, svd.ErrNotConverged)
	}
}

func TestRankUpToTheSmallerSide(t *testing.T) {
	for _, a := range []mat.Matrix{small(), small().T()} {
		for _, rank := range []int{0, 3} {
			near(t, "σ", row(ok(svd.Exact{Rank: rank}.Fit(t.Context(), a)).Values()...), row(4.804050770, 3.544256760, 1.536014396), 1e-9)
		}
		if _, err := (svd.Exact{Rank: 4}).Fit(t.Context(), a); err == nil || !strings.Contains(err.Error(), "1 to 3") {
			t.Errorf("rank 4: got %v, want an error that names the limit", err)
		}
	}
}

func TestNotFiniteNamesTheCell(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		a := small()
		a.Set(1, 2, bad)
		for input, want := range map[mat.Matrix][2]int{a: {1, 2}, a.T(): {2, 1}} {
			_, err := svd.Exact{Rank: 2}.Fit(t.Context(), input)
			if cell, found := errors.AsType[*dsm.CellError](err); !found || [2]int{cell.Row, cell.Col} != want {
				t.Errorf("got %v, want an error about the cell %v", err, want)
			}
		}
	}
}

func TestExtremeScales(t *testing.T) {
	for _, a := range []mat.Matrix{small(), zipfCounts(seeded(1), 300, 200, 9000)} {
		want := ok(svd.Exact{Rank: 2}.Fit(t.Context(), a))
		for _, factor := range []float64{1e160, 1e-170, 1e300, 1e-300, 1e25, 1e-25} {
			var scaled mat.Dense
			scaled.Scale(factor, a)
			for _, input := range []mat.Matrix{&scaled, sparseOf(t, &scaled)} {
				got := ok(svd.Exact{Rank: 2}.Fit(t.Context(), input))
				near(t, "σ", row(got.Values()[0]/factor, got.Values()[1]/factor), row(want.Values()...), 1e-7)
				near(t, "U", got.U(), want.U(), 1e-6)
				near(t, "shares", row(got.Explained()...), row(want.Explained()...), 1e-9)
				_, err := svd.Exact{Rank: 2}.Reduce(t.Context(), input)
				if fits := math.Abs(math.Log10(factor)) < 30; fits != (err == nil) || !fits && !strings.Contains(err.Error(), "scale") {
					t.Errorf("Reduce at scale %g: %v", factor, err)
				}
			}
		}
	}
}

func TestSignsDoNotDependOnSeedOrShape(t *testing.T) {
	wide := small().Grow(0, 3)
	for seed := range uint64(4) {
		for _, a := range []mat.Matrix{small(), wide, sparseOf(t, wide)} {
			model := ok(svd.Exact{Rank: 2, Seed: seed}.Fit(t.Context(), a))
			near(t, "V", part(model.V(), 3, 0, 2).T(), mat.NewDense(2, 3, []float64{0.482553, 0.412678, 0.772554, 0.817357, 0.104800, -0.566519}), 1e-6)
			want := mat.NewDense(4, 2, []float64{1.860337, 2.556872, 2.080463, 0.460437, 3.502894, -2.161278, 1.737660, 1.068195})
			near(t, "vectors", model.Vectors(), want, 1e-6)
			near(t, "projections", ok(model.Project(t.Context(), a)), want, 1e-6)
		}
	}
}

func TestMemoryFollowsTheCellsAndNotTheWidth(t *testing.T) {
	const width = 20_000_000
	a := ok(dsm.FromTriplets(3, width, []int32{0, 0, 1, 2}, []int32{0, width - 1, 5, 70000}, []float64{3, 4, 12, 2}))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	model := ok(svd.Exact{Rank: 2}.Fit(t.Context(), a))
	want := mat.NewDense(3, 2, []float64{0, 5, 12, 0, 0, 0})
	near(t, "vectors", model.Vectors(), want, 1e-12)
	near(t, "projections", ok(model.Project(t.Context(), a)), want, 1e-12)
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("allocated %d bytes for four cells", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestSameBitsAtAnyWorkerCount(t *testing.T) {
	a := zipfCounts(seeded(3), 9000, 5000, 600_000) // enough for several tasks in every phase
	want := ok(svd.Exact{Rank: 5}.Fit(dsm.WithWorkers(t.Context(), 1), a))
	for _, workers := range []int{2, 7} {
		got := ok(svd.Exact{Rank: 5}.Fit(dsm.WithWorkers(t.Context(), workers), a))
		if !slices.Equal(got.Values(), want.Values()) || !mat.Equal(got.U(), want.U()) || !mat.Equal(got.V(), want.V()) {
			t.Errorf("%d workers give other bits than one", workers)
		}
	}
}

func BenchmarkExact(b *testing.B) {
	rng := seeded(1)
	for name, c := range map[string]struct {
		a    mat.Matrix
		rank int
	}{
		"dense 20×20":     {generate(20, 20, func(_, _ int) float64 { return rng.NormFloat64() }), 20},
		"dense 5000×1000": {generate(5000, 1000, func(_, j int) float64 { return rng.NormFloat64() / math.Sqrt(float64(j+1)) }), 50},
		"sparse 20000²":   {zipfCounts(rng, 20000, 20000, 4_000_000), 100},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ok(svd.Exact{Rank: c.rank}.Fit(b.Context(), c.a))
			}
		})
	}
}
