// Package mem allocates the large numeric arrays that kernels stream through.
package mem

import "unsafe"

// Number is an element type that holds no pointers.
type Number interface {
	~int8 | ~uint8 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~float32 | ~float64
}

// Line is the size of a cache line in bytes.
const Line = 64

// large is the size of a huge page, and the size in bytes from which a system
// call about an array pays for itself.
const large = 2 << 20

// Make returns n zeros that start on a cache line. A large array asks for huge
// pages, which make its first touch several times cheaper and spare the TLB.
func Make[T Number](n int) []T {
	size, align := int(unsafe.Sizeof(T(0))), Line
	room := n + Line/size
	if n*size >= large {
		// Only whole, aligned huge pages count. The slack is never touched.
		align, room = large, n+2*large/size
	}
	s := make([]T, room)
	s = s[int(-uintptr(unsafe.Pointer(&s[0]))%uintptr(align))/size:]
	if align == large {
		preferHugePages(Bytes(s)[:(n*size+large/2)/large*large])
	}
	return s[:n:n]
}

// Release gives the pages of s back to the system without waiting for the
// collector, so that one phase's workspace does not add to the next one's peak.
// The slice stays valid, but its contents are lost.
func Release[T Number](s []T) {
	if b := Bytes(s); len(b) >= large {
		discard(b)
	}
}

// Bytes returns the memory of s.
func Bytes[T Number](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(T(0))))
}

// Reuse returns the memory of s as elements of type T, with arbitrary values.
func Reuse[T Number](s []float64) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(s))), 8*len(s)/int(unsafe.Sizeof(T(0))))
}
