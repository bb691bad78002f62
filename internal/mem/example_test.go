package mem_test

import (
	"fmt"
	"unsafe"

	"github.com/semspace/semspace/internal/mem"
)

func ExampleMake() {
	s := mem.Make[float32](5)
	fmt.Println(s, uintptr(unsafe.Pointer(&s[0]))%mem.Line)
	// Output: [0 0 0 0 0] 0
}
