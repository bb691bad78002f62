package main

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/weighting"
)

// The sparse inputs. README.md gives their recipes.
var (
	dictCounts  = matrixInput("dict-counts", dictText, windowCounts, size{54_178, 54_178, 10_983_384, 50_259_042})
	dictPPMI    = matrixInput("dict-ppmi", dictCounts, smoothedPPMI, size{rows: 54_178, cols: 54_178, cells: 9_497_778})
	dictTermDoc = matrixInput("dict-termdoc", dictText, termDocument, size{rows: 243_915, cols: 47_750, cells: 4_272_544})

	goCounts = matrixInput("go-counts", goText, windowCounts, size{})
	goPPMI   = matrixInput("go-ppmi", goCounts, smoothedPPMI, size{})
)

// A size is what a matrix must measure. The zero value accepts any matrix, and a
// zero sum any sum.
type size struct {
	rows, cols, cells int
	sum               float64
}

// matrixInput returns an input that holds the matrix which build makes of the input
// from. A nil from gives build an empty path.
func matrixInput(name string, from *harness.Input, build func(ctx context.Context, from string) *dsm.Matrix, want size) *harness.Input {
	in := &harness.Input{File: name + ".npz"}
	if from != nil {
		in.From = []*harness.Input{from}
	}
	in.Build = func(ctx context.Context, path string, from []string) error {
		m := build(ctx, append(from, "")[0])
		got := size{cells: m.NNZ()}
		got.rows, got.cols = m.Dims()
		if want.sum != 0 {
			_, _, values := m.Raw()
			got.sum = floats.Sum(values)
		}
		if want != (size{}) && got != want {
			return fmt.Errorf("got %+v, want %+v", got, want)
		}
		return dsm.SaveVectors(ctx, path, m)
	}
	return in
}

// loadMatrix reads a sparse input.
func loadMatrix(path string) *dsm.Matrix {
	ctx := context.Background()
	return harness.Must(dsm.AsMatrix(ctx, harness.Must(dsm.LoadVectors(ctx, path))))
}

func windowCounts(ctx context.Context, text string) *dsm.Matrix {
	return harness.Must(corpus.Count(ctx, corpus.Options{Window: 5, MinCount: 5}, corpus.Files(text))).Matrix
}

func termDocument(ctx context.Context, text string) *dsm.Matrix {
	options := corpus.Options{Kind: corpus.DocumentTerm, Unit: corpus.ByLine, MinDocs: 5}
	return harness.Must(corpus.Count(ctx, options, corpus.Files(text))).Matrix
}

func smoothedPPMI(ctx context.Context, counts string) *dsm.Matrix {
	model := harness.Must(weighting.PPMI{Smoothing: 0.75}.Fit(ctx, loadMatrix(counts)))
	return harness.Must(dsm.AsMatrix(ctx, model.Vectors()))
}
