package svd_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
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

func ExampleRandomized() {
	model, err := svd.Randomized{Rank: 3}.FitOperator(context.Background(), runningSum(1000))
	if err != nil {
		log.Fatal(err)
	}
	values, residuals := model.Values(), model.Residuals()
	fmt.Printf("%.0f, the last within 5%%: %t\n", values, residuals[2] < 0.05*values[2])
	// Output: [637 212 127], the last within 5%: true
}

func ExamplePCA() {
	// Height in centimetres and weight in kilograms.
	people := mat.NewDense(4, 2, []float64{160, 55, 170, 70, 180, 75, 190, 100})
	model, err := svd.PCA{Share: 0.9, Scale: true}.Fit(context.Background(), people)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean %.0f, shares of the variance %.3f\n", model.Mean(), model.Explained())
	fmt.Printf("scores %.2f\n", mat.Col(nil, 0, model.Vectors()))
	// Output:
	// mean [175 75], shares of the variance [0.983]
	// scores [-1.58 -0.46 0.27 1.77]
}

// wordCounts returns a matrix with one row.
func wordCounts(id string, words ...string) (mat.Matrix, error) {
	var b dsm.Builder
	for _, word := range words {
		b.Add(id, word, 1)
	}
	return b.Matrix()
}

func ExampleModel_Update() {
	ctx := context.Background()
	first, err := wordCounts("monday", "rain", "rain", "wind")
	if err != nil {
		log.Fatal(err)
	}
	model, err := svd.Exact{Rank: 1}.Fit(ctx, first)
	if err != nil {
		log.Fatal(err)
	}
	second, err := wordCounts("tuesday", "hail", "rain", "rain")
	if err != nil {
		log.Fatal(err)
	}
	if model, err = model.Update(ctx, second); err != nil {
		log.Fatal(err)
	}
	all := model.Reconstruction()
	fmt.Printf("%s × %s, σ = %.3f\n", all.RowLabels().Labels(), all.ColLabels().Labels(), model.Values())
	// Output: [monday tuesday] × [rain wind hail], σ = [3.000]
}

func ExampleStream() {
	batches := func(yield func(mat.Matrix, error) bool) {
		for _, words := range [][]string{{"rain", "rain", "wind"}, {"hail", "rain", "rain"}, {"sun", "sun"}} {
			if !yield(wordCounts("day", words...)) { // real batches have thousands of rows
				return
			}
		}
	}
	model, err := svd.Stream{Rank: 2}.Fit(context.Background(), batches)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", model.Values())
	// Output: [3.000 2.000]
}

func ExampleAlign() {
	stored, err := dsm.NewSpace(3, 2, []float32{1, 2, 3, 1, 2, 2})
	if err != nil {
		log.Fatal(err)
	}
	refit := mat.NewDense(3, 2, []float64{-2, 1, -1, 3, -2, 2}) // the same, a quarter turn on
	aligned, err := svd.Align{To: stored}.Fit(context.Background(), refit)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", mat.Formatted(aligned.Vectors()))
	// Output:
	// ⎡1.0  2.0⎤
	// ⎢3.0  1.0⎥
	// ⎣2.0  2.0⎦
}
