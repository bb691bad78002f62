package svd_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/dsmtest"
	"github.com/semspace/semspace/svd"
)

// labelled names row i "r<i·step + offset>" and column j likewise.
func labelled(m *dsm.Matrix, step, offset int) *dsm.Matrix {
	names := func(prefix string, n int) *dsm.Vocab {
		labels := make([]string, n)
		for i := range labels {
			labels[i] = fmt.Sprint(prefix, i*step+offset)
		}
		return ok(dsm.NewVocab(labels))
	}
	rows, cols := m.Dims()
	return ok(m.WithLabels(names("r", rows), names("c", cols)))
}

// sumByLabel lays the terms out as the updated model has its rows and columns.
func sumByLabel(layout dsm.Vectors, terms ...dsm.Vectors) *mat.Dense {
	sum := mat.NewDense(layout.RowLabels().Len(), layout.ColLabels().Len(), nil)
	for _, term := range terms {
		for i, r := range term.RowLabels().Labels() {
			for j, c := range term.ColLabels().Labels() {
				row, _ := layout.RowLabels().Index(r)
				col, _ := layout.ColLabels().Index(c)
				sum.Set(row, col, sum.At(row, col)+term.At(i, j))
			}
		}
	}
	return sum
}

func TestUpdateIsTheSVDOfTheModelPlusTheNewCells(t *testing.T) {
	for name, c := range map[string]struct{ old, more *dsm.Matrix }{
		"only new labels":   {zipfCounts(seeded(1), 300, 200, 9000), labelled(zipfCounts(seeded(2), 150, 90, 9000), 1, 1000)},
		"some known":        {zipfCounts(seeded(1), 300, 200, 9000), labelled(zipfCounts(seeded(2), 200, 150, 4000), -3, 600)},
		"all known":         {zipfCounts(seeded(1), 200, 180, 9000), labelled(zipfCounts(seeded(2), 200, 180, 900), 1, 0)},
		"one row":           {zipfCounts(seeded(1), 300, 200, 9000), labelled(zipfCounts(seeded(2), 1, 50, 900), 1, 170)},
		"wide and gappy":    {zipfCounts(seeded(1), 150, 3000, 1500), labelled(zipfCounts(seeded(2), 160, 900, 900), 4, 0)},
		"with empty rows":   {zipfCounts(seeded(1), 3000, 150, 1500), labelled(zipfCounts(seeded(2), 900, 160, 900), 4, 0)},
		"nothing to add to": {ok(dsm.FromTriplets(20, 20, nil, nil, nil)), labelled(zipfCounts(seeded(2), 30, 30, 900), 1, 0)},
	} {
		t.Run(name, func(t *testing.T) {
			old := ok(svd.Exact{Rank: 10}.Fit(t.Context(), labelled(c.old, 1, 0)))
			before := mat.DenseCopyOf(old.Reconstruction())
			model := reloaded(t, ok(old.Update(t.Context(), c.more)))
			near(t, "the old model", old.Reconstruction(), before, 0)

			whole := sumByLabel(model.Reconstruction(), old.Reconstruction(), c.more)
			want := gonumValues(whole)
			for i, r := range residuals(whole, model) {
				if got := model.Values()[i]; math.Abs(got-want[i]) > 0.01*want[i] || r > 0.04*got {
					t.Errorf("σ[%d] = %g with residual %g, want %g", i, got, r, want[i])
				}
			}
			orthonormal(t, "U", model.U(), 1e-4)
			total := math.Pow(mat.Norm(whole, 2), 2) + c.old.SquaredNorm() - math.Pow(mat.Norm(before, 2), 2)
			near(t, "share", row(model.Explained()[0]), row(want[0]*want[0]/total), 1e-4)
		})
	}
}

func TestUpdateByPosition(t *testing.T) {
	model := ok(svd.Exact{}.Fit(t.Context(), small()))
	whole := mat.NewDense(5, 4, []float64{3, 1, 0, 0, 1, 2, 1, 0, 0, 1, 4, 0, 2, 0, 1, 0, 1, 0, 2, 7})
	verify(t, whole, ok(svd.Exact{Rank: 3}.Fit(t.Context(), whole)), ok(model.Update(t.Context(), row(1, 0, 2, 7))).Values(), 1e-12)
	if _, err := model.Update(t.Context(), row(1, 2)); err == nil {
		t.Error("too few columns are no error")
	}
}

func TestFailedUpdateLeavesTheModelWhole(t *testing.T) {
	model := ok(svd.Exact{Rank: 2}.Fit(t.Context(), small()))
	u, v := mat.DenseCopyOf(model.U()), mat.DenseCopyOf(model.V())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := model.Update(cancelled, small()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
	if _, err := model.Update(t.Context(), row(1, math.NaN(), 0)); !errors.As(err, new(*dsm.CellError)) {
		t.Errorf("got %v, want an error about a cell", err)
	}
	if !mat.Equal(u, model.U()) || !mat.Equal(v, model.V()) {
		t.Error("the model changed")
	}
}

func TestStreamComesCloseToOneFit(t *testing.T) {
	a := mat.DenseCopyOf(zipfCounts(seeded(1), 1200, 300, 60000))
	model := ok(svd.Stream{Rank: 8}.Fit(t.Context(), func(yield func(mat.Matrix, error) bool) {
		for lo, hi := 1197, 1200; hi > 0; lo, hi = max(0, lo-200), lo {
			if !yield(a.Slice(lo, hi, 0, 300), nil) {
				return
			}
		}
	}))
	want := ok(svd.Exact{Rank: 8}.Fit(t.Context(), a))
	for i, got := range model.Values() {
		cosine := floats.Dot(mat.Col(nil, i, model.V()), mat.Col(nil, i, want.V()))
		if math.Abs(got/want.Values()[i]-1) > 0.01 || i < 3 && math.Abs(cosine) < 0.99 {
			t.Errorf("σ[%d] = %g at a cosine of %g, want %g", i, got, cosine, want.Values()[i])
		}
	}
	near(t, "shares", row(model.Explained()...), row(want.Explained()...), 1e-3)
	failure := errors.New("read failed")
	if _, err := (svd.Stream{}).Fit(t.Context(), func(yield func(mat.Matrix, error) bool) { yield(nil, failure) }); !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
}

func TestWarmStartSavesWorkAndMissesNothing(t *testing.T) {
	const n = 3000
	values := make([]float64, n)
	for i := range values {
		values[i] = 1 + 1/math.Sqrt(float64(i+4))
	}
	fit := func(start *svd.Model) (model *svd.Model, products int64) {
		ctx := dsm.WithProgress(t.Context(), func(p dsm.Progress) { products = max(products, p.Done) })
		model = ok(svd.Exact{Rank: 4, Start: start}.Fit(ctx, mat.NewDiagDense(n, values)))
		return model, products
	}
	old, cold := fit(nil)
	if _, warm := fit(old); warm >= cold {
		t.Errorf("%d products from a warm start, %d from a cold one", warm, cold)
	}
	values[n-1] = values[3] * 1.002
	model, _ := fit(old)
	near(t, "σ", row(model.Values()...), row(append(slices.Clone(values[:3]), values[n-1])...), 1e-4)
}

func TestAlignUndoesARotation(t *testing.T) {
	rng := seeded(1)
	original := generate(50, 6, func(_, _ int) float64 { return rng.NormFloat64() })
	rotation := planted(t, rng, 6, 6, spectra["identity"])
	to := labelled(sparseOf(t, original.Slice(0, 40, 0, 6)), 1, 0)
	reversed := generate(50, 6, func(i, j int) float64 { return original.At(49-i, j) })
	model := ok(svd.Align{To: to}.Fit(t.Context(), labelled(sparseOf(t, times(reversed, rotation)), -1, 49)))
	near(t, "vectors", model.Vectors(), reversed, 1e-6)
	near(t, "rotation", model.Rotation(), rotation.T(), 1e-6)
	if _, err := (svd.Align{To: to}).Fit(t.Context(), labelled(sparseOf(t, original), 1, 37)); err == nil {
		t.Error("three shared rows are no error")
	}
	if _, err := (svd.Align{To: sparseOf(t, original.Slice(0, 50, 0, 5))}).Fit(t.Context(), original); err == nil {
		t.Error("losing a dimension is no error")
	}
}

func TestAlignKeepsTheContract(t *testing.T) {
	input := labelled(zipfCounts(seeded(1), 200, 12, 3000), 1, 0)
	dsmtest.TestReducer(t, svd.Align{To: labelled(zipfCounts(seeded(2), 200, 12, 3000), 1, 0)}, dsmtest.Options{
		Input: input, Decoders: svd.Decoders(), Invalid: []dsm.Reducer{svd.Align{}},
	})
}
