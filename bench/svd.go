package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/svd"
)

func svdRows() []harness.Row {
	// From SciPy's PROPACK in float64.
	ppmiValues := map[int]float64{1: 1544.081, 2: 731.6709, 10: 375.6003, 100: 191.4227, 300: 151.0796}
	countValues := map[int]float64{1: 564641.35, 300: 353.3845}
	termDocValues := map[int]float64{1: 2831.535, 300: 61.0742}

	// ARPACK's tolerance bounds the residual, so it is that of the check. PROPACK's
	// bounds an estimate of the error in σ, which is smaller by the gap to the next
	// value: at 1e-4 its residuals were up to 1.5e-4. The tighter settings cost few steps.
	var (
		arpack32 = svds{"ARPACK", "float32", 1e-4}
		arpack64 = svds{"ARPACK", "float64", 1e-4}
	)
	propack32 := func(tolerance float64) svds { return svds{"PROPACK", "float32", tolerance} }
	propack64 := func(tolerance float64) svds { return svds{"PROPACK", "float64", tolerance} }

	// ARPACK in float64 is the slowest on PPMI, so only the quick row has it.
	headline := exactRow("ppmi", dictPPMI, 300, ppmiValues, propack32(1e-5), propack64(1e-5), arpack32)
	headline.Target, headline.MaxMemory = 5, 800
	return []harness.Row{
		headline,
		exactRow("ppmi", dictPPMI, 10, ppmiValues, propack32(1e-6), propack64(1e-6), arpack32, arpack64),
		exactRow("ppmi", dictPPMI, 1000, ppmiValues, propack32(1e-5), propack64(1e-5), arpack32),
		// On these steep spectra PROPACK in float32 is slower than in float64, or fails.
		exactRow("counts", dictCounts, 300, countValues, propack64(1e-5), arpack32, arpack64),
		exactRow("termdoc", dictTermDoc, 300, termDocValues, propack64(1e-5), arpack32, arpack64),
		exactRow("go-ppmi", goPPMI, 300, nil, propack32(1e-5), propack64(1e-5), arpack32),
		smallDenseRow(),
		wideRow(),
	}
}

// svds is one way to call SciPy's function of that name.
type svds struct {
	solver, dtype string
	tolerance     float64 // as the solver gets it
}

func exactRow(name string, matrix *harness.Input, rank int, known map[int]float64, variants ...svds) harness.Row {
	row := harness.Row{
		Name:   fmt.Sprintf("svd/%s/%d", name, rank),
		Inputs: []*harness.Input{matrix},
		Ours:   func(t *harness.Trial) { timeExact(t, loadMatrix(t.Inputs[0]), rank) },
		Check:  checkSVD(rank, known),
		Target: 3,
	}
	for _, v := range variants {
		row.Peers = append(row.Peers, harness.Peer{
			Name:   fmt.Sprintf("SciPy %s %s", v.solver, v.dtype),
			Script: fmt.Sprintf("svds.py %d %s %s %g", rank, v.solver, v.dtype, v.tolerance),
		})
	}
	return row
}

// timeExact times the way to all three factors, which is what the peers return.
func timeExact(t *harness.Trial, a mat.Matrix, rank int) {
	var values []float64
	var u, v mat.Matrix
	t.Time(func() {
		model := harness.Must(svd.Exact{Rank: rank}.Fit(t.Ctx, a))
		values, u, v = model.Values(), model.U(), model.V()
	})
	saveTriplets(t, values, u, v)
}

func saveTriplets(t *harness.Trial, values []float64, u, v mat.Matrix) {
	harness.Save(t, "values", values)
	harness.Save(t, "u", mat.DenseCopyOf(u).RawMatrix().Data)
	harness.Save(t, "v", mat.DenseCopyOf(v).RawMatrix().Data)
}

// smallDenseRow shows the fixed cost of a call.
func smallDenseRow() harness.Row {
	const n = 20
	normal := func(ctx context.Context, _ string) *dsm.Matrix {
		random, a := rand.New(rand.NewPCG(1, 1)), mat.NewDense(n, n, nil)
		a.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, a)
		return harness.Must(dsm.AsMatrix(ctx, a))
	}
	load := func(t *harness.Trial) *mat.Dense { return mat.DenseCopyOf(loadMatrix(t.Inputs[0])) }
	gonum := func(t *harness.Trial) {
		a := load(t)
		var values []float64
		var u, v mat.Dense
		t.Time(func() {
			var f mat.SVD
			f.Factorize(a, mat.SVDThin) // after a failure the next call panics
			values = f.Values(nil)
			f.UTo(&u)
			f.VTo(&v)
		})
		saveTriplets(t, values, &u, &v)
	}
	return harness.Row{
		Name:   fmt.Sprintf("svd/dense/%d", n),
		Inputs: []*harness.Input{matrixInput("normal-20x20", nil, normal, size{})},
		Ours:   func(t *harness.Trial) { timeExact(t, load(t), n) },
		Peers:  []harness.Peer{{Name: "gonum", Go: gonum}},
		Check:  checkSVD(n, nil),
		Target: 2,
		Warm:   true,
	}
}
