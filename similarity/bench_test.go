package similarity

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/semspace/semspace/dsm"
)

// benchVectors returns 20,000 non-negative rows: dense ones, and sparse ones with Zipfian columns.
func benchVectors() map[string]dsm.Vectors {
	const rows, cols, cells = 20_000, 300, 100
	rng, data := rand.New(rand.NewPCG(1, 1)), make([]float32, rows*cols)
	for i := range data {
		data[i] = float32(rng.ExpFloat64())
	}
	var i, j []int32
	var v []float64
	for k := range rows * cells {
		i, j, v = append(i, int32(k/cells)), append(j, int32(math.Pow(rows/50, rng.Float64())*50-50)), append(v, rng.ExpFloat64())
	}
	return map[string]dsm.Vectors{"dense": must(dsm.NewSpace(rows, cols, data)), "sparse": must(dsm.FromTriplets(rows, rows, i, j, v))}
}

func eachBenchIndex(b *testing.B, measures []Measure, run func(b *testing.B, x *Index)) {
	vectors := benchVectors()
	for _, layout := range []string{"dense", "sparse"} {
		for _, m := range measures {
			b.Run(layout+"/"+string(m), func(b *testing.B) {
				x := must(New(b.Context(), vectors[layout], m))
				if err := x.Prepare(b.Context()); err != nil {
					b.Fatal(err)
				}
				b.ReportAllocs()
				run(b, x)
			})
		}
	}
}

func BenchmarkNeighbors(b *testing.B) {
	eachBenchIndex(b, everyMeasure(), func(b *testing.B, x *Index) {
		for i := 0; b.Loop(); i++ {
			must(x.Neighbors(b.Context(), Row(i%x.rows), Options{}))
		}
	})
}

// BenchmarkFirstQuery is what one look-up costs once the vectors are loaded.
func BenchmarkFirstQuery(b *testing.B) {
	eachBenchIndex(b, []Measure{Cosine}, func(b *testing.B, x *Index) {
		for b.Loop() {
			must(must(New(b.Context(), x.vectors, x.name)).Neighbors(b.Context(), Row(7), Options{}))
		}
	})
}

func BenchmarkAll(b *testing.B) {
	eachBenchIndex(b, []Measure{Cosine}, func(b *testing.B, x *Index) {
		for b.Loop() {
			must(x.All(b.Context(), Options{}))
		}
	})
}

func BenchmarkMatrix(b *testing.B) {
	eachBenchIndex(b, []Measure{Cosine, Euclidean, Manhattan}, func(b *testing.B, x *Index) {
		queries := Rows(x.vectors)[:500]
		for b.Loop() {
			must(x.Matrix(b.Context(), queries))
		}
	})
}

func BenchmarkAnalogies(b *testing.B) {
	rng, questions := rand.New(rand.NewPCG(2, 2)), make([]Analogy, 2000)
	for i := range questions {
		word := func() string { return fmt.Sprint(i/500*60 + rng.IntN(60)) }
		questions[i] = Analogy{word(), word(), word()}
	}
	for _, method := range []AnalogyMethod{CosAdd, CosMul} {
		b.Run(string(method), func(b *testing.B) {
			eachBenchIndex(b, []Measure{Cosine}, func(b *testing.B, x *Index) {
				for b.Loop() {
					must(x.Analogies(b.Context(), questions, method, Options{K: 1}))
				}
			})
		})
	}
}
