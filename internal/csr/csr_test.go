package csr

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/parallel"
)

// randomMatrix returns a matrix whose early columns are the fullest.
func randomMatrix[T Float](rows, cols int, reach float64) Matrix[T] {
	random := rand.New(rand.NewPCG(1, 2))
	m := Matrix[T]{Rows: rows, Cols: cols, Offsets: []int{0}}
	for range rows {
		for j := random.IntN(3); j < cols; j += 1 + int(random.ExpFloat64()*float64(j)/reach) {
			m.Columns, m.Values = append(m.Columns, int32(j)), append(m.Values, T(0.1+random.Float64()))
		}
		m.Offsets = append(m.Offsets, len(m.Values))
	}
	return m
}

func TestSplitCutsByCellsAndRows(t *testing.T) {
	for _, c := range []struct{ offsets, want []int }{
		{[]int{0}, []int{0}},
		{[]int{0, 100, 101, 102, 103}, []int{0, 1, 3, 4}},
		{make([]int, 10), []int{0, 4, 8, 9}},
	} {
		if got := Split(c.offsets, 4); !slices.Equal(got, c.want) {
			t.Errorf("Split(%v) = %v, want %v", c.offsets, got, c.want)
		}
	}
}

func TestTransposeAtAnyWorkerCount(t *testing.T) {
	for _, m := range []Matrix[float32]{randomMatrix[float32](0, 3, 1), randomMatrix[float32](3, 0, 1), randomMatrix[float32](5, 9000, 2), randomMatrix[float32](4000, 700, 20)} {
		columns, values := make([][]int32, m.Cols), make([][]float32, m.Cols)
		for i := range m.Rows {
			js, vs := m.Row(i)
			for k, j := range js {
				columns[j], values[j] = append(columns[j], int32(i)), append(values[j], vs[k])
			}
		}
		for _, workers := range []int{1, 2, 5} {
			got, err := m.Transpose(parallel.WithWorkers(t.Context(), workers))
			if err != nil || got.Rows != m.Cols || got.Cols != m.Rows {
				t.Fatalf("got %d × %d and %v", got.Rows, got.Cols, err)
			}
			for j := range m.Cols {
				if is, vs := got.Row(j); !slices.Equal(is, columns[j]) || !slices.Equal(vs, values[j]) {
					t.Fatalf("%d workers: row %d has %v in %v", workers, j, vs, is)
				}
			}
		}
	}
}

func TestSumsAreTheSameBitsAtAnyWorkerCount(t *testing.T) {
	m := randomMatrix[float64](12_000, 700, 30)
	wantRows, wantCols := make([]float64, m.Rows), make([]float64, m.Cols)
	for i := range m.Rows {
		columns, values := m.Row(i)
		for k, j := range columns {
			wantRows[i], wantCols[j] = wantRows[i]+values[k], wantCols[j]+values[k]
		}
	}
	var results [][2][]float64
	for _, workers := range []int{1, 3} {
		rows, cols, err := m.Sums(parallel.WithWorkers(t.Context(), workers))
		if err != nil || !floats.EqualApprox(rows, wantRows, 1e-12) || !floats.EqualApprox(cols, wantCols, 1e-12) {
			t.Fatalf("%d workers: wrong sums, error %v", workers, err)
		}
		results = append(results, [2][]float64{rows, cols})
	}
	if !reflect.DeepEqual(results[0], results[1]) {
		t.Error("the sums depend on the number of workers")
	}
}

func BenchmarkStructure(b *testing.B) {
	m := randomMatrix[float64](50_000, 50_000, 20)
	b.Run("Transpose", func(b *testing.B) {
		for b.Loop() {
			_, _ = m.Transpose(b.Context())
		}
	})
	b.Run("Sums", func(b *testing.B) {
		for b.Loop() {
			_, _, _ = m.Sums(b.Context())
		}
	})
}
