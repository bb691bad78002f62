package similarity_test

import (
	"context"
	"fmt"
	"log"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/similarity"
)

// animals returns a few words and how often each was seen with four verbs.
func animals() *dsm.Matrix {
	var b dsm.Builder
	verbs := []string{"breed", "feed", "kill", "explain"}
	for i, counts := range [][]float64{{83, 7, 37, 1}, {561, 30, 60, 2}, {42, 109, 134, 5}, {1, 2, 14, 140}} {
		for j, n := range counts {
			b.Add([]string{"cat", "dog", "animal", "reason"}[i], verbs[j], n)
		}
	}
	m, err := b.Matrix()
	if err != nil {
		log.Fatal(err)
	}
	return m
}

func Example() {
	ctx := context.Background()
	index, err := similarity.New(ctx, animals(), similarity.Cosine)
	if err != nil {
		log.Fatal(err)
	}
	neighbors, err := index.Neighbors(ctx, similarity.Word("cat"), similarity.Options{K: 2})
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range neighbors {
		fmt.Printf("%s %.2f\n", n.Label, n.Score)
	}
	_, err = index.Neighbors(ctx, similarity.Word("dgo"), similarity.Options{})
	fmt.Println(err)
	// Output:
	// dog 0.95
	// animal 0.57
	// unknown word "dgo"; did you mean "dog"?
}

func ExampleIndex_Neighbors_threshold() {
	ctx := context.Background()
	index, err := similarity.New(ctx, animals(), similarity.Angle)
	if err != nil {
		log.Fatal(err)
	}
	pet := similarity.Sum(similarity.Word("cat"), similarity.Scaled(0.1, similarity.Word("dog")))
	neighbors, err := index.Neighbors(ctx, pet, similarity.Options{
		Threshold: new(70.0),
		Keep:      func(row int) bool { return index.Vectors().RowLabels().Label(row) != "cat" },
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range neighbors {
		fmt.Printf("%s %.0f°\n", n.Label, n.Score)
	}
	// Output:
	// dog 11°
	// animal 61°
}

func ExampleIndex_Shared() {
	index, err := similarity.New(context.Background(), animals(), similarity.Cosine)
	if err != nil {
		log.Fatal(err)
	}
	features, err := index.Shared(similarity.Word("cat"), similarity.Word("animal"), 2)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range features {
		fmt.Printf("%s %.2f\n", f.Label, f.Contribution)
	}
	// Output:
	// kill 0.31
	// breed 0.22
}

func ExampleCentroids() {
	ctx, words := context.Background(), animals()
	texts, err := similarity.Centroids(ctx, words, [][]string{{"the", "cat", "and", "the", "dog"}, {"no", "reason"}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	index, err := similarity.New(ctx, words, similarity.Cosine)
	if err != nil {
		log.Fatal(err)
	}
	scores, err := index.Matrix(ctx, similarity.Rows(texts))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n%.1f\n", scores.RawRowView(0), scores.RawRowView(1))
	// Output:
	// [1.0 1.0 0.4 0.0]
	// [0.1 0.0 0.1 1.0]
}
