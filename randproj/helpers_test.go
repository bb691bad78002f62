package randproj

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

var kinds = []Kind{Ternary, VerySparse, Achlioptas, Gaussian}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, mention string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), mention) {
		t.Errorf("got the error %v, want one that mentions %q", err, mention)
	}
}

// randomMatrix returns a labelled matrix with about the given number of cells.
func randomMatrix(seed uint64, rows, cols, cells int) *dsm.Matrix {
	random := rand.New(rand.NewPCG(seed, 0))
	var b dsm.Builder
	for range cells {
		b.Add(fmt.Sprint("r", random.IntN(rows)), fmt.Sprint("c", random.IntN(cols)), random.NormFloat64())
	}
	return must(b.Matrix())
}

// timesVectors multiplies a by the vectors of its columns, cell by cell in float64.
func timesVectors(a *dsm.Matrix, vector func(label string) []float32) *mat.Dense {
	rows, cols := a.Dims()
	vectors := make([][]float32, cols)
	var out *mat.Dense
	a.DoNonZero(func(i, j int, v float64) {
		if vectors[j] == nil {
			vectors[j] = vector(a.ColLabels().Label(j))
		}
		if out == nil {
			out = mat.NewDense(rows, len(vectors[j]), nil)
		}
		for d, q := range vectors[j] {
			out.RawRowView(i)[d] += v * float64(q)
		}
	})
	return out
}

// wantRows compares got with want, whose rows have the given labels, or else are in the same order.
func wantRows(t *testing.T, got dsm.Vectors, want mat.Matrix, labels *dsm.Vocab) {
	t.Helper()
	rows, dims := want.Dims()
	if r, d := got.Dims(); r != rows || d != dims {
		t.Fatalf("got %d × %d, want %d × %d", r, d, rows, dims)
	}
	for i := range rows {
		at := i
		if labels != nil {
			at = must(dsm.FindRow(got, labels.Label(i)))
		}
		row := mat.NewVecDense(dims, mat.Row(nil, i, want))
		size := row.Norm(math.Inf(1))
		row.SubVec(row, mat.NewVecDense(dims, mat.Row(nil, at, got)))
		if gap := row.Norm(math.Inf(1)); !(gap <= 1e-5*size) {
			t.Fatalf("row %s, of size %g, is off by %g", labels.Label(i), size, gap)
		}
	}
}

func reload(t *testing.T, m dsm.Model) dsm.Model {
	t.Helper()
	var file bytes.Buffer
	check(t, dsm.WriteModel(t.Context(), &file, m))
	return must(dsm.ReadModel(t.Context(), bytes.NewReader(file.Bytes()), int64(file.Len()), Decoders()))
}

// zipfText returns sentences of 2 to 21 words.
func zipfText(seed uint64, sentences, words int) [][]string {
	random := rand.New(rand.NewPCG(seed, 0))
	zipf, text := rand.NewZipf(random, 1.1, 2, uint64(words-1)), make([][]string, sentences)
	for i := range text {
		for range 2 + random.IntN(20) {
			text[i] = append(text[i], fmt.Sprint("w", zipf.Uint64()))
		}
	}
	return text
}
