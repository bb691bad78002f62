package weighting

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func sparse(a mat.Matrix) *dsm.Matrix { return must(dsm.AsMatrix(context.Background(), a)) }

// labelled returns a matrix with the given labels, which have spaces between them.
func labelled(rows, cols string, cells ...float64) *dsm.Matrix {
	r, c := must(dsm.NewVocab(strings.Fields(rows))), must(dsm.NewVocab(strings.Fields(cols)))
	return must(sparse(mat.NewDense(r.Len(), c.Len(), cells)).WithLabels(r, c))
}

func weigh(r dsm.Reducer, a mat.Matrix) dsm.Vectors {
	return must(r.Reduce(context.Background(), a)).Vectors()
}

func times(factor float64, a mat.Matrix) *mat.Dense {
	var scaled mat.Dense
	scaled.Scale(factor, a)
	return &scaled
}

// zipfCounts returns counts whose early columns are frequent.
func zipfCounts(rows, cols, draws int) *dsm.Matrix {
	random := rand.New(rand.NewPCG(1, 2))
	i, j, v := make([]int32, draws), make([]int32, draws), make([]float64, draws)
	for k := range v {
		i[k], j[k], v[k] = random.Int32N(int32(rows)), int32(math.Pow(float64(cols+1), random.Float64()))-1, 1
	}
	return must(dsm.FromTriplets(rows, cols, i, j, v))
}

// wantRows compares the first rows of a, cell by cell, to a relative tolerance.
func wantRows(t *testing.T, a mat.Matrix, tolerance float64, rows ...[]float64) {
	t.Helper()
	for i, want := range rows {
		got := mat.Row(nil, i, a)
		for j := range max(len(got), len(want)) {
			if len(got) != len(want) || !scalar.EqualWithinRel(got[j], want[j], tolerance) {
				t.Fatalf("row %d is %v, want %v", i, got, want)
			}
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// countingReducers returns every variant of the reducers that need counts.
func countingReducers() []dsm.Reducer {
	all := []dsm.Reducer{
		PPMI{Smoothing: 0.75, Shift: 1.5}, SMART{}, SMART{Code: "Ltu"}, LogEntropy{}, LogEntropy{Classical: true},
		BM25{B: new(0.0)}, Select{Top: 2}, Select{By: Information, Top: 2},
	}
	for _, score := range Scores() {
		all = append(all, Association{Score: score}, Association{Score: score, Signed: true})
	}
	for i, tf := range TFs() {
		all = append(all, TFIDF{TF: tf, IDF: IDFs()[i]})
	}
	for _, variant := range BM25Variants() {
		all = append(all, BM25{Variant: variant})
	}
	return all
}

// generalReducers returns every variant of those that take any values.
func generalReducers() []dsm.Reducer {
	return []dsm.Reducer{
		Normalize{}, Normalize{P: 1}, Normalize{P: 0.5}, Normalize{P: math.Inf(1)},
		Transform{}, Transform{Curve: Root}, Transform{Curve: Sigmoid},
		Scale{}, Scale{Method: Center}, Scale{Method: Standardize},
		Select{By: Nonzero, Top: 2}, Select{By: Variance, Top: 2},
	}
}
