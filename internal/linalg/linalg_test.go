package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

// random returns a view into a wider matrix, so that strides are tested too.
func random[T Float](rng *rand.Rand, rows, cols int) Dense[T] {
	m := NewDense[T](rows, cols+rng.IntN(3))
	for i := range m.Data {
		m.Data[i] = T(rng.NormFloat64())
	}
	return m.ColRange(0, cols)
}

func gonum[T Float](m Dense[T]) *mat.Dense {
	return mat.NewDense(m.Rows, m.Cols, Convert[float64](m).Data)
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
		t.Fatalf("%s is off by %g, more than %g", what, e, tol)
	}
}

func orthonormal(t *testing.T, what string, q mat.Matrix, tol float64) {
	t.Helper()
	_, n := q.Dims()
	near(t, what, times(q.T(), q), gonum(Identity(n)), tol)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestProducts(t *testing.T) {
	t.Run("float32", testProducts[float32])
	t.Run("float64", testProducts[float64])
}

func testProducts[T Float](t *testing.T) {
	ctx, tol := t.Context(), 3000*Epsilon[T]()
	for seed := range 24 {
		rng := seeded(seed)
		size := [3]int{1 + rng.IntN(40), 1 + rng.IntN(40), 1 + rng.IntN(70)}
		size[seed%3] += rng.IntN(900)
		a, b, dst := random[T](rng, size[0], size[1]), random[T](rng, size[1], size[2]), random[T](rng, size[0], size[2])
		must(t, Mul(ctx, dst, a, b))
		want := times(gonum(a), gonum(b))
		near(t, "a·b", gonum(dst), want, tol)

		square, err := Symmetric(ctx, a, a)
		must(t, err)
		near(t, "aᵀ·a", gonum(square), times(gonum(a).T(), gonum(a)), 10*tol)

		if b.Cols <= a.Cols {
			dst, err = MulInPlace(ctx, a, b)
			must(t, err)
			near(t, "a·b in place", gonum(dst), want, tol)
		}
	}
}

func sparsify[T Float](rng *rand.Rand, m Dense[T]) csr.Matrix[T] {
	s := csr.Matrix[T]{Rows: m.Rows, Cols: m.Cols, Offsets: []int{0}}
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if rng.IntN(3) == 0 {
				m.Row(i)[j] = 0
			} else {
				s.Columns, s.Values = append(s.Columns, int32(j)), append(s.Values, v)
			}
		}
		s.Offsets = append(s.Offsets, len(s.Values))
	}
	return s
}

func TestOperators(t *testing.T) {
	t.Run("float32", testOperators[float32])
	t.Run("float64", testOperators[float64])
}

func testOperators[T Float](t *testing.T) {
	for seed, width := range []int{1, kernel.Lanes[T](), 21, 40, 530} {
		rng := seeded(seed)
		m, n, tol := 1+rng.IntN(min(2500, 100_000/width)), 1+rng.IntN(90), 1e5*Epsilon[T]()
		a, x := random[T](rng, m, n), random[T](rng, n, width)
		sparse, halved := sparsify(rng, a), NewDense[float64](m, n)
		Scale(halved, a, 0.5)
		mid := times(gonum(a), gonum(x))
		y := times(gonum(a).T(), mid)
		ops := []Operator[T]{NewSparse(sparse), NewScaled[T](a, 1), NewScaled[T](halved, 2)}
		if double, ok := any(sparse).(csr.Matrix[float64]); ok {
			ops = append(ops, any(Compensated(double)).(Operator[T]))
		}
		for _, op := range ops {
			var first []T
			for _, workers := range []int{1, 3} {
				ctx := parallel.WithWorkers(t.Context(), workers)
				all := Products[T]{x, random[T](rng, m, width), random[T](rng, n, width)}
				for _, job := range []Products[T]{{X: x, Mid: all.Mid}, {Mid: all.Mid, Y: all.Y}, {X: x, Y: all.Y}, all} {
					Scale(all.Y, all.Y, -7)
					must(t, op.Apply(ctx, job))
					near(t, "A·x", gonum(all.Mid), mid, tol/100)
					if job.Y.given() {
						near(t, "Aᵀ·A·x", gonum(all.Y), y, tol)
					}
				}
				if bits := Convert[T](all.Y).Data; first == nil {
					first = bits
				} else if !slices.Equal(first, bits) {
					t.Errorf("%T: the product depends on the number of workers", op)
				}
			}
		}
	}
}

func TestAccumulatorIsCleanAfterCancelling(t *testing.T) {
	var acc Accumulator[float64]
	ctx, cancel := context.WithCancel(t.Context())
	total := make([]float64, 1)
	err := acc.Sum(ctx, total, 100, 4, func(_, _ int, sum []float64) { sum[0]++; cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want cancellation", err)
	}
	must(t, acc.Sum(t.Context(), total, 100, 4, func(_, chunk int, sum []float64) { sum[0] += float64(chunk) }))
	if total[0] != 4950 {
		t.Errorf("got %v, want 4950", total[0])
	}
}

// withSpectrum returns an m × n matrix with singular values sigma(0), sigma(1), ….
func withSpectrum(rng *rand.Rand, m, n int, sigma func(i int) float64) Dense[float64] {
	var f mat.SVD
	var u, v mat.Dense
	f.Factorize(gonum(random[float64](rng, m, n)), mat.SVDThin)
	f.UTo(&u)
	f.VTo(&v)
	d := mat.NewDiagDense(n, nil)
	for i := range n {
		d.SetDiag(i, sigma(i))
	}
	return Dense[float64](times(&u, d, v.T()).RawMatrix())
}

var spectra = map[string]func(i int) float64{
	"flat":     func(int) float64 { return 1 },
	"slow":     func(i int) float64 { return 1 / math.Sqrt(float64(i+1)) },
	"steep":    func(i int) float64 { return math.Pow(0.4, float64(i)) },
	"steps":    func(i int) float64 { return math.Pow(1e-3, float64(i/11)) },
	"low rank": func(i int) float64 { return float64(max(0, 3-i)) / 3 },
	"zero":     func(int) float64 { return 0 },
}

func TestQR(t *testing.T) {
	t.Run("float32", testQR[float32])
	t.Run("float64", testQR[float64])
}

func testQR[T Float](t *testing.T) {
	check := func(name string, a Dense[T]) {
		q, r, err := QR(t.Context(), a)
		must(t, err)
		columns, err := q.Times(t.Context(), Identity(a.Cols))
		must(t, err)
		orthonormal(t, name+": Q", gonum(columns), 40*Epsilon[T]())
		near(t, name+": Q·R", times(gonum(columns), gonum(r)), gonum(a), 40*Epsilon[T]())
	}
	for name, sigma := range spectra {
		for _, shape := range [][2]int{{1, 1}, {37, 37}, {1500, 35}} {
			check(name, Convert[T](withSpectrum(seeded(1), shape[0], shape[1], sigma)))
		}
	}
	// Rounding errors bring in no new directions here, so only random ones can.
	copies := NewDense[T](50, 40)
	for j := range copies.Cols {
		copies.Row(j % 2)[j] = 1 / T(j+1)
	}
	check("copies", copies)
}

func TestEigenAgreesWithGonum(t *testing.T) {
	for name, sigma := range spectra {
		for _, n := range []int{1, 2, 3, 8, 9, 33, 100} {
			half := gonum(withSpectrum(seeded(n), n, n, sigma))
			a := times(half.T(), half)
			for i := range n {
				a.Set(i, i, a.At(i, i)-0.25)
			}
			values, vectors, err := Eigenpairs(t.Context(), Dense[float64](a.RawMatrix()), n)
			must(t, err)
			var want mat.EigenSym
			want.Factorize(mat.NewSymDense(n, a.RawMatrix().Data), false)
			rising := want.Values(nil)
			slices.Reverse(rising)
			near(t, name+": values", mat.NewVecDense(n, values), mat.NewVecDense(n, rising), 1e-14)
			orthonormal(t, name+": vectors", gonum(vectors), 1e-14)
			near(t, name+": A·v", times(a, gonum(vectors)), times(gonum(vectors), mat.NewDiagDense(n, values)), 1e-14)
		}
	}
}

func TestEigenRefusesNaN(t *testing.T) {
	if _, err := NewEigen(t.Context(), Wrap(2, 2, []float64{1, math.NaN(), 0, 1})); !errors.Is(err, ErrNotFinite) {
		t.Errorf("got %v, want %v", err, ErrNotFinite)
	}
}

func TestSVDFindsPlantedSpectra(t *testing.T) {
	for name, sigma := range spectra {
		for _, shape := range [][2]int{{1, 1}, {9, 4}, {70, 70}, {700, 45}} {
			a, n := withSpectrum(seeded(2), shape[0], shape[1], sigma), shape[1]
			f, err := SVD(t.Context(), a, n)
			must(t, err)
			for i, got := range f.Values {
				if math.Abs(got-sigma(i)) > 1e-14 {
					t.Errorf("%s %v: σ[%d] = %g, want %g", name, shape, i, got, sigma(i))
				}
			}
			orthonormal(t, name+": U", gonum(f.U), 1e-14)
			orthonormal(t, name+": V", gonum(f.V), 1e-14)
			near(t, name+": UΣVᵀ", times(gonum(f.U), mat.NewDiagDense(n, f.Values), gonum(f.V).T()), gonum(a), 1e-14)
		}
	}
}

func BenchmarkMul(b *testing.B) {
	for _, s := range [][3]int{{256, 256, 256}, {2048, 2048, 2048}, {54178, 1152, 300}} {
		b.Run(fmt.Sprint(s), func(b *testing.B) {
			x, y, dst := NewDense[float32](s[0], s[1]), NewDense[float32](s[1], s[2]), NewDense[float32](s[0], s[2])
			NewOrthogonalizer[float32](1).Randomize(x)
			NewOrthogonalizer[float32](2).Randomize(y)
			for b.Loop() {
				_ = Mul(b.Context(), dst, x, y)
			}
			b.ReportMetric(2*float64(s[0]*s[1])*float64(s[2]*b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}

func BenchmarkSparse(b *testing.B) {
	const n = 2000
	a := sparsify(seeded(1), random[float32](seeded(2), n, n))
	op, job := NewSparse(a), Products[float32]{X: NewBlock[float32](n), Y: NewBlock[float32](n)}
	NewOrthogonalizer[float32](1).Randomize(job.X)
	for b.Loop() {
		_ = op.Apply(b.Context(), job)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(a.Values)), "ns/cell")
}

func BenchmarkSVD(b *testing.B) {
	a := random[float64](seeded(1), 5000, 200)
	for b.Loop() {
		_, _ = SVD(b.Context(), a, a.Cols)
	}
}

func BenchmarkEigenpairs(b *testing.B) {
	for _, n := range []int{16, 300, 1152} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			a := random[float64](seeded(1), n, n)
			for b.Loop() {
				_, _, _ = Eigenpairs(b.Context(), a, min(n, 300))
			}
		})
	}
}
