package kernel

import "math"

// A cellSet is the kernels that rewrite or move the cells of a sparse matrix,
// for one instruction set.
type cellSet struct {
	name         string
	multiply     func(x, y []float64, factor float64)
	positiveLogs func(x, y []float64, shift, floor float64)
	inspect      func(x []float64) (carries, borrows uint64)
	copyNonzero  func(toColumns []int32, toValues []float64, columns []int32, values []float64) int
	place32      placeFunc[float32]
	place64      placeFunc[float64]
}

type placeFunc[T Float] func(cursors []int, toColumns []int32, toValues []T, columns []int32, values []T, row, ahead int)

// cellSets lists what this processor can run, the fastest first.
var cellSets = append(acceleratedCells(), &cellSet{"Go", multiplyGo, positiveLogsGo, inspectGo, copyNonzeroGo, placeGo[float32], placeGo[float64]})

// Multiply sets y to factor·x over the length of x. The two may be the same.
func Multiply(y, x []float64, factor float64) {
	need(y, len(x))
	cellSets[0].multiply(x, y, factor)
}

func multiplyGo(x, y []float64, factor float64) {
	y = y[:len(x)]
	for k, v := range x {
		y[k] = factor * v
	}
}

// Inspect reports whether some of the values are zero, and whether all are finite.
func Inspect(values []float64) (zeros, finite bool) {
	n := wholeLines(values, values)
	carries, borrows := cellSets[0].inspect(values[:n])
	lastCarries, lastBorrows := inspectGo(values[n:])
	return borrows|lastBorrows != 0, carries|lastCarries == 0
}

// inspectGo adds to the exponent of each magnitude, and subtracts 1 from it. Only
// an exponent of all ones carries into the sign, and only a zero borrows from it.
func inspectGo(x []float64) (carries, borrows uint64) {
	for _, v := range x {
		carries, borrows = carries|(magnitude(v)+1<<mantissaBits), borrows|(magnitude(v)-1)
	}
	return carries >> 63, borrows >> 63
}

// Nonzero returns 0 for a zero and otherwise 1, without a branch to mispredict.
func Nonzero(v float64) int { return int(-magnitude(v) >> 63) }

func magnitude(v float64) uint64 { return math.Float64bits(v) &^ (1 << 63) }

// CopyNonzero copies the nonzero cells, which it may do in place, and returns
// their number. It needs room for all the cells, and may overwrite all that room.
func CopyNonzero(toColumns []int32, toValues []float64, columns []int32, values []float64) int {
	need(toColumns, len(values))
	need(columns, len(values))
	n := wholeLines(values, toValues)
	kept := cellSets[0].copyNonzero(toColumns, toValues, columns[:n], values[:n])
	return kept + copyNonzeroGo(toColumns[kept:], toValues[kept:], columns[n:len(values)], values[n:])
}

func copyNonzeroGo(toColumns []int32, toValues []float64, columns []int32, values []float64) (n int) {
	for k, v := range values[:len(columns)] {
		toColumns[n], toValues[n] = columns[k], v
		n += Nonzero(v)
	}
	return n
}

// Placer returns a function that transposes a row: it sends each value to the
// cursor of its column, with the row for a column, and advances the cursor.
// Columns may go on into later rows, whose places it then fetches early. It takes
// on trust that the columns lie within cursors, and the cursors within the output.
func Placer[T Float](cursors []int, toColumns []int32, toValues []T) func(row int, columns []int32, values []T) {
	return placer(cellSets[0], cursors, toColumns, toValues)
}

func placer[T Float](s *cellSet, cursors []int, toColumns []int32, toValues []T) func(row int, columns []int32, values []T) {
	const lookAhead = 48 // cells
	place, ok := any(s.place32).(placeFunc[T])
	if !ok {
		place = any(s.place64).(placeFunc[T])
	}
	return func(row int, columns []int32, values []T) {
		need(columns, len(values))
		place(cursors, toColumns, toValues, columns, values, row, min(lookAhead, len(columns)-len(values)))
	}
}

func placeGo[T Float](cursors []int, toColumns []int32, toValues []T, columns []int32, values []T, row, _ int) {
	for k, j := range columns[:len(values)] {
		at := cursors[j]
		cursors[j] = at + 1
		toColumns[at], toValues[at] = int32(row), values[k]
	}
}
