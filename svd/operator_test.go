package svd_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/svd"
)

// product is an operator as a user would write it.
type product struct {
	a, transpose mat.Matrix
	err          error
}

func (p product) Dims() (rows, cols int) { return p.a.Dims() }

func (p product) Multiply(_ context.Context, dst, x *mat.Dense, transpose bool) error {
	if transpose {
		dst.Mul(p.transpose, x)
	} else {
		dst.Mul(p.a, x)
	}
	return p.err
}

// richProduct has the optional methods too.
type richProduct struct {
	product
	single blas32.General
	calls  *int
}

func (p richProduct) SquaredNorm() float64 { return math.Pow(mat.Norm(p.a, 2), 2) }

func (p richProduct) Multiply32(_ context.Context, dst, x blas32.General, transpose bool) error {
	*p.calls++
	blas32.Gemm(map[bool]blas.Transpose{false: blas.NoTrans, true: blas.Trans}[transpose], blas.NoTrans, 1, p.single, x, 0, dst)
	return nil
}

func TestFitOperator(t *testing.T) {
	for _, shape := range [][2]int{{220, 180}, {150, 200}, {7, 5}} {
		for _, name := range []string{"power law", "geometric"} {
			for _, factor := range []float64{1, 1e200, 1e-200} {
				var a mat.Dense
				a.Scale(factor, planted(t, seeded(1), shape[0], shape[1], spectra[name]))
				rank := min(shape[1], 17)
				want := make([]float64, rank)
				for i := range want {
					want[i] = factor * spectra[name](i)
				}
				model := ok(svd.Exact{Rank: rank}.FitOperator(t.Context(), product{a: &a, transpose: a.T()}))
				verify(t, &a, model, want, 1e-4)
				if model.Explained() != nil {
					t.Error("shares of an unknown norm")
				}
			}
		}
	}
}

func TestFitOperatorUsesOptionalMethods(t *testing.T) {
	a := mat.DenseCopyOf(planted(t, seeded(1), 180, 220, spectra["power law"]))
	single := blas32.General{Rows: 180, Cols: 220, Stride: 220, Data: ok(dsm.AsSpace(t.Context(), a)).Raw()}
	op := richProduct{product{a: a, transpose: a.T()}, single, new(int)}
	model := ok(svd.Exact{Rank: 9}.FitOperator(t.Context(), op))
	verify(t, a, model, gonumValues(a), 1e-4)
	near(t, "shares", row(model.Explained()...), row(ok(svd.Exact{Rank: 9}.Fit(t.Context(), a)).Explained()...), 1e-8)
	if *op.calls == 0 {
		t.Error("Multiply32 was not used")
	}
}

func TestFaultyOperatorsAreErrors(t *testing.T) {
	a, broken := cheese(), cheese()
	broken.Set(0, 0, math.NaN())
	for want, op := range map[string]dsm.Operator{
		"disk full":    product{a, a.T(), errors.New("disk full")},
		"not finite":   product{a: broken, transpose: broken.T()},
		"inconsistent": product{a: a, transpose: times(a, a)},
		"nil":          nil,
	} {
		if _, err := (svd.Exact{}).FitOperator(t.Context(), op); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMultiplyingInPlaceIsAnError(t *testing.T) {
	x := generate(3, 3, func(i, j int) float64 { return float64(i + j) })
	if sparseOf(t, x).Multiply(t.Context(), x, x, false) == nil {
		t.Error("got no error")
	}
}

func TestMatrixAndSpaceAreOperators(t *testing.T) {
	m := zipfCounts(seeded(1), 40, 30, 500)
	for _, op := range []dsm.SquaredNormer{m, ok(dsm.AsSpace(t.Context(), m))} {
		x := generate(30, 11, func(i, j int) float64 { return float64(i - 2*j) })
		image, back := mat.NewDense(40, 11, nil), mat.NewDense(30, 11, nil)
		if err := errors.Join(op.Multiply(t.Context(), image, x, false), op.Multiply(t.Context(), back, image, true)); err != nil {
			t.Fatal(err)
		}
		near(t, "AᵀAx", back, times(m.T(), m, x), 0)
		near(t, "‖A‖", row(math.Sqrt(op.SquaredNorm())), row(mat.Norm(m, 2)), 1e-12)
		if op.Multiply(t.Context(), image, x, true) == nil {
			t.Error("shapes that do not fit are no error")
		}
	}
}
