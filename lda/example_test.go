package lda_test

import (
	"context"
	"fmt"
	"log"

	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/lda"
	"github.com/semspace/semspace/topics"
)

func ExampleGibbs() {
	ctx := context.Background()
	counts, err := corpus.Count(ctx, corpus.Options{Kind: corpus.DocumentTerm}, corpus.Strings(
		"flour yeast flour oven yeast flour", "flour oven yeast flour yeast", "yeast flour oven flour",
		"sail wind sail mast wind sail", "wind sail mast sail wind",
	))
	if err != nil {
		log.Fatal(err)
	}
	model, err := lda.Gibbs{Topics: 2}.Fit(ctx, counts.Matrix)
	if err != nil {
		log.Fatal(err)
	}
	list, err := topics.List(ctx, model, topics.Options{Terms: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(topics.Words(list))
	// Output: [[flour yeast oven] [sail wind mast]]
}
