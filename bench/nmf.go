package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/nmf"
)

const nmfRank = 100

// A factorLoss scores W and Hᵀ in float64, whichever side found them.
type factorLoss func(a *dsm.Matrix, w, ht *mat.Dense) float64

// stopper is the Stop option of the reducers of package nmf.
type stopper = func(iteration int, loss float64) bool

func nmfRows() []harness.Row {
	frobenius := func(stop stopper) dsm.Reducer { return nmf.Frobenius{Rank: nmfRank, Stop: stop} }
	kl := func(stop stopper) dsm.Reducer { return nmf.KL{Rank: nmfRank, Stop: stop} }
	descent := harness.Peer{Name: "scikit-learn coordinate descent", Script: "factorize.py cd frobenius", Needs: "scikit-learn"}
	updates := harness.Peer{Name: "scikit-learn multiplicative", Script: "factorize.py mu kullback-leibler", Needs: "scikit-learn"}
	rcppml := harness.Peer{Name: "RcppML", Script: "rcppml.R", Needs: "r-rcppml"}
	return []harness.Row{
		nmfRow("nmf/frobenius/ppmi/scikit-learn", dictPPMI, descent, 8, frobenius, relativeError),
		nmfRow("nmf/frobenius/ppmi/rcppml", dictPPMI, rcppml, 8, frobenius, relativeError),
		nmfRow("nmf/frobenius/go-ppmi/scikit-learn", goPPMI, descent, 2, frobenius, relativeError),
		nmfRow("nmf/kl/termdoc", dictTermDoc, updates, 15, kl, divergencePerCount),
	}
}

// nmfRow races to the loss that the peer has after 20 iterations. Each peer ends
// at another loss, so each has a row. Without one, our side runs 20 iterations too.
func nmfRow(name string, input *harness.Input, peer harness.Peer, target float64, reducer func(stopper) dsm.Reducer, loss factorLoss) harness.Row {
	score := func(side *harness.Trial) float64 {
		a := loadMatrix(side.Inputs[0])
		rows, cols := a.Dims()
		return loss(a, mat.NewDense(rows, nmfRank, side.Load("w")), mat.NewDense(cols, nmfRank, side.Load("ht")))
	}
	return harness.Row{
		Name: name, Inputs: []*harness.Input{input}, Peers: []harness.Peer{peer}, Target: target, Leaner: true,
		Ours: func(t *harness.Trial) {
			stop := func(iteration int, _ float64) bool { return iteration == 20 }
			if len(t.Peers) > 0 {
				// Scoring the peer's factors here would count towards our memory.
				goal := t.Peers[0].Load("loss")[0]
				stop = func(_ int, loss float64) bool { return loss <= goal }
			}
			a := loadMatrix(t.Inputs[0])
			var model *nmf.Model
			t.Time(func() { model = harness.Must(reducer(stop).Reduce(t.Ctx, a)).(*nmf.Model) })
			harness.Save(t, "w", mat.DenseCopyOf(model.Vectors()).RawMatrix().Data)
			harness.Save(t, "ht", mat.DenseCopyOf(model.Components().T()).RawMatrix().Data)
			harness.Save(t, "iterations", []int{len(model.Losses())})
		},
		Check: func(t *harness.Trial) harness.Verdict {
			got := score(t)
			ok := !math.IsNaN(got) && (len(t.Peers) == 0 || t.Peers[0].Dir == t.Dir || got <= score(t.Peers[0]))
			return harness.Verdict{OK: ok, Detail: fmt.Sprintf("loss %.5f after %.0f iterations", got, t.Load("iterations")[0])}
		},
	}
}

// relativeError returns ‖A − W·H‖ / ‖A‖.
func relativeError(a *dsm.Matrix, w, ht *mat.Dense) float64 {
	var left, right mat.Dense
	left.Mul(w.T(), w)
	right.Mul(ht.T(), ht)
	square := a.SquaredNorm() + floats.Dot(left.RawMatrix().Data, right.RawMatrix().Data)
	a.DoNonZero(func(i, j int, v float64) { square -= 2 * v * floats.Dot(w.RawRowView(i), ht.RawRowView(j)) })
	return math.Sqrt(square / a.SquaredNorm())
}

// divergencePerCount returns the generalised Kullback–Leibler divergence over the
// sum of A. Like scikit-learn, it takes no estimate to be below the float32 epsilon.
func divergencePerCount(a *dsm.Matrix, w, ht *mat.Dense) float64 {
	var divergence, total float64
	for k := range nmfRank {
		divergence += mat.Sum(w.ColView(k)) * mat.Sum(ht.ColView(k))
	}
	a.DoNonZero(func(i, j int, v float64) {
		divergence += v*math.Log(v/max(0x1p-23, floats.Dot(w.RawRowView(i), ht.RawRowView(j)))) - v
		total += v
	})
	return divergence / total
}
