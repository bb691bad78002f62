package svd_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/dsmtest"
	"github.com/semspace/semspace/svd"
)

func TestRandomizedKeepsTheContract(t *testing.T) {
	for _, subspace := range []*svd.Subspace{nil, {Oversample: 10, Iterations: 2}} {
		dsmtest.TestReducer(t, svd.Randomized{Rank: 12, Subspace: subspace}, dsmtest.Options{
			Decoders: svd.Decoders(),
			Invalid:  []dsm.Reducer{svd.Randomized{Rank: -1}, svd.Randomized{Share: 2}, svd.Randomized{Subspace: &svd.Subspace{Iterations: -1}}},
		})
	}
}

func TestRandomizedIsWithinOnePercentAndKnowsItsResiduals(t *testing.T) {
	for name, sigma := range spectra {
		for seed, shape := range [][2]int{{400, 320}, {300, 380}} {
			a := planted(t, seeded(seed), shape[0], shape[1], sigma)
			for _, subspace := range []*svd.Subspace{nil, {Oversample: 7, Iterations: 3}} {
				model := ok(svd.Randomized{Rank: 41, Subspace: subspace}.Fit(t.Context(), a))
				measured := residuals(a, model)
				for i, got := range model.Values() {
					want, rounding := sigma(i), 1e-13*sigma(0)
					if got > want*(1+1e-3)+rounding || subspace == nil && got < 0.99*want-rounding {
						t.Fatalf("%s %v: σ[%d] = %g, want %g", name, subspace, i, got, want)
					}
					if claimed := model.Residuals()[i]; math.Abs(claimed-measured[i]) > 1e-3*got+rounding {
						t.Fatalf("%s %v: residual %d is %g, not %g", name, subspace, i, measured[i], claimed)
					}
				}
				orthonormal(t, name+": U", model.U(), 1e-4)
				orthonormal(t, name+": V", model.V(), 1e-4)
			}
		}
	}
}

func TestMoreIterationsNeverCostAccuracy(t *testing.T) {
	a := planted(t, seeded(1), 300, 200, spectra["power law"])
	for _, factor := range []float64{1, 1e160, 1e-170} {
		var scaled mat.Dense
		scaled.Scale(factor, a)
		for iterations, tol := range map[int]float64{3: 1e-2, 30: 1e-9} {
			values := ok(svd.Randomized{Rank: 4, Subspace: &svd.Subspace{Oversample: 5, Iterations: iterations}}.Fit(t.Context(), &scaled)).Values()
			floats.Scale(1/factor, values)
			near(t, "σ", row(values...), row(1, math.Sqrt(0.5), math.Sqrt(1.0/3), 0.5), tol)
		}
	}
}

func TestRoughFitsStillProjectTheirRowsToTheirVectors(t *testing.T) {
	cell := func(i, j int) float64 { return float64((i*i + 3*i*j + 7*j*j) % 101) }
	for _, a := range []mat.Matrix{generate(60, 40, cell), generate(40, 60, cell), zipfCounts(seeded(1), 600, 9000, 20000), zipfCounts(seeded(1), 900, 500, 20000)} {
		for _, subspace := range []*svd.Subspace{nil, {}} {
			model := ok(svd.Randomized{Rank: 13, Subspace: subspace}.Fit(t.Context(), a))
			near(t, "projections", ok(model.Project(t.Context(), a)), model.Vectors(), 1e-6*model.Values()[0])
		}
	}
}

func TestShareChoosesTheLeastRank(t *testing.T) {
	a := planted(t, seeded(1), 600, 500, spectra["power law"])
	for _, share := range []float64{0.1, 0.55, 0.8, 1} {
		want, kept := 0, 0.0
		for ; kept < share*a.SquaredNorm()-1e-9; want++ {
			kept += 1 / float64(want+1)
		}
		model := ok(svd.Exact{Share: share}.Fit(t.Context(), a))
		if model.Rank() != want || floats.Sum(model.Explained()) < share-1e-9 {
			t.Errorf("share %g: rank %d keeps %g, want rank %d", share, model.Rank(), floats.Sum(model.Explained()), want)
		}
	}
	if _, err := (svd.Exact{Share: 0.9, Rank: 50}).Fit(t.Context(), a); err == nil || !strings.Contains(err.Error(), "limit of 50") {
		t.Errorf("got %v, want an error that names the limit", err)
	}
}
