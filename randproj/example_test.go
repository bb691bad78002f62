package randproj_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/randproj"
)

func ExampleProjection() {
	a := mat.NewDense(2, 3, []float64{3, 0, 1, 0, 4, 1}) // the rows are 5 apart
	model, err := randproj.Projection{Dims: 4000}.Fit(context.Background(), a)
	if err != nil {
		log.Fatal(err)
	}
	v := model.Vectors()
	fmt.Printf("%.0f\n", floats.Distance(mat.Row(nil, 0, v), mat.Row(nil, 1, v), 2))
	// Output: 5
}

func ExampleMinDims() {
	fmt.Println(randproj.MinDims(1_000_000, 0.5))
	// Output: 663 <nil>
}

func ExampleAdd() {
	ctx := context.Background()
	var days []*randproj.Model
	for _, text := range []string{"red fox", "red hen"} {
		counts, err := corpus.Count(ctx, corpus.Options{}, corpus.Strings(text))
		if err != nil {
			log.Fatal(err)
		}
		day, err := randproj.Projection{}.Fit(ctx, counts.Matrix)
		if err != nil {
			log.Fatal(err)
		}
		days = append(days, day)
	}
	both, err := randproj.Add(ctx, days...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(both.Vectors().RowLabels().Labels())
	// Output: [fox red hen]
}

func ExampleIndexer() {
	ctx := context.Background()
	ix, err := randproj.NewIndexer(randproj.Indexing{Window: 1, Order: corpus.Direction})
	if err != nil {
		log.Fatal(err)
	}
	if err := ix.Add(ctx, []string{"new", "york", "city"}, []string{"in", "new", "york"}); err != nil {
		log.Fatal(err)
	}
	// How often did each word come just before "york"?
	probe := ix.IndexVector("york", +1)
	for _, word := range []string{"new", "city"} {
		vector, _ := ix.Vector(word)
		var dot float32
		for d, v := range vector {
			dot += v * probe[d]
		}
		fmt.Println(word, int(dot+0.5))
	}
	// Output:
	// new 2
	// city 0
}
