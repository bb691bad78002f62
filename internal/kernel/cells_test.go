package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func eachCellSet(t *testing.T, run func(s *cellSet, tr trial)) {
	for _, s := range cellSets {
		t.Run(s.name, func(t *testing.T) {
			for seed := range uint64(100) {
				run(s, trial{t, rand.New(rand.NewPCG(seed, 0)), seed%3 > 0})
			}
		})
	}
}

func TestMultiplyStopsAtTheEnd(t *testing.T) {
	eachCellSet(t, func(s *cellSet, tr trial) {
		x := values[float64](tr, tr.rng.IntN(40))
		y := values[float64](tr, len(x)+tr.rng.IntN(2))
		want := slices.Clone(y)
		for k, v := range x {
			want[k] = 2.5 * v
		}
		if s.multiply(x, y, 2.5); !slices.Equal(y, want) {
			tr.t.Fatalf("got %v, want %v", y, want)
		}
	})
}

func TestPositiveLogs(t *testing.T) {
	eachCellSet(t, func(s *cellSet, tr trial) {
		n := tr.rng.IntN(40)
		x, y, want := values[float64](tr, n), values[float64](tr, n), make([]float64, n)
		for k := range x {
			x[k] = []float64{1, float64(1 + tr.rng.IntN(5000)), 9 * tr.rng.Float64(), 0x1p-1022, math.MaxFloat64}[tr.rng.IntN(5)]
			if tr.rng.IntN(9) == 0 {
				y[k] = math.MaxFloat64
			}
			if score := math.Log(x[k]) + 1 - y[k]; score > 1.5 {
				want[k] = score
			}
		}
		s.positiveLogs(x, y, -1, 1.5)
		for k := range y {
			if !(math.Abs(y[k]-want[k]) <= 4e-15*want[k]) {
				tr.t.Fatalf("%v gives %v, want %v", x[k], y[k], want[k])
			}
		}
	})
}

func TestInspectFindsAValueInAnyPlace(t *testing.T) {
	odd := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(-1), -math.MaxFloat64, math.SmallestNonzeroFloat64}
	eachCellSet(t, func(s *cellSet, tr trial) {
		x, v := guarded(tr.t, slices.Repeat([]float64{-1}, 16), tr.atEnd), odd[tr.rng.IntN(len(odd))]
		x[tr.rng.IntN(len(x))] = v
		isFinite := math.Abs(v) <= math.MaxFloat64
		if carries, borrows := s.inspect(x); (borrows != 0) != (v == 0) || (carries == 0) != isFinite {
			tr.t.Fatalf("%v: carries %d, borrows %d", x, carries, borrows)
		}
		if zeros, finite := Inspect(append([]float64{1, 2, 3}, x...)); zeros != (v == 0) || finite != isFinite {
			tr.t.Fatalf("%v: zeros %v, finite %v", x, zeros, finite)
		}
	})
}

func TestCopyNonzeroInPlace(t *testing.T) {
	eachCellSet(t, func(s *cellSet, tr trial) {
		size, copyCells := tr.rng.IntN(70), CopyNonzero
		if tr.rng.IntN(2) == 0 {
			size, copyCells = size&^7, s.copyNonzero
		}
		columns, cells := guarded(tr.t, make([]int32, size), tr.atEnd), values[float64](tr, size)
		var wantColumns []int32
		var wantCells []float64
		for j := range int32(size) {
			v := []float64{0, math.Copysign(0, -1), -2, math.SmallestNonzeroFloat64}[tr.rng.IntN(4)]
			if columns[j], cells[j] = j, v; v != 0 {
				wantColumns, wantCells = append(wantColumns, j), append(wantCells, v)
			}
		}
		if n := copyCells(columns, cells, columns, cells); !slices.Equal(columns[:n], wantColumns) || !slices.Equal(cells[:n], wantCells) {
			tr.t.Fatalf("got %v in %v, want %v in %v", cells[:n], columns[:n], wantCells, wantColumns)
		}
	})
}

func TestPlacerTransposes(t *testing.T) {
	eachCellSet(t, testPlacer[float32])
	eachCellSet(t, testPlacer[float64])
}

func testPlacer[T Float](s *cellSet, tr trial) {
	rows, cols := tr.rng.IntN(20), tr.rng.IntN(12)
	columns, cursors := guarded(tr.t, make([]int32, rows*cols), tr.atEnd), guarded(tr.t, make([]int, cols), tr.atEnd)
	for k := range columns {
		columns[k], cursors[k%cols] = int32(k%cols), k%cols*rows
	}
	cells, toColumns, toCells := values[T](tr, rows*cols), guarded(tr.t, make([]int32, rows*cols), tr.atEnd), values[T](tr, rows*cols)
	place := placer(s, cursors, toColumns, toCells)
	for i := range rows {
		place(i, columns[i*cols:], cells[i*cols:][:cols])
	}
	for k, v := range cells {
		if i, j := k/cols, k%cols; toCells[j*rows+i] != v || int(toColumns[j*rows+i]) != i {
			tr.t.Fatalf("cell %d, %d of %d × %d went astray", i, j, rows, cols)
		}
	}
}
