package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/svd"
)

// The shape of Baroni and Lenci's Distributional Memory matrix.
const wideRows, wideCols, wideCells, wideSingletons = 30_686, 3_127_436, 131_000_000, 1_250_000

var wideMatrix = matrixInput("wide", nil, synthesizeWide, size{})

// synthesizeWide draws each column's rows partly by their Zipfian frequency and
// partly from two of many overlapping topics, whose sizes fall slowly, as the
// spectrum then does. Columns come in random order, and rows have unit length.
func synthesizeWide(ctx context.Context, _ string) *dsm.Matrix {
	const topics, members = 2000, 400
	random := rand.New(rand.NewPCG(1, 1))
	zipf := func(n int, flat float64) int { // P(i) ∝ 1/(i + flat)
		return min(n-1, int(flat*math.Pow(1+float64(n)/flat, random.Float64())-flat))
	}
	member := make([]int32, topics*members)
	for i := range member {
		member[i] = int32(zipf(wideRows, 3000))
	}
	offsets, rows := make([]int, 1, wideCols+1), make([]int32, 0, wideCells)
	lastSeen := slices.Repeat([]int{-1}, wideRows)
	for j, length := range wideLengths(random) {
		own := [2]int{zipf(topics, 30), zipf(topics, 30)}
		for len(rows) < offsets[j]+length {
			i := int32(zipf(wideRows, 300))
			if random.IntN(3) > 0 {
				i = member[own[random.IntN(2)]*members+zipf(members, 20)]
			}
			if lastSeen[i] != j {
				lastSeen[i], rows = j, append(rows, i)
			}
		}
		offsets = append(offsets, len(rows))
	}
	values, squares := make([]float64, len(rows)), make([]float64, wideRows)
	for k, i := range rows {
		values[k] = 0.5 + random.ExpFloat64()
		squares[i] += values[k] * values[k]
	}
	for k, i := range rows {
		values[k] /= math.Sqrt(squares[i])
	}
	return harness.Must(harness.Must(dsm.NewMatrix(wideCols, wideRows, offsets, rows, values)).Transpose(ctx))
}

// wideLengths returns the number of cells in each column: one for the singletons,
// and by Zipf's law for the others, scaled to reach the total.
func wideLengths(random *rand.Rand) []int {
	lengths := slices.Repeat([]int{1}, wideCols)
	fill := func(scale int) (total int) {
		for j := range wideCols - wideSingletons {
			lengths[j] = max(2, scale/(j+2000))
			total += lengths[j]
		}
		return total + wideSingletons
	}
	fill(sort.Search(wideCells, func(scale int) bool { return fill(scale) >= wideCells }))
	random.Shuffle(wideCols, func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
	return lengths
}

// wideRow times the fit, saving the model and projecting a row. The peer only fits,
// and like us does not form V. PROPACK would keep a basis of 3 million rows.
func wideRow() harness.Row {
	const rank = 300
	return harness.Row{
		Name: "svd/wide/300", Inputs: []*harness.Input{wideMatrix}, Target: 5, MaxMemory: 6 << 10,
		Ours: func(t *harness.Trial) {
			a := loadMatrix(t.Inputs[0])
			var model *svd.Model
			t.Time(func() {
				model = harness.Must(svd.Exact{Rank: rank}.Fit(t.Ctx, a))
				harness.Do(dsm.SaveModel(t.Ctx, filepath.Join(t.Dir, "model.npz"), model))
				harness.Must(model.Project(t.Ctx, pickRows(a, 1, func(int) int { return 0 })))
			})
			harness.Save(t, "values", model.Values())
			harness.Save(t, "u", mat.DenseCopyOf(model.U()).RawMatrix().Data)
		},
		Peers: []harness.Peer{{Name: "SciPy ARPACK float32", Script: fmt.Sprintf("wide.py %d", rank)}},
		Check: checkWide,
	}
}

// checkWide measures ‖A·Aᵀ·u − σ²·u‖/σ², the residual that v = Aᵀ·u/σ leaves, for
// a sample of the triplets, and compares all values with the peers'.
func checkWide(t *harness.Trial) harness.Verdict {
	a, values := loadMatrix(t.Inputs[0]), t.Load("values")
	u := mat.NewDense(wideRows, len(values), t.Load("u"))
	var worst, shortfall float64
	for _, d := range []int{0, 1, 10, 100, 200, 280, 297, 298, 299} {
		v, back := make([]float64, wideCols), mat.Col(nil, d, u)
		a.DoNonZero(func(i, j int, x float64) { v[j] += x * back[i] })
		square := values[d] * values[d]
		floats.Scale(-square, back)
		a.DoNonZero(func(i, j int, x float64) { back[i] += x * v[j] })
		worst = max(worst, floats.Norm(back, 2)/square)
	}
	for _, peer := range t.Peers {
		for d, want := range peer.Load("values") {
			shortfall = max(shortfall, 1-values[d]/want)
		}
	}
	return harness.Verdict{
		OK:     worst <= svdTolerance && shortfall <= svdTolerance && overlap(u) <= maxOverlap,
		Detail: fmt.Sprintf("residual %.1e, σ short by %.1e; σ₁ %.3g, σ₃₀₀ %.3g", worst, shortfall, values[0], values[len(values)-1]),
	}
}
