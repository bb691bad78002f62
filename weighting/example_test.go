package weighting_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/weighting"
)

// countWords returns a row for each text and a column for each word.
func countWords(texts ...string) *dsm.Matrix {
	var b dsm.Builder
	for _, text := range texts {
		for word := range strings.FieldsSeq(text) {
			b.Add(text, word, 1)
		}
	}
	counts, err := b.Matrix()
	if err != nil {
		log.Fatal(err)
	}
	return counts
}

func ExamplePPMI() {
	counts := mat.NewDense(2, 3, []float64{8, 2, 0, 2, 2, 6})
	model, err := weighting.PPMI{}.Fit(context.Background(), counts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", mat.Formatted(model.Vectors()))
	// Output:
	// ⎡0.47  0.00  0.00⎤
	// ⎣0.00  0.00  0.69⎦
}

// A new document is weighted by the statistics of the training documents.
func ExampleTFIDF() {
	ctx := context.Background()
	model, err := dsm.Pipeline{weighting.TFIDF{}, weighting.Normalize{}}.Fit(ctx, countWords("the cat", "the dog"))
	if err != nil {
		log.Fatal(err)
	}
	query, err := model.Project(ctx, countWords("dog bites the postman"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %.2f\n", query.ColLabels().Labels(), mat.Row(nil, 0, query))
	// Output: [the cat dog] [0.58 0.00 0.81]
}

// Normalised PMI, as a score of one's own.
func ExampleAssociation() {
	npmi := func(c weighting.Cell) float64 { return math.Log(c.O/c.E) / math.Log(c.N/c.O) }
	model, err := weighting.Association{Func: npmi}.Fit(context.Background(), mat.NewDense(2, 3, []float64{8, 2, 0, 2, 2, 6}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", mat.Row(nil, 0, model.Vectors()))
	// Output: [0.51 0.00 0.00]
}

func ExampleSelect() {
	counts := countWords("red fox", "red hen", "red fox runs")
	model, err := weighting.Select{By: weighting.Nonzero, Min: 2}.Fit(context.Background(), counts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Vectors().ColLabels().Labels())
	// Output: [red fox]
}
