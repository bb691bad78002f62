package svd_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/dsmtest"
	"github.com/semspace/semspace/svd"
)

func TestPCAKeepsTheContract(t *testing.T) {
	for _, pca := range []svd.PCA{{Rank: 8}, {Rank: 8, Scale: true, Whiten: true}} {
		dsmtest.TestReducer(t, pca, dsmtest.Options{Decoders: svd.Decoders(), Centred: true, Invalid: []dsm.Reducer{svd.PCA{Rank: -1}, svd.PCA{Share: -1}}})
	}
}

// awkward has sparse counts, empty rows and columns, a constant column, and one
// whose mean is a billion times its deviation.
func awkward(rows, cols int) *mat.Dense {
	rng := seeded(rows)
	a := mat.DenseCopyOf(zipfCounts(rng, rows, cols, 8*(rows+cols)))
	for i := range rows {
		a.Set(i, 3, 0.1)
		a.Set(i, 4, 1e9+rng.NormFloat64())
		clear(a.RawRowView(i)[cols*3/4:])
	}
	return a
}

// standardized centres a, and scales it if asked, with gonum's statistics.
func standardized(a *mat.Dense, scale bool) (centred *mat.Dense, mean []float64) {
	centred = mat.DenseCopyOf(a)
	for j := range a.RawMatrix().Cols {
		column := mat.Col(nil, j, a)
		first := column[0]
		floats.AddConst(-first, column)
		average, deviation := stat.MeanStdDev(column, nil)
		if floats.AddConst(-average, column); scale && deviation > 0 {
			floats.Scale(1/deviation, column)
		}
		centred.SetCol(j, column)
		mean = append(mean, first+average)
	}
	return centred, mean
}

func TestPCAAgreesWithGonum(t *testing.T) {
	const rank = 6
	for _, shape := range [][2]int{{400, 260}, {190, 420}, {30, 12}} {
		a := awkward(shape[0], shape[1])
		for _, scale := range []bool{false, true} {
			centred, mean := standardized(a, scale)
			var pc stat.PC
			pc.PrincipalComponents(centred, nil)
			variances := pc.VarsTo(nil)
			shares := slices.Clone(variances)
			floats.Scale(1/floats.Sum(variances), shares)
			for _, input := range []mat.Matrix{a, sparseOf(t, a), sparseOf(t, a.T()).T()} {
				t.Run(fmt.Sprintf("%T %v scale %v", input, shape, scale), func(t *testing.T) {
					model := ok(svd.PCA{Rank: rank, Scale: scale, Tol: 1e-6}.Fit(t.Context(), input))
					verify(t, centred, model, gonumValues(centred), 1e-6)
					near(t, "variances", row(model.Variances()...), row(variances[:rank]...), 1e-9*variances[0])
					near(t, "shares", row(model.Explained()...), row(shares[:rank]...), 1e-9)
					near(t, "mean", row(model.Mean()...), row(mean...), 1e-6)
					near(t, "projections", ok(reloaded(t, model).Project(t.Context(), input)), times(centred, model.V()), 1e-6*model.Values()[0])
				})
			}
		}
	}
}

func TestPCAOfAnOperator(t *testing.T) {
	for _, shape := range [][2]int{{300, 200}, {200, 300}} {
		a := mat.DenseCopyOf(zipfCounts(seeded(1), shape[0], shape[1], 6000))
		centred, _ := standardized(a, false)
		model := ok(svd.PCA{Rank: 5}.FitOperator(t.Context(), struct{ dsm.SquaredNormer }{sparseOf(t, a)}))
		verify(t, centred, model, gonumValues(centred), 1e-4)
		near(t, "shares", row(model.Explained()...), row(ok(svd.PCA{Rank: 5}.Fit(t.Context(), a)).Explained()...), 1e-8)
	}
}

func TestWhitenedScoresHaveUnitCovariance(t *testing.T) {
	a := zipfCounts(seeded(1), 300, 200, 6000)
	model := ok(svd.PCA{Rank: 4, Whiten: true}.Fit(t.Context(), a))
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, ok(model.Project(t.Context(), a)), nil)
	near(t, "covariance", &covariance, mat.NewDiagDense(4, []float64{1, 1, 1, 1}), 1e-6)
}

func TestFullPCAReconstructsItsInput(t *testing.T) {
	near(t, "reconstruction", ok(svd.PCA{Scale: true}.Fit(t.Context(), sparseOf(t, small()))).Reconstruction(), small(), 1e-14)
}

func TestPCAOfDegenerateInput(t *testing.T) {
	for _, a := range []mat.Matrix{mat.NewDense(30, 20, nil), generate(300, 200, func(_, j int) float64 { return float64(j) / 10 })} {
		for _, input := range []mat.Matrix{a, sparseOf(t, a)} {
			model := ok(svd.PCA{Rank: 2, Scale: true, Whiten: true}.Fit(t.Context(), input))
			if mat.Norm(model.Vectors(), 1) != 0 || !slices.Equal(model.Variances(), []float64{0, 0}) {
				t.Errorf("%T: rows that are all alike have variances %v", input, model.Variances())
			}
		}
	}
	for _, factor := range []float64{1e160, 1e-170} {
		a := zipfCounts(seeded(1), 300, 200, 6000)
		var scaled mat.Dense
		scaled.Scale(factor, a)
		got := ok(svd.PCA{Rank: 1}.Fit(t.Context(), sparseOf(t, &scaled))).Values()[0]
		near(t, "σ", row(got/factor), row(ok(svd.PCA{Rank: 1}.Fit(t.Context(), a)).Values()...), 1e-6)
	}
	bad := small()
	bad.Set(2, 1, math.Inf(-1))
	if _, err := (svd.PCA{}).Fit(t.Context(), bad); !errors.As(err, new(*dsm.CellError)) {
		t.Errorf("got %v, want an error about a cell", err)
	}
	if _, err := (svd.PCA{}).Fit(t.Context(), row(1, 2, 3)); err == nil {
		t.Error("one row is no error")
	}
}
