package svd_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/svd"
)

func ExampleExact() {
	a := mat.NewDense(4, 3, []float64{
		3, 1, 0,
		1, 2, 1,
		0, 1, 4,
		2, 0, 1,
	})
	model, err := svd.Exact{Rank: 2}.Fit(context.Background(), a)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("values %.3f, shares %.2f\n", model.Values(), model.Explained())
	fmt.Printf("%.2f\n", mat.Formatted(model.Vectors(), mat.Squeeze()))
	// Output:
	// values [4.804 3.544], shares [0.61 0.33]
	// ⎡1.86   2.56⎤
	// ⎢2.08   0.46⎥
	// ⎢3.50  -2.16⎥
	// ⎣1.74   1.07⎦
}

// runningSum is the n × n lower triangle of ones, which is never stored.
type runningSum int

func (n runningSum) Dims() (rows, cols int) { return int(n), int(n) }

func (n runningSum) Multiply(_ context.Context, dst, x *mat.Dense, transpose bool) error {
	_, width := x.Dims()
	sums := make([]float64, width)
	for i := range int(n) {
		if transpose {
			i = int(n) - 1 - i
		}
		for j, v := range x.RawRowView(i) {
			sums[j] += v
		}
		dst.SetRow(i, sums)
	}
	return nil
}

func ExampleExact_FitOperator() {
	model, err := svd.Exact{Rank: 3}.FitOperator(context.Background(), runningSum(1000))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", model.Values()) // 1 / (2 sin((2i − 1)π / 4002))
	// Output: [636.94 212.31 127.39]
}
