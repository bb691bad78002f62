package nmf_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/nmf"
)

// Documents by words: two documents use the first two words, one the others, and one all.
var counts = mat.NewDense(4, 4, []float64{
	8, 6, 0, 0,
	4, 3, 0, 0,
	0, 0, 3, 4,
	4, 3, 3, 4,
})

func ExampleFrobenius() {
	model, err := nmf.Frobenius{Rank: 2}.Fit(context.Background(), counts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", mat.Formatted(model.Components(), mat.Squeeze()))
	fmt.Printf("%.1f\n", mat.Row(nil, 3, model.Vectors()))
	// Output:
	// ⎡0.8  0.6  0.0  0.0⎤
	// ⎣0.0  0.0  0.6  0.8⎦
	// [5.0 5.0]
}

func ExampleFrobenius_missing() {
	ratings := mat.NewDense(3, 3, []float64{
		1, 2, 2,
		2, 4, 0, // not rated
		0, 5, 5,
	})
	model, err := nmf.Frobenius{Rank: 1, Missing: true, L2: 0.01}.Fit(context.Background(), ratings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f %.1f\n", model.Predict(1, 2), model.Predict(2, 0))
	// Output: 4.0 2.5
}

func ExamplePLSA() {
	ctx := context.Background()
	model, err := nmf.PLSA{Rank: 2}.Fit(ctx, counts)
	if err != nil {
		log.Fatal(err)
	}
	topics, err := model.Project(ctx, mat.NewDense(1, 4, []float64{1, 0, 2, 1}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("P(z) = %.2f, P(z|d) = %.2f\n", model.Weights(), mat.Row(nil, 0, topics))
	// Output: P(z) = [0.67 0.33], P(z|d) = [0.25 0.75]
}
