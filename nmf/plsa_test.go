package nmf_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/nmf"
)

// aspects is a model in its textbook form: P(z), P(d|z) and P(w|z).
type aspects struct {
	z    []float64
	d, w *mat.Dense
}

func newAspects(topics, rows, cols int) aspects {
	return aspects{make([]float64, topics), mat.NewDense(topics, rows, nil), mat.NewDense(topics, cols, nil)}
}

// step returns the log-likelihood of p and the next model of expectation maximisation.
func (p aspects) step(a *dsm.Matrix) (logLikelihood float64, next aspects) {
	rows, cols := a.Dims()
	next, joint := newAspects(len(p.z), rows, cols), make([]float64, len(p.z))
	a.DoNonZero(func(d, w int, n float64) {
		for z := range joint {
			joint[z] = p.z[z] * p.d.At(z, d) * p.w.At(z, w)
		}
		total := floats.Sum(joint)
		logLikelihood += n * math.Log(total)
		for z, v := range joint {
			next.z[z] += n * v / total
			next.d.RawRowView(z)[d] += n * v / total
			next.w.RawRowView(z)[w] += n * v / total
		}
	})
	for z, count := range next.z {
		floats.Scale(1/count, next.d.RawRowView(z))
		floats.Scale(1/count, next.w.RawRowView(z))
	}
	floats.Scale(1/floats.Sum(next.z), next.z)
	return logLikelihood, next
}

func TestPlainEMReachesTheSameLikelihood(t *testing.T) {
	const rows, cols, topics = 90, 60, 3
	a, random := must(dsm.AsMatrix(t.Context(), noisyCounts(rows, cols, topics))), rand.New(rand.NewPCG(1, 2))
	plain, want := newAspects(topics, rows, cols), 0.0
	for _, values := range [][]float64{plain.z, plain.d.RawMatrix().Data, plain.w.RawMatrix().Data} {
		for i := range values {
			values[i] = 0.1 + random.Float64()
		}
	}
	for range 1000 {
		want, plain = plain.step(a)
	}
	m := must(nmf.PLSA{Rank: topics, Tol: 1e-6}.Fit(t.Context(), a))
	near(t, "the log-likelihood", m.LogLikelihood(), want, -1e-5*want)
	near(t, "the worst cosine of a topic", worstMatch(plain.w, m.Components()), 1, 1e-4)

	// The distributions that the model reports have the likelihood that it reports.
	ours := aspects{m.Weights(), mat.DenseCopyOf(must(m.Documents())), mat.DenseCopyOf(m.Components())}
	got, _ := ours.step(a)
	near(t, "the log-likelihood of the distributions", got, m.LogLikelihood(), -1e-6*want)
	near(t, "Σ P(z)", floats.Sum(ours.z), 1, 1e-6)
	for z := range topics {
		near(t, "Σ P(d|z)", floats.Sum(ours.d.RawRowView(z)), 1, 1e-5)
		near(t, "Σ P(w|z)", floats.Sum(ours.w.RawRowView(z)), 1, 1e-5)
	}
}

func TestFoldingIn(t *testing.T) {
	// Two topics with words of their own, and a last word that never occurs.
	m := must(nmf.PLSA{Rank: 2}.Fit(t.Context(), mat.NewDense(3, 5, []float64{6, 2, 0, 0, 0, 0, 0, 1, 1, 0, 3, 1, 0, 0, 0})))
	got := must(m.Project(t.Context(), mat.NewDense(3, 5, []float64{1, 0, 2, 1, 0, 1, 0, 2, 1, 9, 0, 0, 0, 0, 9})))
	if want := mat.NewDense(3, 2, []float64{0.25, 0.75, 0.25, 0.75, 0, 0}); !mat.EqualApprox(got, want, 1e-5) {
		t.Errorf("got\n%v", mat.Formatted(got))
	}
}
