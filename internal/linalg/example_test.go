package linalg_test

import (
	"context"
	"fmt"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
)

func ExampleSVD() {
	t, err := linalg.SVD(context.Background(), linalg.Wrap(3, 2, []float64{3, 0, 4, 0, 0, 12}), 2)
	fmt.Printf("%.4g %v\n", t.Values, err)
	// Output: [12 5] <nil>
}

// One pass over A gives both A·x and AᵀA·x.
func ExampleSparse() {
	a := csr.Matrix[float64]{Rows: 2, Cols: 2, Offsets: []int{0, 2, 3}, Columns: []int32{0, 1, 1}, Values: []float64{1, 2, 3}}
	job := linalg.Products[float64]{X: linalg.Wrap(2, 1, []float64{1, 1}), Mid: linalg.NewDense[float64](2, 1), Y: linalg.NewDense[float64](2, 1)}
	err := linalg.NewSparse(a).Apply(context.Background(), job)
	fmt.Println(job.Mid.Data, job.Y.Data, err)
	// Output: [3 3] [3 15] <nil>
}
