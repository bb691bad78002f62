package nmf_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/nmf"
)

// For one component σ·u·vᵀ, the L2 penalty is the nuclear norm, which takes L2 from σ.
func TestL2ShrinksTheSingularValue(t *testing.T) {
	a := mat.NewDense(4, 3, []float64{3, 1, 0, 1, 2, 1, 0, 1, 4, 2, 0, 1})
	for _, l2 := range []float64{0, 0.5, 3} {
		m := must(nmf.Frobenius{Rank: 1, L2: l2, Tol: 1e-7}.Fit(t.Context(), a))
		near(t, "the norm of W·H", mat.Norm(estimate(m), 2), 4.804050770-l2, 5e-3)
	}
}

// For a constant matrix of c, n × n, constant factors x are stationary where n·x·(c − x²) = L1.
func TestL1ReachesItsStationaryPoint(t *testing.T) {
	const n, c, x = 5, 100, 9
	a := mat.NewDense(n, n, nil)
	a.Apply(func(int, int, float64) float64 { return c }, a)
	for _, missing := range []bool{false, true} {
		m := must(nmf.Frobenius{Rank: 1, L1: n * x * (c - x*x), Missing: missing, Tol: 1e-7}.Fit(t.Context(), a))
		near(t, "a cell of W·H", m.Predict(2, 3), x*x, 0.05)
	}
}

// Each component can take one cell of the identity, at x² where x·(1 − x²) = L1.
func TestL1DoesNotEmptyARandomStart(t *testing.T) {
	const n, rank, x = 30, 5, 0.95
	a := mat.NewDense(n, n, nil)
	for i := range n {
		a.Set(i, i, 1)
	}
	m := must(nmf.Frobenius{Rank: rank, L1: x * (1 - x*x), Tol: 1e-6}.Fit(t.Context(), a))
	near(t, "the sum of W·H", mat.Sum(estimate(m)), rank*x*x, 0.01)
}

func TestL1MakesFactorsSparse(t *testing.T) {
	a, previous := noisyCounts(100, 60, 5), -1
	for _, l1 := range []float64{0, 5, 1e300} {
		m := must(nmf.Frobenius{Rank: 5, L1: l1}.Fit(t.Context(), a))
		zeros := floats.Count(func(v float64) bool { return v == 0 }, mat.DenseCopyOf(m.Vectors()).RawMatrix().Data)
		if zeros <= previous {
			t.Errorf("L1 = %g leaves %d zeros, after %d", l1, zeros, previous)
		}
		previous = zeros
	}
}

func TestHeldOutCellsChooseTheRank(t *testing.T) {
	const rows, cols, rank, noise = 200, 120, 4, 0.05
	full, random := product(planted(rows, cols, rank)), rand.New(rand.NewPCG(1, 1))
	train, test := mat.NewDense(rows, cols, nil), mat.NewDense(rows, cols, nil)
	for cell, v := range full.RawMatrix().Data {
		part := []*mat.Dense{train, test, test}[random.IntN(3)]
		part.RawMatrix().Data[cell] = v + 0.3 + noise*random.NormFloat64()
	}
	score := func(f nmf.Frobenius) float64 { return must(must(f.Fit(t.Context(), train)).RMSE(t.Context(), test)) }
	var scores []float64
	ranks := []int{2, 3, rank + 1, 15} // the offset takes a component
	for _, k := range ranks {
		scores = append(scores, score(nmf.Frobenius{Rank: k, Missing: true, L2: 0.02}))
	}
	if best := floats.MinIdx(scores); ranks[best] != rank+1 || scores[best] > 1.3*noise {
		t.Errorf("ranks %v score %v", ranks, scores)
	}
	if asZeros := score(nmf.Frobenius{Rank: rank + 1}); asZeros < 5*noise {
		t.Errorf("taking missing cells for zeros scores %v", asZeros)
	}
}

func TestRMSEMatchesLabels(t *testing.T) {
	var train, test dsm.Builder
	for i, row := range []string{"a", "b"} {
		for j, col := range []string{"x", "y"} {
			train.Add(row, col, float64((i+1)*(j+2)))
		}
	}
	test.Add("new", "x", 50)
	test.Add("b", "new", 50)
	test.Add("b", "y", 6+1)
	test.Add("a", "x", 2+7)
	m := must(nmf.Frobenius{Rank: 1}.Fit(t.Context(), must(train.Matrix())))
	near(t, "the RMSE", must(m.RMSE(t.Context(), must(test.Matrix()))), 5, 1e-5)
	for _, a := range []mat.Matrix{mat.NewDense(2, 2, nil), mat.NewDense(1, 2, []float64{1, 1})} {
		if _, err := m.RMSE(t.Context(), a); err == nil {
			t.Errorf("%v has an RMSE", a)
		}
	}
}

// operator hides the cells of a matrix.
type operator struct{ dsm.SquaredNormer }

type singleOperator struct {
	operator
	err error
}

func (o singleOperator) Multiply32(ctx context.Context, dst, x blas32.General, transpose bool) error {
	in, out := mat.NewDense(x.Rows, x.Cols, nil), mat.NewDense(dst.Rows, dst.Cols, nil)
	in.Apply(func(i, j int, _ float64) float64 { return float64(x.Data[i*x.Stride+j]) }, in)
	err := o.Multiply(ctx, out, in, transpose)
	for cell, v := range out.RawMatrix().Data {
		dst.Data[cell/dst.Cols*dst.Stride+cell%dst.Cols] = float32(v)
	}
	return errors.Join(err, o.err)
}

func TestEveryFormOfInput(t *testing.T) {
	ctx, a, f := t.Context(), noisyCounts(70, 90, 4), nmf.Frobenius{Rank: 4, Init: nmf.NNDSVD}
	sparse := must(dsm.AsMatrix(ctx, a))
	want := estimate(must(f.Fit(ctx, sparse)))
	for name, m := range map[string]*nmf.Model{
		"dense":            must(f.Fit(ctx, a)),
		"space":            must(f.Fit(ctx, must(dsm.AsSpace(ctx, a)))),
		"transposed":       must(f.Fit(ctx, mat.DenseCopyOf(a.T()).T())),
		"operator":         must(f.FitOperator(ctx, operator{sparse})),
		"float32 operator": must(f.FitOperator(ctx, singleOperator{operator: operator{sparse}})),
	} {
		near(t, name+": the distance", relativeError(want, estimate(m)), 0, 1e-3)
	}
	broken := errors.New("broken")
	if _, err := f.FitOperator(ctx, singleOperator{operator{sparse}, broken}); !errors.Is(err, broken) {
		t.Errorf("a failing operator gives %v", err)
	}
	if _, err := (nmf.Frobenius{Missing: true}).FitOperator(ctx, operator{sparse}); err == nil {
		t.Error("an operator has missing cells")
	}
	if _, err := f.FitOperator(ctx, nil); err == nil {
		t.Error("a nil operator is accepted")
	}
}

// At the optimum, the gradient is zero for positive elements and not negative for the others.
func TestProjectionIsOptimal(t *testing.T) {
	a := noisyCounts(170, 60, 8)
	m := must(nmf.Frobenius{Rank: 8}.Fit(t.Context(), a.Slice(0, 100, 0, 60)))
	rows := a.Slice(100, 170, 0, 60)
	w := must(m.Project(t.Context(), rows))
	residual := product(w, m.Components())
	residual.Sub(residual, rows)
	gradient := product(residual, m.Components().T())
	gradient.Apply(func(i, k int, g float64) float64 { return math.Abs(min(g, w.At(i, k))) }, gradient)
	near(t, "the projected gradient", mat.Max(gradient), 0, 1e-4*mat.Max(w))
}
