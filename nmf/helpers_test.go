package nmf_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/nmf"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// options are those that all losses have.
type options = nmf.KL

// losses gives the reducer of each loss that has a *nmf.Model.
var losses = map[string]func(options) dsm.Reducer{
	"Frobenius": func(o options) dsm.Reducer { return frobenius(o) },
	"KL":        func(o options) dsm.Reducer { return o },
	"missing": func(o options) dsm.Reducer {
		f := frobenius(o)
		f.Missing = true
		return f
	},
}

func frobenius(o options) nmf.Frobenius {
	return nmf.Frobenius{Rank: o.Rank, Init: o.Init, Starts: o.Starts, Seed: o.Seed, Tol: o.Tol, MaxIterations: o.MaxIterations, Stop: o.Stop}
}

// eachLoss runs test for each loss, with a function that fits it.
func eachLoss(t *testing.T, test func(t *testing.T, fit func(options, mat.Matrix) *nmf.Model)) {
	t.Helper()
	for name, reducer := range losses {
		t.Run(name, func(t *testing.T) {
			test(t, func(o options, a mat.Matrix) *nmf.Model { return must(reducer(o).Reduce(t.Context(), a)).(*nmf.Model) })
		})
	}
}

func product(w, h mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Mul(w, h)
	return &p
}

func estimate(m *nmf.Model) *mat.Dense { return product(m.Vectors(), m.Components()) }

func relativeError(a, b mat.Matrix) float64 {
	var d mat.Dense
	d.Sub(a, b)
	return mat.Norm(&d, 2) / mat.Norm(a, 2)
}

func divergence(a, b *mat.Dense) float64 {
	total := mat.Sum(b) - mat.Sum(a)
	for i, v := range a.RawMatrix().Data {
		if v > 0 {
			total += v * math.Log(v/b.RawMatrix().Data[i])
		}
	}
	return total / mat.Sum(a)
}

// planted returns factors that are sparse enough to be the only ones of their product.
func planted(rows, cols, rank int) (w, h *mat.Dense) {
	random := rand.New(rand.NewPCG(3, 4))
	factor := func(n int) *mat.Dense {
		f := mat.NewDense(n, rank, nil)
		for i := range n {
			f.Set(i, random.IntN(rank), random.Float64())
			f.Set(i, i%rank, 0.5+random.Float64())
		}
		return f
	}
	return factor(rows), mat.DenseCopyOf(factor(cols).T())
}

// noisyCounts returns counts around a planted product.
func noisyCounts(rows, cols, rank int) *mat.Dense {
	a, random := product(planted(rows, cols, rank)), rand.New(rand.NewPCG(5, 6))
	a.Apply(func(_, _ int, v float64) float64 { return math.Floor((3*v + 0.3) * random.ExpFloat64()) }, a)
	return a
}

// worstMatch returns the least cosine between a row of want and the nearest row of got.
func worstMatch(want *mat.Dense, got mat.Matrix) float64 {
	rank, _ := want.Dims()
	worst := 1.0
	for k := range rank {
		cosines := make([]float64, rank)
		for l := range cosines {
			x, y := want.RawRowView(k), mat.Row(nil, l, got)
			cosines[l] = floats.Dot(x, y) / floats.Norm(x, 2) / floats.Norm(y, 2)
		}
		worst = min(worst, slices.Max(cosines))
	}
	return worst
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.8g, want %.8g to within %g", what, got, want, tolerance)
	}
}
