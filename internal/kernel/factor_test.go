package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// factorsAgree is [agree] for the factor kernels, whose quotients are not exact.
func factorsAgree(t *testing.T, run func(s *factorSet, tr trial) []float32) {
	t.Helper()
	near := func(x, y float32) bool { return math.Abs(float64(x-y)) <= 1e-5*max(1, math.Abs(float64(y))) }
	for seed := range uint64(60) {
		start := func() trial { return trial{t, rand.New(rand.NewPCG(seed, 0)), seed%3 > 0} }
		want := run(factorizers[len(factorizers)-1], start())
		for _, s := range factorizers {
			if got := run(s, start()); !slices.EqualFunc(got, want, near) {
				t.Fatalf("%s, seed %d:\ngot  %v\nwant %v", s.name, seed, got, want)
			}
		}
	}
}

func fractions(tr trial, n int) []float32 {
	s := values[float32](tr, n)
	for i := range s {
		s[i] = tr.rng.Float32()
	}
	return s
}

func TestCellKernels(t *testing.T) {
	factorsAgree(t, func(s *factorSet, tr trial) []float32 {
		width, cols, cells := 16*(1+tr.rng.IntN(8)), 1+tr.rng.IntN(30), tr.rng.IntN(20)
		list := func(n int) []int32 {
			columns := guarded(t, make([]int32, n), tr.atEnd)
			for c := range columns {
				columns[c] = tr.rng.Int32N(int32(cols))
			}
			return columns
		}
		columns, upcoming := list(cells), list(tr.rng.IntN(20))
		sum, x, factors, ratios := fractions(tr, width), fractions(tr, width), fractions(tr, cols*width), fractions(tr, cells)
		s.ratios(sum, ratios, x, factors, columns, fractions(tr, cells), upcoming, 0.5)
		s.spread(factors, x, columns, ratios, upcoming)
		return slices.Concat(sum, ratios, factors)
	})
}

func TestRescale(t *testing.T) {
	factorsAgree(t, func(s *factorSet, tr trial) []float32 {
		width := 16 * (1 + tr.rng.IntN(8))
		x, sum := fractions(tr, width), fractions(tr, width)
		peak := s.rescale(x, sum, fractions(tr, width), 0.1)
		return slices.Concat(x, sum, []float32{peak})
	})
}

func TestSweep(t *testing.T) {
	factorsAgree(t, func(s *factorSet, tr trial) []float32 {
		n := 1 + tr.rng.IntN(20)
		x, b, g, moved := fractions(tr, n*SweepLanes), fractions(tr, n*SweepLanes), fractions(tr, n*(n+2)), fractions(tr, SweepLanes)
		for k := range n {
			coupling := g[k*(n+2)+2:][:n]
			scaleGo(coupling, coupling, -2/float64(n))
		}
		s.sweep(x, b, g, moved, n)
		return slices.Concat(x, moved)
	})
}

func TestExtrapolate(t *testing.T) {
	factorsAgree(t, func(s *factorSet, tr trial) []float32 {
		n := 16 * tr.rng.IntN(12)
		x, y := fractions(tr, n), fractions(tr, n)
		s.extrapolate(x, y, 0.9, 0.25)
		return slices.Concat(x, y)
	})
}

func TestTranspose(t *testing.T) {
	factorsAgree(t, func(s *factorSet, tr trial) []float32 {
		rows, cols := 1+tr.rng.IntN(30), 1+tr.rng.IntN(30)
		dstRow, srcRow := rows+tr.rng.IntN(3), cols+tr.rng.IntN(3)
		dst, src := fractions(tr, (cols-1)*dstRow+rows), fractions(tr, (rows-1)*srcRow+cols)
		s.transposeAll(dst, dstRow, src, srcRow, rows, cols)
		for cell := range rows * cols {
			if i, j := cell/cols, cell%cols; dst[j*dstRow+i] != src[i*srcRow+j] {
				t.Fatalf("%s: cell (%d, %d) of %d × %d is wrong", s.name, i, j, rows, cols)
			}
		}
		return dst
	})
}

func TestWeightedLog(t *testing.T) {
	factorsAgree(t, func(s *factorSet, tr trial) []float32 {
		n := tr.rng.IntN(40)
		x, y := values[float64](tr, n), values[float64](tr, n)
		for i := range y {
			y[i] = math.Abs(x[i] * math.Exp(y[i]))
		}
		return []float32{float32(s.weightedLog(x, y))}
	})
}

func BenchmarkRatios(b *testing.B) {
	const width, cells = 112, 32
	columns, ones := make([]int32, cells), slices.Repeat([]float32{1}, cells*width)
	for c := range columns {
		columns[c] = int32(c)
	}
	for _, s := range factorizers {
		b.Run(s.name, func(b *testing.B) {
			sum, ratios := make([]float32, width), make([]float32, cells)
			for b.Loop() {
				s.ratios(sum, ratios, ones[:width], ones, columns, ones, nil, RatioGuard)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*cells), "ns/cell")
		})
	}
}
