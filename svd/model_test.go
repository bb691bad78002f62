package svd_test

import (
	"bytes"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/svd"
)

// cheese is the matrix from Marco Kuhlmann's lecture on word embeddings, whose
// rows and columns are cheese, bread, goat and sheep.
func cheese() *mat.Dense {
	return mat.NewDense(4, 4, []float64{14, 7, 5, 1, 7, 12, 0, 0, 5, 0, 8, 12, 1, 0, 12, 2})
}

func TestKuhlmannsMatrix(t *testing.T) {
	model := ok(svd.Exact{}.Fit(t.Context(), cheese()))
	near(t, "σ", row(model.Values()...), row(22.6762, 15.6438, 7.65509, 5.33516), 5e-5)
	near(t, "UΣ", model.Vectors(), mat.NewDense(4, 4, []float64{
		15.3834, -4.57877, 0.947232, -3.53413,
		10.0863, -8.79625, -0.337349, 3.71186,
		11.1319, 9.24955, -4.80495, 0.662867,
		7.20472, 7.7996, 5.87382, 1.32535,
	}), 5e-5)
	near(t, "UᵀV", times(model.U().T(), model.V()), mat.NewDiagDense(4, []float64{1, 1, -1, 1}), 1e-14)
	for i, share := range model.Explained() {
		near(t, "share", row(share), row(math.Pow(model.Values()[i], 2)/846), 1e-15)
	}
	for i, c := range []struct {
		meanSquare float64
		cells      []float64
	}{
		{20.7370, []float64{
			10.436, 6.8425, 7.55179, 4.88763, 6.8425, 4.4864, 4.95145, 3.20465,
			7.55179, 4.95145, 5.46472, 3.53684, 4.88763, 3.20465, 3.53684, 2.2891,
		}},
		{5.44152, []float64{
			11.7761, 9.41708, 4.84454, 2.60476, 9.41708, 9.4324, -0.249432, -1.18095,
			4.84454, -0.249432, 10.9336, 8.14845, 2.60476, -1.18095, 8.14845, 6.17779,
		}},
		{1.77900, []float64{
			11.6589, 9.45882, 5.4391, 1.87794, 9.45882, 9.41753, -0.46118, -0.922095,
			5.4391, -0.46118, 7.91764, 11.8353, 1.87794, -0.922095, 11.8353, 1.67076,
		}},
	} {
		approximation := ok(model.WithRank(i + 1)).Reconstruction()
		near(t, "reconstruction", approximation, mat.NewDense(4, 4, c.cells), 5e-5)
		var d mat.Dense
		d.Sub(cheese(), approximation)
		near(t, "mean squared error", row(math.Pow(mat.Norm(&d, 2), 2)/16), row(c.meanSquare), 5e-5)
	}
}

func reloaded(t *testing.T, m dsm.Model) *svd.Model {
	t.Helper()
	var file bytes.Buffer
	if err := dsm.WriteModel(t.Context(), &file, m); err != nil {
		t.Fatal(err)
	}
	return ok(dsm.ReadModel(t.Context(), bytes.NewReader(file.Bytes()), int64(file.Len()), svd.Decoders())).(*svd.Model)
}

// The wide matrix is smaller than its V, so its model keeps the matrix instead.
func TestViewsOfTallAndWideModels(t *testing.T) {
	wide := zipfCounts(seeded(1), 150, 4000, 5000)
	for _, a := range []mat.Matrix{wide, wide.T()} {
		full := ok(svd.Exact{Rank: 20, Tol: 1e-8}.Fit(t.Context(), a))
		verify(t, a, full, gonumValues(a), 1e-8)
		rows, cols := a.Dims()
		for _, p := range []float64{0, 0.5, -1} {
			model := ok(ok(ok(full.WithRank(15)).WithSkip(3)).WithPower(p))
			weights := mat.NewDiagDense(12, nil)
			for i, value := range full.Values()[3:15] {
				weights.SetDiag(i, math.Pow(value, p))
			}
			want := times(part(full.U(), rows, 3, 15), weights)
			for _, m := range []*svd.Model{model, reloaded(t, model)} {
				near(t, "vectors", m.Vectors(), want, 1e-6)
				near(t, "column vectors", ok(m.ColumnSpace(t.Context())), times(part(full.V(), cols, 3, 15), weights), 1e-6)
				near(t, "V", m.V(), part(full.V(), cols, 0, 15), 0)
			}
			for _, m := range []dsm.Model{model, reloaded(t, model.Trim())} {
				near(t, "projections", ok(m.Project(t.Context(), a)), want, 1e-6)
				near(t, "dense projections", ok(m.Project(t.Context(), mat.DenseCopyOf(a))), want, 1e-6)
				near(t, "one projection", ok(m.Project(t.Context(), part(a, 1, 0, cols))), part(want, 1, 0, 12), 1e-6)
			}
		}
	}
}

func TestViewsRefuseWhatTheModelLacks(t *testing.T) {
	model := ok(svd.Exact{Rank: 2}.Fit(t.Context(), small()))
	for name, change := range map[string]func() (*svd.Model, error){
		"higher rank":   func() (*svd.Model, error) { return model.WithRank(3) },
		"no rank":       func() (*svd.Model, error) { return model.WithRank(0) },
		"skipping all":  func() (*svd.Model, error) { return model.WithSkip(2) },
		"NaN power":     func() (*svd.Model, error) { return model.WithPower(math.NaN()) },
		"a vast number": func() (*svd.Model, error) { return model.WithPower(100) },
	} {
		if _, err := change(); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestZeroValuesGiveZeroDimensionsAtAnyPower(t *testing.T) {
	a := mat.NewDense(3, 3, []float64{1, 2, 0, 2, 4, 0, 0, 0, 0})
	for _, input := range []mat.Matrix{a, sparseOf(t, a)} {
		model := ok(svd.Exact{Power: new(0.0)}.Fit(t.Context(), input))
		want := mat.NewDense(3, 3, []float64{1 / math.Sqrt(5), 0, 0, 2 / math.Sqrt(5), 0, 0, 0, 0, 0})
		near(t, "vectors", model.Vectors(), want, 1e-7)
		near(t, "projections", ok(model.Project(t.Context(), input)), want, 1e-7)
	}
}

func TestEmptyRowsAreExactlyZero(t *testing.T) {
	for _, shape := range [][2]int{{200, 400}, {400, 200}, {6, 9}} {
		rng := seeded(1)
		a := generate(shape[0], shape[1], func(i, _ int) float64 { return rng.Float64() * float64(i%2) })
		for _, input := range []mat.Matrix{a, sparseOf(t, a)} {
			vectors := ok(svd.Exact{Rank: 5}.Fit(t.Context(), input)).Vectors()
			near(t, "an empty row", row(mat.Row(nil, 2, vectors)...), row(0, 0, 0, 0, 0), 0)
		}
	}
}
