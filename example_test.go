package semspace_test

import (
	"context"
	"fmt"
	"log"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/svd"
)

func ExampleBuild() {
	ctx := context.Background()
	model, err := semspace.Build(ctx, semspace.Options{}, corpus.Strings(
		"The cat drinks milk.", "The dog drinks milk.", "A cat chases mice.", "A dog chases mice.",
		"My car burns petrol.", "My truck burns petrol.", "Her car needs tyres.", "Her truck needs tyres.",
	))
	if err != nil {
		log.Fatal(err)
	}
	for _, word := range []string{"Cat", "truck"} {
		near, err := model.Neighbors(ctx, word, 1)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(word, near[0].Label)
	}
	// Output:
	// Cat dog
	// truck car
}

// Latent semantic analysis finds documents that lack the query's words.
func ExampleModel_Search() {
	ctx := context.Background()
	options := semspace.Options{Counting: corpus.Options{Kind: corpus.DocumentTerm}, SVD: svd.Exact{Rank: 2}}
	model, err := semspace.Build(ctx, options, corpus.Documents(
		corpus.Document{ID: "bread", Text: "flour yeast oven"},
		corpus.Document{ID: "cake", Text: "flour sugar oven"},
		corpus.Document{ID: "sailing", Text: "wind harbour boat"},
		corpus.Document{ID: "fishing", Text: "net harbour boat"},
	))
	if err != nil {
		log.Fatal(err)
	}
	found, err := model.Search(ctx, "Yeast?", 4)
	if err != nil {
		log.Fatal(err)
	}
	related := map[string]bool{}
	for _, document := range found {
		related[document.Label] = document.Score > 0.9
	}
	fmt.Println(related)
	// Output: map[bread:true cake:true fishing:false sailing:false]
}
