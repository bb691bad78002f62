package dsm_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// words returns a vocabulary of the words in text, or nil if there are none.
func words(text string) *dsm.Vocab {
	if text == "" {
		return nil
	}
	return valid(dsm.NewVocab(strings.Fields(text)))
}

func sparseOf(a mat.Matrix) *dsm.Matrix { return valid(dsm.AsMatrix(context.Background(), a)) }

// table returns a labelled matrix with the given cells, row by row.
func table(rows, cols string, cells ...float64) *dsm.Matrix {
	r, c := words(rows), words(cols)
	return valid(sparseOf(mat.NewDense(r.Len(), c.Len(), cells)).WithLabels(r, c))
}

// randomCells returns a matrix of small whole numbers, which add up exactly and
// often cancel. Early rows and columns are the fullest.
func randomCells(random *rand.Rand, rows, cols, draws int) *dsm.Matrix {
	skewed := func(n int) int32 { return int32(float64(n) * random.Float64() * random.Float64() * random.Float64()) }
	i, j, v := make([]int32, draws), make([]int32, draws), make([]float64, draws)
	for k := range v {
		i[k], j[k], v[k] = skewed(rows), skewed(cols), float64(random.IntN(5)-2)
	}
	return valid(dsm.FromTriplets(rows, cols, i, j, v))
}

// wantCells checks that m equals want and has the form that a Matrix promises.
func wantCells(t *testing.T, m *dsm.Matrix, want mat.Matrix) {
	t.Helper()
	rows, cols := m.Dims()
	if r, c := want.Dims(); r != rows || c != cols {
		t.Fatalf("the shape is %d × %d, want %d × %d", rows, cols, r, c)
	}
	stored := 0
	for i := range rows {
		var wantColumns []int32
		var wantValues []float64
		for j, v := range mat.Row(nil, i, want) {
			if v != 0 {
				wantColumns, wantValues = append(wantColumns, int32(j)), append(wantValues, v)
			}
		}
		if columns, values := m.Row(i); !slices.Equal(columns, wantColumns) || !slices.Equal(values, wantValues) {
			t.Fatalf("row %d has %v in columns %v, want %v in %v", i, values, columns, wantValues, wantColumns)
		}
		stored += len(wantValues)
	}
	if m.NNZ() != stored {
		t.Fatalf("NNZ is %d, want %d", m.NNZ(), stored)
	}
}

func wantTable(t *testing.T, m, want *dsm.Matrix) {
	t.Helper()
	wantLabels(t, m, want)
	wantCells(t, m, want)
}

func wantLabels(t *testing.T, v, want dsm.Vectors) {
	t.Helper()
	if !v.RowLabels().Equal(want.RowLabels()) || !v.ColLabels().Equal(want.ColLabels()) {
		t.Fatalf("the labels are %v and %v, want %v and %v",
			v.RowLabels().Labels(), v.ColLabels().Labels(), want.RowLabels().Labels(), want.ColLabels().Labels())
	}
}

func wantMarginals(t *testing.T, m *dsm.Matrix, rows, cols []float64, total float64) {
	t.Helper()
	if f := m.Marginals(); !slices.Equal(f.Rows, rows) || !slices.Equal(f.Cols, cols) || f.Total != total {
		t.Errorf("the marginals are %v, want {%v %v %v}", f, rows, cols, total)
	}
}

// failure returns the error of a call that has one other result.
func failure[T any](_ T, err error) error { return err }

// wantFailures checks that each error holds its key.
func wantFailures(t *testing.T, errs map[string]error) {
	t.Helper()
	for part, err := range errs {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
