package kernel_test

import (
	"fmt"

	"github.com/semspace/semspace/internal/kernel"
)

func ExampleFor() {
	kernels, x, y := kernel.For[float32](), []float32{1, 2, 3}, []float32{1, 1, 1}
	kernels.Axpy(2, x, y)
	fmt.Println(y, kernels.Dot(x, y))
	// Output: [3 5 7] 34
}
