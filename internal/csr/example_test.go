package csr_test

import (
	"context"
	"fmt"
	"log"

	"github.com/semspace/semspace/internal/csr"
)

func ExampleMatrix_Transpose() {
	m := csr.Matrix[float64]{Rows: 2, Cols: 3, Offsets: []int{0, 2, 3}, Columns: []int32{0, 2, 2}, Values: []float64{1, 2, 3}}
	t, err := m.Transpose(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Row(2))
	// Output: [0 1] [2 3]
}
