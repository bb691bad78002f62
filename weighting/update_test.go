package weighting

import (
	"errors"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

func TestUpdateKeepsOldWeightsAndLearnsNewOnes(t *testing.T) {
	ctx := t.Context()
	old := labelled("a b c", "x y", 2, 1, 1, 0, 3, 0)
	more := labelled("d e", "z x w", 2, 1, 0, 1, 0, 0)
	all := must(dsm.StackRows(ctx, old, more))
	for _, r := range []dsm.Reducer{
		TFIDF{}, TFIDF{IDF: PlainIDF}, SMART{Code: "ltn"}, LogEntropy{},
		LogEntropy{Classical: true}, BM25{B: new(0.0)}, Scale{}, Transform{},
	} {
		model := must(r.Reduce(ctx, old))
		got, projected, refit := must(dsm.Update(ctx, model, more)).Vectors(), must(model.Project(ctx, more)), weigh(r, all)
		if !slices.Equal(got.ColLabels().Labels(), []string{"x", "y", "z"}) || !got.RowLabels().Equal(all.RowLabels()) {
			t.Fatalf("%#v: rows %q, columns %q", r, got.RowLabels().Labels(), got.ColLabels().Labels())
		}
		var want [][]float64
		for i := range 5 {
			from, at := model.Vectors(), i
			if i >= 3 {
				from, at = projected, i-3
			}
			want = append(want, append(mat.Row(nil, at, from), refit.At(i, 2)))
		}
		wantRows(t, got, 1e-12, want...)
	}
}

// Hashed features have a fixed width, and most are empty at first.
func TestUpdateWeighsAColumnThatWasEmpty(t *testing.T) {
	ctx := t.Context()
	for _, cols := range []int{9, 1 << 30} {
		old := must(dsm.FromTriplets(2, cols, []int32{0, 1}, []int32{5, 5}, []float64{1, 1}))
		more := must(dsm.FromTriplets(1, cols+1, []int32{0, 0, 0}, []int32{2, 5, int32(cols)}, []float64{1, 1, 1}))
		got := must(dsm.Update(ctx, must(TFIDF{}.Fit(ctx, old)), more)).Vectors()
		const rare = 1.6931471805599454 // ln(4/2) + 1
		wantRows(t, mat.NewDense(1, 4, []float64{got.At(0, 5), got.At(2, 2), got.At(2, 5), got.At(2, cols)}), 1e-12, []float64{1, rare, 1, rare})
	}
}

func TestUpdateSelectsNewColumns(t *testing.T) {
	old, more := labelled("a b", "x y", 5, 1, 1, 0), labelled("c", "y u v w", 9, 1, 3, 4)
	for selection, want := range map[Select][]string{
		{Min: 3}:          {"x", "v", "w"},
		{Min: 3, Top: 2}:  {"x", "w"},
		{Top: 1}:          {"x"},
		{By: Information}: {"x", "y"},
	} {
		updated := must(dsm.Update(t.Context(), must(selection.Fit(t.Context(), old)), more))
		if got := updated.Vectors().ColLabels().Labels(); !slices.Equal(got, want) {
			t.Errorf("%+v keeps %q, want %q", selection, got, want)
		}
	}
}

func TestUnsoundUpdatesAreRefused(t *testing.T) {
	ctx, old := t.Context(), labelled("a b", "x y", 5, 1, 1, 0)
	for _, r := range []dsm.Reducer{PPMI{}, Scale{Method: Center}} {
		if _, err := dsm.Update(ctx, must(r.Reduce(ctx, old)), labelled("c", "z", 1)); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%#v: %v", r, err)
		}
	}
	model := must(TFIDF{}.Fit(ctx, old))
	_, err := dsm.Update(ctx, model, labelled("c", "z", -1))
	wantError(t, err, "negative", `"c"`)
	_, err = dsm.Update(ctx, model, mat.NewDense(1, 2, nil))
	wantError(t, err, "labels")
}
