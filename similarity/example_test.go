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
