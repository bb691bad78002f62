package topics_test

import (
	"context"
	"fmt"
	"log"

	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/topics"
)

func ExampleList() {
	ctx := context.Background()
	counts, err := corpus.Count(ctx, corpus.Options{Kind: corpus.DocumentTerm}, corpus.Documents(
		corpus.Document{ID: "bread", Text: "flour yeast flour oven yeast flour"},
		corpus.Document{ID: "cake", Text: "flour sugar"},
		corpus.Document{ID: "regatta", Text: "sail wind sail"},
	))
	if err != nil {
		log.Fatal(err)
	}
	model, err := svd.Exact{Rank: 2}.Fit(ctx, counts.Matrix)
	if err != nil {
		log.Fatal(err)
	}
	list, err := topics.List(ctx, model, topics.Options{Terms: 2})
	if err != nil {
		log.Fatal(err)
	}
	for k, words := range topics.Words(list) {
		fmt.Printf("%.0f%% %v, as in %s\n", 100*list[k].Share, words, list[k].Documents[0].Label)
	}
	// Output:
	// 70% [flour yeast], as in bread
	// 24% [sail wind], as in regatta
}
