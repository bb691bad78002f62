package mem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func preferHugePages(b []byte) { advise(b, unix.MADV_HUGEPAGE) }

func discard(b []byte) { advise(b, unix.MADV_DONTNEED) }

// advise applies to the pages that lie wholly inside b; the others are shared with neighbours.
func advise(b []byte, advice int) {
	page := os.Getpagesize()
	b = b[-uintptr(unsafe.Pointer(&b[0]))%uintptr(page):]
	_ = unix.Madvise(b[:len(b)-len(b)%page], advice) // refused advice costs only speed or space
}
