package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
)

// A sparse answer is checked through its sketch: its product with a probe vector,
// which every cell has a part in. peers/sketch.py is the other half of this file.

func probe(n int) []float64 {
	x := make([]float64, n)
	for j := range x {
		x[j] = 2 + math.Sin(float64(j))
	}
	return x
}

func timesVector(a *dsm.Matrix, x []float64) []float64 {
	rows, _ := a.Dims()
	y := make([]float64, rows)
	a.DoNonZero(func(i, j int, v float64) { y[i] += v * x[j] })
	return y
}

func sketch(a *dsm.Matrix) []float64 {
	_, cols := a.Dims()
	return timesVector(a, probe(cols))
}

// sketchRow returns a row whose answer is a sparse matrix. Prepare loads the inputs
// and returns the job; want finds the sketch of the right answer by plain loops.
func sketchRow(name string, inputs []*harness.Input, peers []harness.Peer,
	prepare func(t *harness.Trial) func() *dsm.Matrix, want func(t *harness.Trial) []float64,
) harness.Row {
	return harness.Row{
		Name: name, Inputs: inputs, Peers: peers, Target: 2, Warm: true,
		Ours: func(t *harness.Trial) {
			job := prepare(t)
			var answer *dsm.Matrix
			t.Time(func() {
				answer = nil // two answers at once would count towards peak memory
				answer = job()
			})
			harness.Save(t, "sketch", sketch(answer))
			harness.Save(t, "cells", []int{answer.NNZ()})
		},
		Check: func(t *harness.Trial) harness.Verdict {
			right := want(t)
			miss := floats.Distance(t.Load("sketch"), right, 2) / floats.Norm(right, 2)
			return harness.Verdict{OK: miss <= 1e-4, Detail: fmt.Sprintf("%.0f cells, error %.0e", t.Load("cells")[0], miss)}
		},
	}
}

// inBothPrecisions returns a peer that works in float64, as we do, and one in float32.
func inBothPrecisions(name, script, needs string) []harness.Peer {
	return []harness.Peer{
		{Name: name + " float64", Script: script + " float64", Needs: needs},
		{Name: name + " float32", Script: script + " float32", Needs: needs},
	}
}
