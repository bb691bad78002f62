package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
)

const (
	// svdTolerance bounds both residuals of a triplet and the error of its singular
	// value, relative to that value.
	svdTolerance = 1e-4
	// maxOverlap is loose, as its job is only to expose a vector that is repeated or
	// not of unit length; either has an overlap near 1.
	maxOverlap = 1e-2
)

// triplets is a measured answer to an SVD row. It is measured with plain float64
// loops that share nothing with any solver.
type triplets struct {
	values   []float64
	residual float64 // the largest ‖Av − σu‖/σ or ‖Aᵀu − σv‖/σ
	overlap  float64 // how far U and V are from orthonormal
}

// sound reports whether these are distinct triplets of the matrix, if not its largest.
func (x triplets) sound() bool { return x.residual <= svdTolerance && x.overlap <= maxOverlap }

// checkSVD returns the check of an exact SVD of the given rank. A side that misses a
// singular value has smaller ones from there on, so each side's values are compared
// with those of every sound peer and with the known ones, which are keyed from 1.
func checkSVD(rank int, known map[int]float64) func(*harness.Trial) harness.Verdict {
	measured := make(map[string]triplets)
	measure := func(t *harness.Trial) triplets {
		if _, ok := measured[t.Name]; !ok {
			measured[t.Name] = measureTriplets(t, rank)
		}
		return measured[t.Name]
	}
	return func(t *harness.Trial) harness.Verdict {
		x := measure(t)
		var shortfall float64
		var compared bool
		compare := func(i int, want float64) {
			shortfall, compared = max(shortfall, 1-x.values[i]/want), true
		}
		for i, want := range known {
			if i <= rank {
				compare(i-1, want)
			}
		}
		for _, peer := range t.Peers {
			if y := measure(peer); peer.Name != t.Name && y.sound() {
				for i, want := range y.values {
					compare(i, want)
				}
			}
		}
		detail := fmt.Sprintf("residual %.1e", x.residual)
		if compared {
			detail += fmt.Sprintf(", σ short by %.1e", shortfall)
		}
		if x.overlap > maxOverlap {
			detail += ", vectors not orthonormal"
		}
		return harness.Verdict{OK: x.sound() && shortfall <= svdTolerance, Detail: detail}
	}
}

func measureTriplets(t *harness.Trial, rank int) triplets {
	a := loadMatrix(t.Inputs[0])
	at := harness.Must(a.Transpose(t.Ctx))
	rows, cols := a.Dims()
	values, u, v := t.Load("values"), mat.NewDense(rows, rank, t.Load("u")), mat.NewDense(cols, rank, t.Load("v"))
	if len(values) != rank {
		harness.Do(fmt.Errorf("%d singular values, want %d", len(values), rank))
	}
	var left float64
	var both sync.WaitGroup
	both.Go(func() { left = residual(a, v, u, values) })
	right := residual(at, u, v, values)
	both.Wait()
	return triplets{values, max(left, right), max(overlap(u), overlap(v))}
}

// residual returns the largest ‖Axⱼ − σⱼyⱼ‖/σⱼ over the columns j of x and y.
func residual(a *dsm.Matrix, x, y *mat.Dense, values []float64) float64 {
	squares, row := make([]float64, len(values)), make([]float64, len(values))
	rows, _ := a.Dims()
	for i := range rows {
		floats.MulTo(row, y.RawRowView(i), values)
		a.DoRowNonZero(i, func(_, j int, cell float64) { floats.AddScaled(row, -cell, x.RawRowView(j)) })
		floats.Mul(row, row)
		floats.Add(squares, row)
	}
	var worst float64
	for j, value := range values {
		worst = max(worst, math.Sqrt(squares[j])/math.Abs(value))
	}
	return worst
}

// overlap returns the largest element of (QᵀQ − I)z for a vector z of random signs,
// which costs far less than QᵀQ.
func overlap(q *mat.Dense) float64 {
	_, cols := q.Dims()
	random := rand.New(rand.NewPCG(1, 1))
	z := mat.NewVecDense(cols, nil)
	for j := range cols {
		z.SetVec(j, math.Copysign(1, random.NormFloat64()))
	}
	var image, back mat.VecDense
	image.MulVec(q, z)
	back.MulVec(q.T(), &image)
	return floats.Distance(back.RawVector().Data, z.RawVector().Data, math.Inf(1))
}
