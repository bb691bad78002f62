package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func eachSearcher(t *testing.T, run func(s *searchSet, tr trial)) {
	for _, s := range searchers {
		t.Run(s.name, func(t *testing.T) {
			for seed := range uint64(100) {
				run(s, trial{t, rand.New(rand.NewPCG(seed, 0)), seed%3 > 0})
			}
		})
	}
}

func TestFolds(t *testing.T) {
	eachSearcher(t, func(s *searchSet, tr trial) {
		n := tr.rng.IntN(80)
		x, y := values[float64](tr, n), values[float64](tr, n)
		near := func(name any, got, want float64) {
			if got != want && !(math.Abs(got-want) <= 1e-12*math.Abs(want)) {
				tr.t.Fatalf("%v of %v and %v: got %v, want %v", name, x, y, got, want)
			}
		}
		for _, scale := range []float64{1, 0.37, 1e-310, 1e-150, 1e150, 1e300} {
			for _, p := range []float64{0.01, 0.5, 1.5, 40} {
				near(p, s.powerGap(x, y, scale, p), powerGapGo(x, y, scale, p))
			}
			near("cubes", s.wholePowerGap(x, y, scale, 3), powerGapGo(x, y, scale, 3))
		}
		for term := range terms {
			if term == Divergence {
				for i := range x {
					x[i], y[i] = math.Abs(x[i])*tr.rng.Float64(), math.Abs(y[i])/7
				}
			}
			got := s.fold[term](x, y)
			near(term, got, foldGo(term, x, y))
			if swapped := s.fold[term](y, x); swapped != got {
				tr.t.Fatalf("term %d gives %v one way and %v the other", term, got, swapped)
			}
		}
	})
}

func TestAddPostings(t *testing.T) {
	eachSearcher(t, func(s *searchSet, tr trial) {
		sums, top := values[float64](tr, 1+tr.rng.IntN(60)), tr.rng.IntN(1000)
		var rows []int32
		for i := range sums {
			if tr.rng.IntN(4) > 0 {
				rows = append(rows, int32(top+i))
			}
		}
		cells, want := values[float64](tr, len(rows)), slices.Clone(sums)
		addPostingsGo(want, top, rows, cells, 3, nil, nil)
		if s.addPostings(sums, top, guarded(tr.t, rows, tr.atEnd), cells, 3, nil, nil); !slices.Equal(sums, want) {
			tr.t.Fatalf("got  %v\nwant %v", sums, want)
		}
	})
}

func TestScreen(t *testing.T) {
	eachSearcher(t, func(s *searchSet, tr trial) {
		depth, queries := 4*(1+tr.rng.IntN(20)), make([]Query, min(ScreenQueries, 1+tr.rng.IntN(9)))
		draw := func(n, limit int) []int8 { // often at the limit, where a sum would saturate
			codes := make([]int8, n)
			for i := range codes {
				codes[i] = int8(max(-limit, min(limit, tr.rng.IntN(4*limit)-2*limit)))
			}
			return guarded(tr.t, codes, tr.atEnd)
		}
		rowCodes, codes := draw(PanelRows*depth, RowLimit), draw(len(queries)*depth, s.queryLimit)
		rows := guarded(tr.t, make([]uint8, len(rowCodes)), tr.atEnd)
		var panel Panel
		for i := range PanelRows {
			PackRow(rows, i, rowCodes[i*depth:][:depth])
		}
		for term := range panel {
			copy(panel[term][:], values[float32](tr, PanelRows))
		}
		for q := range queries {
			queries[q] = Query(values[float32](tr, len(Query{})))
			queries[q][QueryOffset] = Offset(codes[q*depth:][:depth])
		}
		var out Bounds
		s.screen(&out, rows, &panel, codes, queries)
		for q, query := range queries {
			for i := range PanelRows {
				var want float32
				for k := range depth {
					want += float32(rowCodes[i*depth+k]) * float32(codes[q*depth+k])
				}
				want = want*panel[RowScale][i]*query[QueryScale] + panel[RowBias][i] +
					panel[RowLength][i]*query[QueryError] + panel[RowError][i]*query[QueryLength]
				if got, passed := out.High[q][i], out.Passed[q]>>i&1 == 1; got != want || passed != (want >= query[QueryFloor]) {
					tr.t.Fatalf("query %d, row %d: got %v, passed %v; want %v against %v", q, i, got, passed, want, query[QueryFloor])
				}
			}
		}
	})
}
