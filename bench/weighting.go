package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/weighting"
)

func weightingRows() []harness.Row {
	ppmi, ppmiPeers := weighting.PPMI{Smoothing: 0.75}, inBothPrecisions("SciPy", "weigh.py ppmi", "")
	tfidfPeers := slices.Concat(
		inBothPrecisions("SciPy", "weigh.py tfidf", ""),
		inBothPrecisions("scikit-learn", "weigh.py sklearn", "scikit-learn"),
		[]harness.Peer{{Name: "gensim", Script: "weigh.py gensim float64", Needs: "gensim"}},
	)
	return []harness.Row{
		weightingRow("weight/ppmi/dict", dictCounts, ppmi, ppmiPeers, plainPPMI),
		weightingRow("weight/ppmi/go", goCounts, ppmi, ppmiPeers, plainPPMI),
		weightingRow("weight/tfidf/dict", dictTermDoc, dsm.Pipeline{weighting.TFIDF{}, weighting.Normalize{}}, tfidfPeers, plainTFIDF),
	}
}

func weightingRow(name string, counts *harness.Input, r dsm.Reducer, peers []harness.Peer, plain func(*dsm.Matrix) []float64) harness.Row {
	return sketchRow(name, []*harness.Input{counts}, peers, func(t *harness.Trial) func() *dsm.Matrix {
		a := loadMatrix(t.Inputs[0])
		return func() *dsm.Matrix {
			return harness.Must(dsm.AsMatrix(t.Ctx, harness.Must(r.Reduce(t.Ctx, a)).Vectors()))
		}
	}, func(t *harness.Trial) []float64 { return plain(loadMatrix(t.Inputs[0])) })
}

// plainPPMI returns the sketch of PPMI with smoothing 0.75.
func plainPPMI(a *dsm.Matrix) []float64 {
	rows, cols := a.Dims()
	totals, contexts := make([]float64, rows), make([]float64, cols)
	a.DoNonZero(func(i, j int, v float64) { totals[i], contexts[j] = totals[i]+v, contexts[j]+v })
	for j, c := range contexts {
		contexts[j] = math.Pow(c, 0.75)
	}
	n, x, y := floats.Sum(contexts), probe(cols), make([]float64, rows)
	a.DoNonZero(func(i, j int, v float64) { y[i] += x[j] * max(0, math.Log(v*n/(totals[i]*contexts[j]))) })
	return y
}

// plainTFIDF returns the sketch of scikit-learn's default tf-idf.
func plainTFIDF(a *dsm.Matrix) []float64 {
	rows, cols := a.Dims()
	df, x, y := make([]float64, cols), probe(cols), make([]float64, rows)
	a.DoNonZero(func(_, j int, _ float64) { df[j]++ })
	for i := range y {
		length := 0.0
		a.DoRowNonZero(i, func(_, j int, tf float64) {
			weight := tf * (math.Log(float64(rows+1)/(df[j]+1)) + 1)
			y[i], length = y[i]+weight*x[j], math.Hypot(length, weight)
		})
		if length > 0 {
			y[i] /= length
		}
	}
	return y
}
