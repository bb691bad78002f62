package krylov_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/krylov"
	"github.com/semspace/semspace/internal/linalg"
)

// powerLaw returns the diagonal matrix of 1, 1/√2, 1/√3, ….
func powerLaw[T linalg.Float](n int) linalg.Operator[T] {
	a := csr.Matrix[T]{Rows: n, Cols: n, Offsets: []int{0}}
	for i := range n {
		a.Offsets, a.Columns = append(a.Offsets, i+1), append(a.Columns, int32(i))
		a.Values = append(a.Values, T(1/math.Sqrt(float64(i+1))))
	}
	return linalg.NewSparse(a)
}

func ExampleSolve() {
	r, err := krylov.Solve(context.Background(), krylov.Problem{Double: powerLaw[float64](1000), Rank: 4, Tol: 1e-8, MaxRestarts: 10})
	fmt.Printf("%.6f %v\n", r.Values, err)
	// Output: [1.000000 0.707107 0.577350 0.500000] <nil>
}

// A diagonal matrix costs next to nothing, which leaves the solver's own time.
func BenchmarkSolve(b *testing.B) {
	const n = 20_000
	single := powerLaw[float32](n)
	p := krylov.Problem{
		Double: powerLaw[float64](n), Ratio: 1, Rank: 100, MaxRestarts: 100,
		Single: func(context.Context) (linalg.Operator[float32], error) { return single, nil },
	}
	for _, tol := range []float64{1e-4, 1e-8, 1e-12} {
		b.Run(fmt.Sprint(tol), func(b *testing.B) {
			for p.Tol = tol; b.Loop(); {
				if _, err := krylov.Solve(b.Context(), p); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
