// Package mem allocates the large numeric arrays that kernels stream through.
package mem

import "unsafe"

// Number is an element type that holds no pointers.
type Number interface {
	~int8 | ~uint8 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~float32 | ~float64
}

// Line is the size of a cache line in bytes.
const Line = 64

// large is the size in bytes from which a system call about an array pays for itself.
const large = 2 << 20

// Make returns n zeros that start on a cache line. A large array asks for huge
// pages, which make its first touch several times cheaper and spare the TLB.
func Make[T Number](n int) []T {
	size := int(unsafe.Sizeof(T(0)))
	s := make([]T, n+Line/size)
	skip := int(-uintptr(unsafe.Pointer(&s[0]))%Line) / size
	s = s[skip : skip+n : skip+n]
	if n*size >= large {
		preferHugePages(Bytes(s))
	}
	return s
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
