package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// A trial makes the inputs of one comparison. Its values are small integers, so
// that every order of summation is exact and results can be compared for equality.
type trial struct {
	t     *testing.T
	rng   *rand.Rand
	atEnd bool
}

func values[T Float](tr trial, n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(tr.rng.IntN(9) - 4)
	}
	return guarded(tr.t, s, tr.atEnd)
}

// agree runs a kernel on seeded inputs of many sizes, between guard pages, and
// expects from every implementation what its twin gives.
func agree[T Float](t *testing.T, run func(impl *implementation, tr trial) []T) {
	t.Helper()
	for seed := range uint64(60) {
		start := func() trial { return trial{t, rand.New(rand.NewPCG(seed, 0)), seed%3 > 0} }
		want := run(&portable, start())
		for _, impl := range available {
			if got := run(impl, start()); !slices.Equal(got, want) {
				t.Fatalf("%s, seed %d:\ngot  %v\nwant %v", impl.name, seed, got, want)
			}
		}
	}
}

func TestSingle(t *testing.T) { testSet[float32](t) }
func TestDouble(t *testing.T) { testSet[float64](t) }

func testSet[T Float](t *testing.T) {
	lanes := Lanes[T]()
	t.Run("sparse", func(t *testing.T) {
		agree(t, func(impl *implementation, tr trial) []T {
			rows, cols := tr.rng.IntN(20), 1+tr.rng.IntN(30)
			offsets, columns := []int{0}, []int32{}
			for range rows {
				for _, j := range tr.rng.Perm(cols)[:tr.rng.IntN(cols+1)] {
					columns = append(columns, int32(j))
				}
				offsets = append(offsets, len(columns))
			}
			a := Rows[T]{cols, guarded(t, offsets, tr.atEnd), guarded(t, columns, tr.atEnd), values[T](tr, len(columns))}
			x, sum := values[T](tr, cols*lanes), values[T](tr, cols*lanes)
			gathered, mid := values[T](tr, rows*lanes), values[T](tr, rows*lanes)
			s := setOf[T](impl)
			s.Scatter(sum, a, mid)
			s.Gather(gathered, a, x)
			s.Gram(sum, mid, a, x)
			return slices.Concat(gathered, mid, sum)
		})
	})
	t.Run("blocks", func(t *testing.T) {
		agree(t, func(impl *implementation, tr trial) []T {
			n := tr.rng.IntN(200) * lanes
			q, w, c, products := values[T](tr, n), values[T](tr, n), values[T](tr, lanes*lanes), values[T](tr, lanes*lanes)
			s := setOf[T](impl)
			s.Inner(products, q, w)
			s.Combine(w, q, c, true)
			s.Combine(q, q, c, false)
			return slices.Concat(products, w, q)
		})
	})
	t.Run("vectors", func(t *testing.T) {
		agree(t, func(impl *implementation, tr trial) []T {
			n := tr.rng.IntN(200)
			x, y := values[T](tr, n), values[T](tr, n)
			s := setOf[T](impl)
			s.Axpy(3, x, y)
			s.Rotate(x, y, 2, -5)
			return slices.Concat(x, y, []T{s.Dot(x, y)})
		})
	})
	t.Run("copies", func(t *testing.T) {
		agree(t, func(impl *implementation, tr trial) []T {
			rows, dstRow, srcRow := 1+tr.rng.IntN(40), lanes+tr.rng.IntN(9), lanes+tr.rng.IntN(9)
			dst, src := values[T](tr, (rows-1)*dstRow+lanes), values[T](tr, (rows-1)*srcRow+lanes)
			setOf[T](impl).CopyLines(dst, dstRow, src, srcRow, rows)
			return dst
		})
	})
	t.Run("tiles", func(t *testing.T) {
		for _, impl := range available {
			s := setOf[T](impl)
			for seed := range uint64(60) {
				tr := trial{t, rand.New(rand.NewPCG(seed, 0)), seed%3 > 0}
				depth, cols, add := 1+tr.rng.IntN(40), lanes*(1+tr.rng.IntN(len(s.tiles))), seed%2 == 0
				aRow, aCol, cRow := 1+tr.rng.IntN(50), 1+tr.rng.IntN(9), cols+tr.rng.IntN(5)
				a, b := values[T](tr, (TileRows-1)*aRow+(depth-1)*aCol+1), values[T](tr, depth*cols)
				c := values[T](tr, (TileRows-1)*cRow+cols)
				want := slices.Clone(c)
				for cell := range TileRows * cols {
					i, j := cell/cols, cell%cols
					if !add {
						want[i*cRow+j] = 0
					}
					for k := range depth {
						want[i*cRow+j] += a[i*aRow+k*aCol] * b[k*cols+j]
					}
				}
				if s.Tile(c, cRow, a, aRow, aCol, b, depth, cols, add); !slices.Equal(c, want) {
					t.Fatalf("%s, seed %d:\ngot  %v\nwant %v", impl.name, seed, c, want)
				}
			}
		}
	})
}

func TestEigenKernels(t *testing.T) {
	agree(t, func(impl *implementation, tr trial) []float64 {
		vector := func(n int) []float64 { return values[float64](tr, n) }
		n := 2 * tr.rng.IntN(30)
		padded := (n + 7) &^ 7
		a, y := vector(padded*padded), vector(padded)
		impl.symmetricStep(a, padded, n, vector(padded), vector(padded), vector(padded), y)

		rows := 1 + tr.rng.IntN(12)
		strip := vector(rows * StripCols)
		impl.rotateStrip(strip, vector(2*(rows-1)))
		impl.reflectStrip(strip, vector(rows))
		return slices.Concat(a, y, strip)
	})
}

func TestConversions(t *testing.T) {
	agree(t, func(impl *implementation, tr trial) []float64 {
		n := 16 * tr.rng.IntN(9)
		single, double := values[float32](tr, n), values[float64](tr, n)
		impl.narrow(single, double, 1.0/3)
		impl.widen(double, single, 1.0/7)
		return double
	})
}

func TestShortSlicePanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("Dot read past the shorter slice")
		}
	}()
	For[float32]().Dot(make([]float32, 32), make([]float32, 31))
}

func BenchmarkTile(b *testing.B) {
	const depth = 128
	for _, impl := range available {
		b.Run(impl.name, func(b *testing.B) {
			s := &impl.single
			cols := s.TileCols()
			c, x, y := make([]float32, TileRows*cols), make([]float32, TileRows*depth), make([]float32, depth*cols)
			for b.Loop() {
				s.Tile(c, cols, x, depth, 1, y, depth, cols, true)
			}
			b.ReportMetric(float64(2*TileRows*depth*cols)*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}
