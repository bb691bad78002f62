package mem

import (
	"slices"
	"testing"
	"unsafe"
)

func checkMake[T Number](t *testing.T) {
	for _, n := range []int{0, 1, 3, 1000, large + 1} {
		s := Make[T](n)
		if len(s) != n || cap(s) != n || len(Bytes(s)) != n*int(unsafe.Sizeof(T(0))) || slices.ContainsFunc(s, func(v T) bool { return v != 0 }) {
			t.Errorf("%T: %d elements are not so many zeros", s, n)
		}
		if n > 0 && uintptr(unsafe.Pointer(&s[0]))%Line != 0 {
			t.Errorf("%T: %d elements start at %p", s, n, &s[0])
		}
	}
}

func TestMakeGivesAlignedZeros(t *testing.T) {
	checkMake[int8](t)
	checkMake[float32](t)
	checkMake[float64](t)
}

func TestReleaseSparesTheNeighbours(t *testing.T) {
	s := slices.Repeat([]uint8{1}, 2*large)
	lo, hi := 100, len(s)-100
	Release(s[lo:hi])
	Release(s[:0])
	if slices.Contains(s[:lo], 0) || slices.Contains(s[hi:], 0) {
		t.Error("bytes outside the slice were lost")
	}
}

func BenchmarkMakeAndTouch(b *testing.B) {
	const n = 64 << 20
	b.SetBytes(n)
	for b.Loop() {
		s := Make[uint8](n)
		for i := 0; i < n; i += 4096 {
			s[i] = 1
		}
		Release(s)
	}
}
