package svd_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/svd"
)

func TestPlateauHidesNoLargerValue(t *testing.T) {
	const n = 3000
	for _, tol := range []float64{1e-2, 1e-3} {
		at, values, rng := make([]int32, n), make([]float64, n), seeded(1)
		for i := range n {
			if at[i], values[i] = int32(i), 1; i > n/2 {
				values[i] = 0.9 * rng.Float64()
			}
		}
		values[7] += 2 * tol
		a := ok(dsm.FromTriplets(n, n, at, at, values))
		near(t, "exact σ", row(ok(svd.Exact{Rank: 2, Tol: tol}.Fit(t.Context(), a)).Values()...), row(values[7], 1), tol)
		near(t, "rough σ", row(ok(svd.Randomized{Rank: 2}.Fit(t.Context(), a)).Values()...), row(values[7], 1), 0.01)
	}
}

func TestRoundingInLongColumnsIsNoFailure(t *testing.T) {
	const rows = 300_000
	a := generate(rows, 4, func(i, j int) float64 { return 0.1 + 1e-4*float64((2*i/rows)*(j/2)) })
	want := gonumValues(mat.NewDense(2, 2, []float64{0.1, 0.1, 0.1, 0.1 + 1e-4}))
	floats.Scale(math.Sqrt(rows), want)
	got := ok(svd.Exact{Rank: 3, Tol: 1e-12}.Fit(t.Context(), sparseOf(t, a))).Values()
	near(t, "σ", row(got...), row(want[0], want[1], 0), 100*epsilon*want[0])
}

func TestPCAOfAnOperatorWithLargeMeans(t *testing.T) {
	const mean = 1e7
	varying := zipfCounts(seeded(1), 200, 130, 3000)
	for _, weight := range []float64{1, 0} {
		a := generate(200, 130, func(i, j int) float64 { return mean + weight*varying.At(i, j) })
		pca := svd.PCA{Rank: 5, Tol: 1e-12}
		got := ok(pca.FitOperator(t.Context(), product{a: a, transpose: a.T()}))
		near(t, "σ", row(got.Values()...), row(ok(pca.Fit(t.Context(), a)).Values()...), 100*epsilon*mat.Norm(a, 2))
	}
}

func TestPCAOfSubnormalCells(t *testing.T) {
	const factor = 0x1p-1030
	a := zipfCounts(seeded(1), 20, 30, 200)
	want := ok(svd.PCA{Rank: 3}.Fit(t.Context(), a)).Values()
	got := ok(svd.PCA{Rank: 3}.Fit(t.Context(), sparseOf(t, generate(20, 30, func(i, j int) float64 { return factor * a.At(i, j) })))).Values()
	near(t, "σ", row(got[0]/factor, got[1]/factor, got[2]/factor), row(want...), 1e-9)
}

func TestMeanIsExactAfterAnOutlier(t *testing.T) {
	const rows = 1 << 14
	a := mat.NewDense(rows, 1, nil)
	a.Set(0, 0, 0.1)
	near(t, "mean", row(ok(svd.PCA{}.Fit(t.Context(), a)).Mean()...), row(0.1/rows), 0.1*epsilon)
}

func TestUpdateOfKnownRowsBelowFullRank(t *testing.T) {
	numbers := func(n int) *dsm.Vocab {
		labels := make([]string, n)
		for i := range labels {
			labels[i] = strconv.Itoa(i)
		}
		return ok(dsm.NewVocab(labels))
	}
	rankOne := func(rows int, factor float64) *dsm.Matrix {
		a := generate(rows, 5, func(i, j int) float64 { return factor * float64((i+1)*(j+1)) })
		return ok(sparseOf(t, a).WithLabels(numbers(rows), numbers(5)))
	}
	model := ok(svd.Exact{Rank: 4}.Fit(t.Context(), rankOne(6, 1)))
	for _, rows := range []int{6, 4, 1} {
		for _, factor := range []float64{1, -1} {
			sum := generate(6, 5, func(i, j int) float64 { return float64((i+1)*(j+1)) * (1 + factor*float64(1-min(1, i/rows))) })
			updated := ok(model.Update(t.Context(), rankOne(rows, factor)))
			orthonormal(t, "U", updated.U(), 1e-9)
			near(t, "the sum", updated.Reconstruction(), sum, 1e-9)
			if values := updated.Values(); values[1] != 0 {
				t.Errorf("%d rows times %g: σ = %v, want at most one above zero", rows, factor, values)
			}
		}
	}
}

func TestZeroModelIsEmpty(t *testing.T) {
	var m svd.Model
	if m.Rank() != 0 || m.Vectors() != nil || !m.Sigma().IsEmpty() || len(slices.Concat(m.Values(), m.Explained(), m.Residuals(), m.Variances(), m.Mean())) > 0 {
		t.Error("it has content")
	}
	for _, vectors := range []mat.Matrix{m.U(), m.V(), m.Reconstruction()} {
		if rows, cols := vectors.Dims(); rows+cols != 0 {
			t.Errorf("it has %d × %d vectors", rows, cols)
		}
	}
	_, project := m.Project(t.Context(), small())
	_, update := m.Update(t.Context(), small())
	_, columns := m.ColumnSpace(t.Context())
	_, power := m.WithPower(2)
	_, record := m.Record()
	if errs := []error{project, update, columns, power, record}; slices.Contains(errs, nil) {
		t.Errorf("got %v, want errors only", errs)
	}
}

func TestImpossibleRecordsAreRefused(t *testing.T) {
	pca := ok(svd.PCA{Rank: 2, Scale: true}.Fit(t.Context(), small()))
	alignment := ok(svd.Align{To: pca.Vectors()}.Fit(t.Context(), pca.Vectors()))
	for name, c := range map[string]struct {
		model dsm.Recorder
		array dsm.Array
	}{
		"values":    {pca, dsm.NewArray([]float64{1, -1})},
		"deviation": {pca, dsm.NewArray([]float64{1, 0, 1})},
		"rotation":  {alignment, dsm.NewArray([]float64{1, 0}, 2, 1)},
	} {
		r := ok(c.model.Record())
		r.Arrays[name] = c.array
		if _, err := svd.Decoders()[r.Kind](t.Context(), r); err == nil {
			t.Errorf("wrong %q: got no error", name)
		}
	}
}

func TestLargeClustersInTheDenseSolver(t *testing.T) {
	const n = 500
	for seed := range 2 {
		sigma := func(i int) float64 { return float64(1 - 2*i/n) }
		values := ok(svd.Exact{Rank: n / 3}.Fit(t.Context(), planted(t, seeded(seed), n, n, sigma))).Values()
		near(t, "σ", row(values...), row(slices.Repeat([]float64{1}, n/3)...), 1e-12)
	}
}
