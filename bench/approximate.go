package main

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

// dictTFIDF is the input of LSA. Its rows are shuffled, so that the last of them
// are a sample of the whole and not one of the two dictionaries.
var dictTFIDF = matrixInput("dict-tfidf", dictTermDoc, func(ctx context.Context, counts string) *dsm.Matrix {
	model := harness.Must(dsm.Pipeline{weighting.TFIDF{}, weighting.Normalize{}}.Fit(ctx, loadMatrix(counts)))
	a := harness.Must(dsm.AsMatrix(ctx, model.Vectors()))
	rows, _ := a.Dims()
	const stride = 7919 // a prime that does not divide the number of rows
	return pickRows(a, rows, func(i int) int { return i * stride % rows })
}, size{})

func approximateRows() []harness.Row {
	exact := harness.Peer{Name: "semspace Exact", Go: func(t *harness.Trial) { timeValues(t, svd.Exact{Rank: 300}.Fit) }}
	sklearn := func(job string) harness.Peer {
		return harness.Peer{Name: "scikit-learn " + job, Script: "decompose.py " + job, Needs: "scikit-learn"}
	}
	gensim := harness.Peer{Name: "gensim add_documents", Script: "decompose.py lsi", Needs: "gensim"}
	refit := exact
	refit.Name = "semspace refit"
	return []harness.Row{
		{
			Name: "rsvd/subspace", Inputs: []*harness.Input{dictPPMI}, Target: 5,
			Ours: func(t *harness.Trial) {
				timeValues(t, svd.Randomized{Rank: 300, Subspace: &svd.Subspace{Oversample: 10, Iterations: 5}}.Fit)
			},
			Peers: []harness.Peer{sklearn("randomized_svd")},
			Check: checkValues(svd.Exact{Rank: 300}.Fit, math.Inf(1)),
		},
		defaultRandomizedRow("ppmi", dictPPMI, exact),
		defaultRandomizedRow("go-ppmi", goPPMI, exact),
		{
			Name: "pca/ppmi/100", Inputs: []*harness.Input{dictPPMI}, Target: 5,
			Ours:  func(t *harness.Trial) { timeValues(t, svd.PCA{Rank: 100}.Fit) },
			Peers: []harness.Peer{sklearn("PCA float32"), sklearn("PCA float64")},
			Check: checkValues(svd.PCA{Rank: 100, Tol: 1e-8}.Fit, 1e-4),
		},
		updateRow("update/refit", false, 3, refit),
		updateRow("update/trimmed/refit", true, 3, refit),
		updateRow("update/gensim", false, 5, gensim),
		updateRow("update/trimmed/gensim", true, 5, gensim),
	}
}

type fitFunc = func(context.Context, mat.Matrix) (*svd.Model, error)

func timeValues(t *harness.Trial, fit fitFunc) {
	a := loadMatrix(t.Inputs[0])
	var model *svd.Model
	t.Time(func() { model = harness.Must(fit(t.Ctx, a)) })
	harness.Save(t, "values", model.Values())
}

// checkValues compares singular values with those of an exact fit, which the svd
// rows check against SciPy. Ours must be within limit, and no worse than those of
// a peer that misses them by more than rounding.
func checkValues(reference fitFunc, limit float64) func(*harness.Trial) harness.Verdict {
	var want []float64
	worst := func(t *harness.Trial) float64 {
		if want == nil {
			want = harness.Must(reference(t.Ctx, loadMatrix(t.Inputs[0]))).Values()
		}
		ratios := t.Load("values")
		floats.Div(ratios, want)
		return max(floats.Max(ratios)-1, 1-floats.Min(ratios))
	}
	return func(t *harness.Trial) harness.Verdict {
		allowed, isPeer := limit, false
		for _, peer := range t.Peers {
			isPeer = isPeer || peer.Name == t.Name
			if off := worst(peer); off > svdTolerance {
				allowed = min(allowed, off)
			}
		}
		if isPeer {
			allowed = limit
		}
		return harness.Verdict{OK: worst(t) <= allowed, Detail: fmt.Sprintf("σ off by up to %.2g%%", 100*worst(t))}
	}
}

func defaultRandomizedRow(name string, matrix *harness.Input, exact harness.Peer) harness.Row {
	return harness.Row{
		Name: "rsvd/default/" + name, Inputs: []*harness.Input{matrix},
		Ours:  func(t *harness.Trial) { timeValues(t, svd.Randomized{Rank: 300}.Fit) },
		Peers: []harness.Peer{exact},
		Check: checkValues(svd.Exact{Rank: 300}.Fit, 0.01),
	}
}

// updateRow adds the last eleventh of the documents to a model of the others. A
// trimmed model keeps no document vectors, and neither does gensim's.
func updateRow(name string, trimmed bool, target float64, peer harness.Peer) harness.Row {
	return harness.Row{
		Name: name, Inputs: []*harness.Input{dictTFIDF}, Target: target,
		Ours: func(t *harness.Trial) {
			a := loadMatrix(t.Inputs[0])
			rows, _ := a.Dims()
			old := rows * 10 / 11
			model := harness.Must(svd.Exact{Rank: 300}.Fit(t.Ctx, pickRows(a, old, func(i int) int { return i })))
			if trimmed {
				model, _ = dsm.Step[*svd.Model](model.Trim())
			}
			more := pickRows(a, rows-old, func(i int) int { return old + i })
			t.Time(func() { model = harness.Must(model.Update(t.Ctx, more)) })
			harness.Save(t, "values", model.Values())
		},
		Peers: []harness.Peer{peer},
		Check: checkValues(svd.Exact{Rank: 300}.Fit, math.Inf(1)),
	}
}

// pickRows returns the matrix, without labels, whose row i is row from(i) of a.
func pickRows(a *dsm.Matrix, rows int, from func(i int) int) *dsm.Matrix {
	offsets, columns, values := make([]int, rows+1), []int32{}, []float64{}
	for i := range rows {
		c, v := a.Row(from(i))
		columns, values = append(columns, c...), append(values, v...)
		offsets[i+1] = len(values)
	}
	_, cols := a.Dims()
	return harness.Must(dsm.NewMatrix(rows, cols, offsets, columns, values))
}
