package main

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
)

// goCountsOfDictWords is goCounts laid out as dictCounts is, since SciPy cannot match labels.
var goCountsOfDictWords = &harness.Input{
	File: "go-counts-of-dict-words.npz", From: []*harness.Input{goCounts, dictCounts},
	Build: func(ctx context.Context, path string, from []string) error {
		a, words := loadMatrix(from[0]), loadMatrix(from[1]).RowLabels()
		for range 2 {
			a = harness.Must(dsm.MatchColumns(ctx, a.T(), words.Len(), words))
		}
		cells := harness.Must(dsm.AsMatrix(ctx, a.ToCSR())) // without the marginals of goCounts
		return dsm.SaveVectors(ctx, path, harness.Must(cells.WithLabels(words, words)))
	},
}

func algebraRows() []harness.Row {
	// Only the first subset of a matrix has to sum its marginals, so it is not repeated.
	subset := algebraRow("subset", "ppmi", evenSubset, plainEvenSubset, dictPPMI)
	subset.Warm = false
	transpose := func(t *harness.Trial, a []*dsm.Matrix) func() (*dsm.Matrix, error) {
		return func() (*dsm.Matrix, error) { return a[0].Transpose(t.Ctx) }
	}
	plainTranspose := func(a []*dsm.Matrix) []float64 {
		rows, _ := a[0].Dims()
		return transposeTimesVector(a[0], probe(rows))
	}
	return []harness.Row{
		algebraRow("transpose", "ppmi", transpose, plainTranspose, dictPPMI),
		algebraRow("transpose", "termdoc", transpose, plainTranspose, dictTermDoc),
		algebraRow("transpose", "go", transpose, plainTranspose, goPPMI),
		algebraRow("add", "corpora", addAll, plainAdd, dictCounts, goCountsOfDictWords),
		algebraRow("add", "nested", addAll, plainAdd, dictCounts, dictPPMI), // every cell of one is in the other
		subset,
		algebraRow("gram", "termdoc", func(t *harness.Trial, a []*dsm.Matrix) func() (*dsm.Matrix, error) {
			return func() (*dsm.Matrix, error) { return dsm.Product(t.Ctx, a[0].T(), a[0]) }
		}, func(a []*dsm.Matrix) []float64 { return transposeTimesVector(a[0], sketch(a[0])) }, dictTermDoc),
		algebraRow("second-order", "ppmi", secondOrder, plainSecondOrder, dictPPMI),
	}
}

func algebraRow(job, input string, prepare func(*harness.Trial, []*dsm.Matrix) func() (*dsm.Matrix, error),
	plain func([]*dsm.Matrix) []float64, inputs ...*harness.Input,
) harness.Row {
	load := func(t *harness.Trial) (matrices []*dsm.Matrix) {
		for _, path := range t.Inputs {
			matrices = append(matrices, loadMatrix(path))
		}
		return matrices
	}
	return sketchRow("algebra/"+job+"/"+input, inputs, inBothPrecisions("SciPy", "algebra.py "+job, ""),
		func(t *harness.Trial) func() *dsm.Matrix {
			run := prepare(t, load(t))
			return func() *dsm.Matrix { return harness.Must(run()) }
		},
		func(t *harness.Trial) []float64 { return plain(load(t)) })
}

// multiplesBelow returns 0, step, 2·step and so on, below n.
func multiplesBelow(n, step int) (multiples dsm.ByIndex) {
	for i := 0; i < n; i += step {
		multiples = append(multiples, i)
	}
	return multiples
}

func transposeTimesVector(a *dsm.Matrix, x []float64) []float64 {
	_, cols := a.Dims()
	y := make([]float64, cols)
	a.DoNonZero(func(i, j int, v float64) { y[j] += v * x[i] })
	return y
}

func addAll(t *harness.Trial, a []*dsm.Matrix) func() (*dsm.Matrix, error) {
	return func() (*dsm.Matrix, error) { return dsm.Add(t.Ctx, a...) }
}

func plainAdd(a []*dsm.Matrix) []float64 {
	sum := sketch(a[0])
	floats.Add(sum, sketch(a[1]))
	return sum
}

func evenSubset(t *harness.Trial, a []*dsm.Matrix) func() (*dsm.Matrix, error) {
	rows, cols := a[0].Dims()
	evenRows, evenCols := multiplesBelow(rows, 2), multiplesBelow(cols, 2)
	return func() (*dsm.Matrix, error) { return a[0].Subset(t.Ctx, evenRows, evenCols) }
}

func plainEvenSubset(a []*dsm.Matrix) []float64 {
	rows, cols := a[0].Dims()
	x, y := probe(cols), make([]float64, (rows+1)/2)
	a[0].DoNonZero(func(i, j int, v float64) {
		if i%2 == 0 && j%2 == 0 {
			y[i/2] += v * x[j/2]
		}
	})
	return y
}

// secondOrder multiplies every hundredth row by the whole matrix.
func secondOrder(t *harness.Trial, a []*dsm.Matrix) func() (*dsm.Matrix, error) {
	rows, _ := a[0].Dims()
	sample := harness.Must(a[0].Subset(t.Ctx, multiplesBelow(rows, 100), nil))
	return func() (*dsm.Matrix, error) { return dsm.Product(t.Ctx, sample, a[0]) }
}

func plainSecondOrder(a []*dsm.Matrix) (y []float64) {
	all := timesVector(a[0], sketch(a[0]))
	for _, i := range multiplesBelow(len(all), 100) {
		y = append(y, all[i])
	}
	return y
}
