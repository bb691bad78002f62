package nmf_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/dsmtest"
	"github.com/semspace/semspace/nmf"
)

func TestContract(t *testing.T) {
	for name, reducer := range map[string]func(options) dsm.Reducer{
		"Frobenius": losses["Frobenius"], "KL": losses["KL"],
		"PLSA": func(o options) dsm.Reducer { return nmf.PLSA(o) },
		"missing and penalised": func(o options) dsm.Reducer {
			f := frobenius(o)
			f.Missing, f.L1, f.L2 = true, 1, 20
			return f
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			invalid := []dsm.Reducer{nmf.Frobenius{L1: -1}, nmf.Frobenius{L2: math.NaN()}, nmf.Frobenius{L1: math.Inf(1)}}
			for _, o := range []options{{Rank: -1}, {Rank: 401}, {Init: 9}, {Starts: -1}, {Tol: -1}, {Tol: math.NaN()}, {MaxIterations: -1}} {
				invalid = append(invalid, reducer(o))
			}
			dsmtest.TestReducer(t, reducer(options{Rank: 8, Tol: 1e-3}), dsmtest.Options{
				Decoders: nmf.Decoders(), NonNegative: true, Invalid: invalid, Unconverged: reducer(options{Rank: 8, MaxIterations: 3}),
			})
		})
	}
}

func TestRecoversPlantedFactors(t *testing.T) {
	w, h := planted(150, 90, 6)
	a := product(w, h)
	for _, name := range []string{"Frobenius", "KL"} {
		for _, o := range []options{{Rank: 6}, {Rank: 6, Init: nmf.NNDSVD}, {Rank: 6, Init: nmf.Random, Starts: 3}} {
			m := must(losses[name](o).Reduce(t.Context(), a)).(*nmf.Model)
			near(t, name+": the worst cosine in H", worstMatch(h, m.Components()), 1, 1e-4)
			near(t, name+": the worst cosine in W", worstMatch(mat.DenseCopyOf(w.T()), m.Vectors().T()), 1, 1e-4)
			near(t, name+": the error", relativeError(a, estimate(m)), 0, 5e-3)
		}
	}
}

func TestLossIsThatOfTheFactors(t *testing.T) {
	a := noisyCounts(130, 70, 5)
	for _, rank := range []int{1, 5, 16, 35, 66} {
		f := must(nmf.Frobenius{Rank: rank}.Fit(t.Context(), a))
		near(t, "the relative error", f.Loss(), relativeError(a, estimate(f)), 1e-5)
		near(t, "the last relative error", slices.Min(f.Losses()), f.Loss(), 1e-3)
		k := must(nmf.KL{Rank: rank}.Fit(t.Context(), a))
		near(t, "the divergence", k.Loss(), divergence(a, estimate(k)), 1e-5)
		near(t, "the last divergence", slices.Min(k.Losses()), k.Loss(), 2e-3)
	}
}

func TestLossNeverRises(t *testing.T) {
	a := noisyCounts(80, 60, 5)
	eachLoss(t, func(t *testing.T, fit func(options, mat.Matrix) *nmf.Model) {
		o := options{Rank: 5, Init: nmf.Random}
		history := fit(o, a).Losses()
		if !slices.IsSortedFunc(history, func(x, y float64) int { return int(math.Copysign(1, y-x)) }) {
			t.Errorf("the history rises: %v", history)
		}
		// The history is not just a running minimum: a fit that ends there has that loss.
		for _, n := range []int{1, 2, 3, 5, 8, 13} {
			o.Stop = func(iteration int, _ float64) bool { return iteration == n }
			if m := fit(o, a); m.Loss() > history[n-1]+1e-3 || len(m.Losses()) != n || m.Converged() {
				t.Errorf("stopped at %d: loss %v after %v, converged %v; want at most %v", n, m.Loss(), m.Losses(), m.Converged(), history[n-1])
			}
		}
	})
}

func TestEmptyRowsAndColumns(t *testing.T) {
	a := mat.NewDense(3, 4, []float64{2, 0, 4, 6, 0, 0, 0, 0, 1, 0, 2, 3})
	eachLoss(t, func(t *testing.T, fit func(options, mat.Matrix) *nmf.Model) {
		for _, init := range []nmf.Init{nmf.NNDSVD, nmf.Random} {
			m := fit(options{Rank: 1, Init: init}, a)
			near(t, "the error", relativeError(a, estimate(m)), 0, 1e-6)
			if m.Vectors().At(1, 0) != 0 || m.Components().At(0, 1) != 0 {
				t.Error("an empty row or column has a factor")
			}
		}
	})
}

func TestSpareComponents(t *testing.T) {
	a := mat.NewDense(3, 4, []float64{2, 1, 4, 3, 4, 2, 8, 6, 6, 3, 12, 9})
	eachLoss(t, func(t *testing.T, fit func(options, mat.Matrix) *nmf.Model) {
		for seed := range uint64(40) {
			m := fit(options{Rank: 3, Seed: 1 + seed/2, Init: []nmf.Init{nmf.NNDSVD, nmf.Random}[seed%2]}, a)
			near(t, "the error", relativeError(a, estimate(m)), 0, 2e-3)
			near(t, "the loss", m.Loss(), 0, 2e-3)
			if mat.Min(m.Vectors()) < 0 || mat.Min(m.Components()) < 0 || !m.Converged() {
				t.Errorf("seed %d: a factor is negative, or the fit has not converged", seed)
			}
		}
	})
}

func TestSameBitsAtAnyWorkerCount(t *testing.T) {
	a := mat.NewDense(200, 30, nil)
	a.Apply(func(i, j int, _ float64) float64 { return float64((i*j + i + 2*j) % 5) }, a)
	for name, reducer := range losses {
		var first *nmf.Model
		for _, workers := range []int{1, 1, 2, 2, 8, 8} {
			m := must(reducer(options{Rank: 4, Seed: 7, Starts: 2}).Reduce(dsm.WithWorkers(t.Context(), workers), a)).(*nmf.Model)
			if first == nil {
				first = m
			}
			if !mat.Equal(m.Vectors(), first.Vectors()) || !mat.Equal(m.Components(), first.Components()) {
				t.Errorf("%s differs with %d workers", name, workers)
			}
		}
	}
}

func TestScaleDoesNotMatter(t *testing.T) {
	a := noisyCounts(60, 40, 4)
	eachLoss(t, func(t *testing.T, fit func(options, mat.Matrix) *nmf.Model) {
		o := options{Rank: 4, Init: nmf.Random}
		want := fit(o, a)
		for _, factor := range []float64{0x1p-90, 0x1p90} {
			var scaled, back mat.Dense
			scaled.Scale(factor, a)
			got := fit(o, &scaled)
			back.Scale(1/factor, got.Vectors())
			if !slices.Equal(got.Losses(), want.Losses()) || !mat.Equal(&back, want.Vectors()) {
				t.Errorf("the fit differs at scale %g", factor)
			}
		}
	})
	for _, factor := range []float64{1e160, 1e-170} {
		var scaled mat.Dense
		scaled.Scale(factor, a)
		if _, err := (nmf.Frobenius{Rank: 4}).Fit(t.Context(), &scaled); !strings.Contains(fmt.Sprint(err), "range of float32") {
			t.Errorf("scale %g: %v", factor, err)
		}
		near(t, "the loss of PLSA", must(nmf.PLSA{Rank: 4}.Fit(t.Context(), &scaled)).Loss(), must(nmf.PLSA{Rank: 4}.Fit(t.Context(), a)).Loss(), 1e-4)
	}
}

func TestStartsKeepTheBest(t *testing.T) {
	a := noisyCounts(60, 40, 12)
	eachLoss(t, func(t *testing.T, fit func(options, mat.Matrix) *nmf.Model) {
		var ends []float64
		o := options{Rank: 4, Init: nmf.Random, Starts: 6, Stop: func(iteration int, loss float64) bool {
			if iteration == 8 {
				ends = append(ends, loss)
			}
			return iteration == 8
		}}
		if got := fit(o, a).Losses()[7]; len(ends) != 6 || got != slices.Min(ends) || got == slices.Max(ends) {
			t.Errorf("kept %v of %v", got, ends)
		}
	})
}

func TestWeights(t *testing.T) {
	a := noisyCounts(60, 40, 4)
	eachLoss(t, func(t *testing.T, fit func(options, mat.Matrix) *nmf.Model) {
		m := fit(options{Rank: 4}, a)
		for k, weight := range m.Weights() {
			part := floats.Sum(mat.Col(nil, k, m.Vectors())) * floats.Sum(mat.Row(nil, k, m.Components()))
			near(t, "a weight", weight, part/mat.Sum(estimate(m)), 1e-5)
			if k > 0 && weight > m.Weights()[k-1]+1e-3 {
				t.Errorf("the weights rise: %v", m.Weights())
			}
		}
	})
}

func TestFailures(t *testing.T) {
	for name, reducer := range losses {
		_, err := reducer(options{}).Reduce(t.Context(), mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, -6}))
		if cell, ok := errors.AsType[*dsm.CellError](err); !ok || cell.Row != 1 || cell.Col != 2 {
			t.Errorf("%s, a negative cell: %v", name, err)
		}
		if _, err := reducer(options{MaxIterations: 12, Tol: 1e-9}).Reduce(t.Context(), noisyCounts(60, 40, 4)); !errors.Is(err, nmf.ErrNotConverged) {
			t.Errorf("%s, too few iterations: %v", name, err)
		}
	}
}

func BenchmarkTenIterations(b *testing.B) {
	a := must(dsm.AsMatrix(b.Context(), noisyCounts(4000, 1000, 50)))
	for name, reducer := range losses {
		b.Run(name, func(b *testing.B) {
			r := reducer(options{Rank: 50, Stop: func(iteration int, _ float64) bool { return iteration == 10 }})
			for b.Loop() {
				must(r.Reduce(b.Context(), a))
			}
		})
	}
}
