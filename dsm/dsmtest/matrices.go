package dsmtest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// topicCounts returns the default input, with cells enough for work on it to be split.
func topicCounts() *dsm.Matrix {
	const rows, cols, topics, emptyRow, emptyCol = 500, 400, 8, 5, 7
	random := rand.New(rand.NewPCG(1, 2))
	var b dsm.Builder
	for i := range rows {
		for j := range cols {
			mean := 0.9
			if topic := i % topics; topic == j%topics {
				mean = float64(4 + 2*topic)
			}
			n := math.Floor(mean * random.ExpFloat64())
			if i == emptyRow || j == emptyCol {
				n = 0
			}
			b.Add("r"+strconv.Itoa(i), "c"+strconv.Itoa(j), n)
		}
	}
	return must(b.Matrix())
}

// rearranged returns a copy of the given rows and columns of m; nil stands for
// all. The rows keep their marginals and the columns do not, like new rows.
func rearranged(m *dsm.Matrix, rows, cols []int) *dsm.Matrix {
	height, width := m.Dims()
	if rows == nil {
		rows = count(height)
	}
	if cols == nil {
		cols = count(width)
	}
	var b dsm.Builder
	totals, all := make([]float64, len(rows)), m.Marginals().Rows
	for k, i := range rows {
		totals[k] = all[i]
		for _, j := range cols {
			b.Add(m.RowLabels().Label(i), m.ColLabels().Label(j), m.At(i, j))
		}
	}
	part := must(b.Matrix())
	marginals := part.Marginals()
	marginals.Rows = totals
	return must(part.WithMarginals(marginals))
}

// withUnseenColumn returns m with a new first column.
func withUnseenColumn(m *dsm.Matrix) *dsm.Matrix {
	var b dsm.Builder
	for i, label := range m.RowLabels().Labels() {
		b.Add(label, "dsmtest: unseen", float64(1+i%50))
	}
	m.DoNonZero(func(i, j int, v float64) { b.Add(m.RowLabels().Label(i), m.ColLabels().Label(j), v) })
	return must(b.Matrix())
}

// count returns 0, 1, …, n − 1.
func count(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// wellFormed checks that v has a finite vector for each row of a, under its label.
func wellFormed(v dsm.Vectors, a mat.Matrix) error {
	if v == nil {
		return errors.New("the vectors are nil")
	}
	got, _ := v.Dims()
	if want, _ := a.Dims(); got != want {
		return fmt.Errorf("%d vectors for %d rows", got, want)
	}
	if labelled, ok := a.(dsm.Vectors); ok && !v.RowLabels().Equal(labelled.RowLabels()) {
		return errors.New("the vectors do not have the labels of the rows")
	}
	if size := largest(v); math.IsNaN(size) || math.IsInf(size, 0) {
		return fmt.Errorf("the vectors hold %v", size)
	}
	return nil
}

// compare checks labels and elements, the latter to a share of the largest of want.
func compare(got, want dsm.Vectors, tolerance float64) error {
	if err := wellFormed(got, want); err != nil {
		return err
	}
	if !got.ColLabels().Equal(want.ColLabels()) {
		return errors.New("the column labels differ")
	}
	rows, _ := want.Dims()
	bound := tolerance * largest(want)
	for i := range rows {
		if err := compareRow(got, i, want, i, bound); err != nil {
			return err
		}
	}
	return nil
}

func compareRow(got dsm.Vectors, i int, want dsm.Vectors, k int, bound float64) error {
	a, b := rowOf(got, i), rowOf(want, k)
	if len(a) != len(b) {
		return fmt.Errorf("%d dimensions, not %d", len(a), len(b))
	}
	for j := range a {
		if !(math.Abs(a[j]-b[j]) <= bound) {
			return fmt.Errorf("row %d, column %d is %v, not %v to within %.3g", k, j, a[j], b[j], bound)
		}
	}
	return nil
}

func rowOf(v dsm.Vectors, i int) []float64 {
	_, cols := v.Dims()
	row := make([]float64, cols)
	if sparse, ok := v.(mat.RowNonZeroDoer); ok {
		sparse.DoRowNonZero(i, func(_, j int, x float64) { row[j] = x })
		return row
	}
	return mat.Row(row, i, v)
}

// largest returns the largest magnitude in v, or NaN if there is one.
func largest(v dsm.Vectors) (size float64) {
	rows, _ := v.Dims()
	for i := range rows {
		for _, x := range rowOf(v, i) {
			size = max(size, math.Abs(x))
		}
	}
	return size
}

// must is for the test's own matrices, which are valid by construction.
func must(m *dsm.Matrix, err error) *dsm.Matrix {
	if err != nil {
		panic(err)
	}
	return m
}
