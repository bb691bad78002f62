package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/randproj"
)

// projectionStep is the step between the rows whose distances are checked.
const projectionStep = 50

func projectionRows() []harness.Row {
	ppmi := projected{name: "ppmi", input: dictPPMI}
	normal := projected{name: "dense", input: normalInput(4096, 4096, 1), side: 4096}
	liDensity := 1 / math.Sqrt(54_178) // scikit-learn's default
	return []harness.Row{
		ppmi.row(3, randproj.Projection{Kind: randproj.VerySparse, Dims: 1000, Density: liDensity}),
		ppmi.row(3, randproj.Projection{Kind: randproj.VerySparse, Dims: 6000, Density: liDensity}),
		ppmi.row(3, randproj.Projection{Kind: randproj.Ternary, Dims: 1000, Nonzeros: 32}), // our defaults
		ppmi.row(3, randproj.Projection{Kind: randproj.Ternary, Dims: 6000, Nonzeros: 78}),
		ppmi.row(3, randproj.Projection{Kind: randproj.Achlioptas, Dims: 1000}),
		ppmi.row(2, randproj.Projection{Kind: randproj.Gaussian, Dims: 1000}),
		projected{name: "go", input: goPPMI}.row(3, randproj.Projection{Kind: randproj.Ternary, Dims: 1000, Nonzeros: 32}),
		normal.row(3, randproj.Projection{Kind: randproj.Ternary, Dims: 1000, Nonzeros: 32}),
		normal.row(2, randproj.Projection{Kind: randproj.Gaussian, Dims: 1000}),
	}
}

// projected is a matrix to project.
type projected struct {
	name  string
	input *harness.Input
	side  int // of a dense square; 0 for a sparse matrix
}

func (in projected) load(t *harness.Trial) dsm.Vectors {
	if in.side == 0 {
		return loadMatrix(t.Inputs[0])
	}
	return harness.Must(dsm.NewSpace(in.side, in.side, loadDense(t.Inputs[0], in.side, in.side).Data))
}

// row races p against scikit-learn at the same density.
func (in projected) row(target float64, p randproj.Projection) harness.Row {
	density := map[randproj.Kind]string{
		randproj.VerySparse: fmt.Sprint(p.Density),
		randproj.Ternary:    fmt.Sprint(float64(p.Nonzeros) / float64(p.Dims)),
		randproj.Achlioptas: fmt.Sprint(1.0 / 3),
		randproj.Gaussian:   "gaussian",
	}[p.Kind]
	script := fmt.Sprintf("randproj.py %d %d %s %d", in.side, p.Dims, density, projectionStep)
	peers := []harness.Peer{{Name: "scikit-learn", Script: script + " dense", Needs: "scikit-learn"}}
	if in.side == 0 && (p.Kind == randproj.VerySparse || p.Kind == randproj.Ternary) {
		peers = append(peers, harness.Peer{Name: "scikit-learn, sparse output", Script: script + " sparse", Needs: "scikit-learn"})
	}
	return harness.Row{
		Name:   fmt.Sprintf("randproj/%s/%s/%d", in.name, p.Kind, p.Dims),
		Inputs: []*harness.Input{in.input},
		Target: target,
		Ours: func(t *harness.Trial) {
			a := in.load(t)
			var m *randproj.Model
			t.Time(func() { m = harness.Must(p.Fit(t.Ctx, a)) })
			var sample []float64
			for i := 0; i < rowCount(a); i += projectionStep {
				sample = append(sample, mat.Row(nil, i, m.Vectors())...)
			}
			harness.Save(t, "sample", sample)
		},
		Peers: peers,
		Check: func(t *harness.Trial) harness.Verdict {
			a := in.load(t)
			worst := worstDistortion(harness.Must(dsm.AsMatrix(t.Ctx, a)), t.Load("sample"), p.Dims)
			bound := distortionBound(rowCount(a), p.Dims)
			return harness.Verdict{OK: worst <= bound, Detail: fmt.Sprintf("distortion %.3f, bound %.3f", worst, bound)}
		},
	}
}

func rowCount(a mat.Matrix) int {
	rows, _ := a.Dims()
	return rows
}

// distortionBound returns the least distortion that the dimensions are enough for.
func distortionBound(points, dims int) float64 {
	bound := 0.05
	for harness.Must(randproj.MinDims(points, bound)) > dims {
		bound += 0.001
	}
	return bound
}

// worstDistortion returns the largest relative change of a squared distance among
// all pairs of the sampled rows.
func worstDistortion(a *dsm.Matrix, sample []float64, dims int) (worst float64) {
	vectors := mat.NewDense(len(sample)/dims, dims, sample)
	var dots mat.SymDense
	dots.SymOuterK(1, vectors)
	for i := range rowCount(vectors) {
		row := mat.Row(nil, i*projectionStep, a)
		squares := floats.Dot(row, row)
		for j := range i {
			before := squares
			a.DoRowNonZero(j*projectionStep, func(_, col int, v float64) { before += v * (v - 2*row[col]) })
			if before > 1e-9*squares {
				worst = max(worst, math.Abs((dots.At(i, i)+dots.At(j, j)-2*dots.At(i, j))/before-1))
			}
		}
	}
	return worst
}
