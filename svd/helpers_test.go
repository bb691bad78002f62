package svd_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/svd"
)

const epsilon = 0x1p-52

// small has the singular values 4.804050770, 3.544256760 and 1.536014396.
func small() *mat.Dense { return mat.NewDense(4, 3, []float64{3, 1, 0, 1, 2, 1, 0, 1, 4, 2, 0, 1}) }

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 2)) }

// ok unwraps the result of a call that cannot fail.
func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func generate(rows, cols int, cell func(i, j int) float64) *mat.Dense {
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(i, j int, _ float64) float64 { return cell(i, j) }, a)
	return a
}

func sparseOf(t testing.TB, a mat.Matrix) *dsm.Matrix { return ok(dsm.AsMatrix(t.Context(), a)) }

// planted returns a sparse matrix whose singular values are sigma(0), sigma(1), …:
// a diagonal matrix, mixed by a few rounds of random plane rotations on each side.
func planted(t testing.TB, rng *rand.Rand, rows, cols int, sigma func(i int) float64) *dsm.Matrix {
	a := mat.NewDense(rows, cols, nil)
	for i := range min(rows, cols) {
		a.Set(i, i, sigma(i))
	}
	for range 4 {
		n, _ := a.Dims()
		for range 2 {
			for order := rng.Perm(n); len(order) > 1; order = order[2:] {
				sin, cos := math.Sincos(rng.Float64() * math.Pi)
				x, y := a.RawRowView(order[0]), a.RawRowView(order[1])
				for j := range x {
					x[j], y[j] = cos*x[j]+sin*y[j], cos*y[j]-sin*x[j]
				}
			}
		}
		a = mat.DenseCopyOf(a.T())
	}
	return sparseOf(t, a)
}

// zipfCounts looks like word counts: a few heavy rows and columns, and a long tail.
func zipfCounts(rng *rand.Rand, rows, cols, tokens int) *dsm.Matrix {
	i, j, v := make([]int32, tokens), make([]int32, tokens), make([]float64, tokens)
	pick := func(n int) int32 { return int32(math.Pow(float64(n+1), rng.Float64())) - 1 }
	for k := range v {
		i[k], j[k], v[k] = pick(rows), pick(cols), 1
	}
	return ok(dsm.FromTriplets(rows, cols, i, j, v))
}

func gonumValues(a mat.Matrix) []float64 {
	var f mat.SVD
	if !f.Factorize(mat.DenseCopyOf(a), mat.SVDNone) {
		panic("gonum's SVD failed")
	}
	return f.Values(nil)
}

func times(factors ...mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Product(factors...)
	return &p
}

func near(t *testing.T, what string, got, want mat.Matrix, tol float64) {
	t.Helper()
	var d mat.Dense
	d.Sub(got, want)
	if e := floats.Norm(d.RawMatrix().Data, math.Inf(1)); !(e <= tol) || floats.HasNaN(d.RawMatrix().Data) {
		t.Errorf("%s is off by %g, more than %g", what, e, tol)
	}
}

// part returns columns lo to hi of the first rows of a.
func part(a mat.Matrix, rows, lo, hi int) mat.Matrix {
	return mat.DenseCopyOf(a).Slice(0, rows, lo, hi)
}

func row(values ...float64) mat.Matrix { return mat.NewDense(1, len(values), values) }

func orthonormal(t *testing.T, what string, q mat.Matrix, tol float64) {
	t.Helper()
	_, k := q.Dims()
	near(t, what+"ᵀ"+what, times(q.T(), q), generate(k, k, func(i, j int) float64 { return float64(1 - min(1, i^j)) }), tol)
}

// residuals measures the larger residual of each triplet with gonum's arithmetic.
func residuals(a mat.Matrix, model *svd.Model) (worst []float64) {
	a = mat.DenseCopyOf(a)
	var left, right mat.Dense
	left.Sub(times(a, model.V()), times(model.U(), model.Sigma()))
	right.Sub(times(a.T(), model.U()), times(model.V(), model.Sigma()))
	for i := range model.Rank() {
		worst = append(worst, max(floats.Norm(mat.Col(nil, i, &left), 2), floats.Norm(mat.Col(nil, i, &right), 2)))
	}
	return worst
}

// verify checks everything that Exact promises.
func verify(t *testing.T, a mat.Matrix, model *svd.Model, want []float64, tol float64) {
	t.Helper()
	u, v, values, measured := model.U(), model.V(), model.Values(), residuals(a, model)
	for i, value := range values {
		bound := max(tol*value, 100*epsilon*values[0])
		if r := measured[i]; !(r <= bound) {
			t.Fatalf("triplet %d has σ = %g and a residual of %g, above %g", i, value, r, bound)
		}
		if !(math.Abs(value-want[i]) <= bound) {
			t.Fatalf("σ[%d] = %.15g, want %.15g", i, value, want[i])
		}
		column := mat.Col(nil, i, u)
		if floats.Max(column)*(1+1e-8) < -floats.Min(column) {
			t.Fatalf("the largest entry of u[%d] is negative", i)
		}
	}
	orthonormal(t, "U", u, min(tol, 1e-8))
	orthonormal(t, "V", v, min(tol, 1e-8))
}
