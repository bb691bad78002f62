//go:build unix

package kernel

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// guarded copies s to memory between two inaccessible pages, flush against the
// later one or the earlier one, so that a stray access faults.
func guarded[E int | int8 | uint8 | int32 | Float](t *testing.T, s []E, atEnd bool) []E {
	t.Helper()
	page, size := os.Getpagesize(), len(s)*int(unsafe.Sizeof(E(0)))
	inner := (size/page + 1) * page
	region, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(region) })
	if err := unix.Mprotect(region[page:page+inner], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	start := page
	if atEnd {
		start += inner - size
	}
	out := unsafe.Slice((*E)(unsafe.Pointer(&region[start])), len(s))
	copy(out, s)
	return out
}
