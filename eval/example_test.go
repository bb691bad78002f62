package eval_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/eval"
)

var text = corpus.Strings(
	"The cat drinks milk.", "The dog drinks milk.", "A cat chases mice.", "A dog chases cars.",
	"The car burns petrol.", "The truck burns petrol.", "A car needs tyres.", "My truck needs paint.",
)

func ExampleEvaluator_Ratings() {
	ctx := context.Background()
	counts, err := corpus.Count(ctx, corpus.Options{}, text)
	if err != nil {
		log.Fatal(err)
	}
	ratings, err := eval.ReadRatings(strings.NewReader("Cat,dog,9\ncar,truck,8\ncat,car,2\ndog,truck,1\ncat,lynx,9\n"), eval.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	e, err := eval.New(ctx, counts.Matrix, eval.Options{})
	if err != nil {
		log.Fatal(err)
	}
	r, err := e.Ratings(ctx, ratings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("ρ = %.2f on %d of %d pairs; unknown: %v\n", r.Spearman.Value, r.Scored(), r.Items, r.Unknown)
	// Output: ρ = 1.00 on 4 of 5 pairs; unknown: [lynx]
}

func ExampleSweep() {
	classes := eval.Categories{
		{Word: "cat", Class: "pet"}, {Word: "dog", Class: "pet"}, {Word: "car", Class: "vehicle"}, {Word: "truck", Class: "vehicle"},
	}
	trials, err := eval.Sweep{
		Windows: []int{1, 2}, Ranks: []int{10},
		Tasks: []eval.Named[eval.Task]{{Name: "classes", Value: classes}},
	}.Run(context.Background(), text)
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range trials {
		fmt.Printf("window %d: purity %.2f\n", t.Window, t.Mean)
	}
	// Output:
	// window 1: purity 1.00
	// window 2: purity 1.00
}
