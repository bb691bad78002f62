//go:build amd64 && !purego

package csr

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// lookAhead is how many cells ahead the transposition prefetches.
const lookAhead = 48

// placeFast does what placeRow does and reports true, unless the row is empty or
// too near the end to look ahead. The cursors must be right, for it checks no bounds.
func placeFast[T Float](t, m *Matrix[T], i int, cursors []int) bool {
	lo, hi := m.Offsets[i], m.Offsets[i+1]
	if lo == hi || hi+lookAhead > m.Offsets[m.Rows] {
		return false
	}
	to, from := unsafe.Pointer(&t.Values[0]), unsafe.Pointer(&m.Values[lo:hi][0])
	if unsafe.Sizeof(T(0)) == 4 {
		place32(&cursors[0], &t.Columns[0], to, &m.Columns[lo], from, hi-lo, i)
	} else {
		place64(&cursors[0], &t.Columns[0], to, &m.Columns[lo], from, hi-lo, i)
	}
	return true
}

// copyNonzeroFast does the start of copyNonzero: it reads done cells and keeps some.
func copyNonzeroFast(toColumns []int32, toValues []float64, columns []int32, values []float64) (done, kept int) {
	done = min(len(toColumns), len(toValues), len(columns), len(values)) &^ 7
	if done == 0 || !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512VL {
		return 0, 0
	}
	return done, compress(&toColumns[0], &toValues[0], &columns[0], &values[0], done)
}

//go:noescape
func place32(cursors *int, toColumns *int32, toValues unsafe.Pointer, columns *int32, values unsafe.Pointer, n, row int)

//go:noescape
func place64(cursors *int, toColumns *int32, toValues unsafe.Pointer, columns *int32, values unsafe.Pointer, n, row int)

//go:noescape
func compress(toColumns *int32, toValues *float64, columns *int32, values *float64, n int) (kept int)
