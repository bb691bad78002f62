package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/internal/linalg"
)

func productRows() []harness.Row {
	return []harness.Row{
		productRow("2048", 2048, 2048, 2048),
		productRow("4096", 4096, 4096, 4096),
		productRow("tall", 54_178, 1152, 300), // a Lanczos basis times its Ritz vectors
	}
}

// productRow multiplies an m × k by a k × n matrix of float32, into one that exists.
func productRow(name string, m, k, n int) harness.Row {
	return harness.Row{
		Name:   "product/" + name,
		Inputs: []*harness.Input{normalInput(m, k, 1), normalInput(k, n, 2)},
		Ours: func(t *harness.Trial) {
			a, b, c := loadDense(t.Inputs[0], m, k), loadDense(t.Inputs[1], k, n), linalg.NewDense[float32](m, n)
			t.Time(func() { harness.Do(linalg.Mul(t.Ctx, c, a, b)) })
			harness.Save(t, "product", c.Data)
		},
		Peers: []harness.Peer{{Name: "NumPy OpenBLAS", Script: fmt.Sprint("product.py ", k)}},
		Check: func(t *harness.Trial) harness.Verdict {
			// Freivalds's test: a wrong cell anywhere in C shows in Cx − A(Bx).
			random, x := rand.New(rand.NewPCG(1, 1)), make([]float64, n)
			for j := range x {
				x[j] = 1 + random.Float64()
			}
			want := denseTimesVector(loadDense(t.Inputs[0], m, k).Data, denseTimesVector(loadDense(t.Inputs[1], k, n).Data, x))
			worst := floats.Distance(denseTimesVector(t.Load("product"), x), want, math.Inf(1)) / floats.Norm(want, math.Inf(1))
			return harness.Verdict{OK: worst <= 1e-5, Detail: fmt.Sprintf("relative error %.1e", worst)}
		},
		Target: 0.8,
		Warm:   true,
	}
}

// denseTimesVector multiplies the matrix whose rows follow each other in a by x.
func denseTimesVector[T float32 | float64](a []T, x []float64) (y []float64) {
	for row := range slices.Chunk(a, len(x)) {
		var sum float64
		for j, v := range row {
			sum += float64(v) * x[j]
		}
		y = append(y, sum)
	}
	return y
}

// normalInput returns a dense input of standard normal values, stored row by row as
// little-endian float32.
func normalInput(rows, cols int, seed uint64) *harness.Input {
	return &harness.Input{
		File: fmt.Sprintf("normal-%dx%d-%d.f32", rows, cols, seed),
		Build: func(_ context.Context, path string, _ []string) error {
			random, raw := rand.New(rand.NewPCG(seed, 0)), make([]byte, 0, 4*rows*cols)
			for range rows * cols {
				raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(float32(random.NormFloat64())))
			}
			return os.WriteFile(path, raw, 0o666)
		},
	}
}

// loadDense reads a dense input by rows, so that no second copy adds to peak memory.
func loadDense(path string, rows, cols int) linalg.Dense[float32] {
	f := harness.Must(os.Open(path))
	defer f.Close()
	raw, m := make([]byte, 4*cols), linalg.NewDense[float32](rows, cols)
	for i := range rows {
		harness.Must(io.ReadFull(f, raw))
		harness.Must(binary.Decode(raw, binary.LittleEndian, m.Row(i)))
	}
	return m
}
