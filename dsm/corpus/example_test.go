package corpus_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

func printRows(m *dsm.Matrix) {
	for i, row := range m.RowLabels().Labels() {
		fmt.Print(row, " →")
		m.DoRowNonZero(i, func(_, j int, v float64) { fmt.Printf(" %s=%g", m.ColLabels().Label(j), v) })
		fmt.Println()
	}
}

func ExampleCount() {
	counts, err := corpus.Count(context.Background(), corpus.Options{Window: 2}, corpus.Strings("Red fox, red hen.", "Hen? Fox!"))
	if err != nil {
		log.Fatal(err)
	}
	printRows(counts.Matrix)
	// Output:
	// fox → hen=2 red=2
	// hen → fox=2 red=1
	// red → fox=2 hen=1 red=2
}

func ExampleReader() {
	source := corpus.Reader("trips.csv", strings.NewReader("key;story\na;To New York\nb;From New York to York\n"))
	source.Field, source.IDField = "story", "key"
	options := corpus.Options{Kind: corpus.DocumentTerm, Phrases: []string{"New York"}, StopWords: []string{"to", "from"}}
	counts, err := corpus.Count(context.Background(), options, source)
	if err != nil {
		log.Fatal(err)
	}
	printRows(counts.Matrix)
	// Output:
	// a → new_york=1
	// b → new_york=1 york=1
}

func ExampleCounter() {
	ctx, options := context.Background(), corpus.Options{Kind: corpus.DocumentTerm}
	trained, err := corpus.Count(ctx, options, corpus.Strings("cats purr", "dogs bark"))
	if err != nil {
		log.Fatal(err)
	}
	counter, err := corpus.NewCounter(options, trained.Lexicon)
	if err != nil {
		log.Fatal(err)
	}
	query, err := counter.Count(ctx, corpus.Documents(corpus.Document{ID: "query", Text: "Do cats bark?"}))
	if err != nil {
		log.Fatal(err)
	}
	printRows(query.Matrix)
	// Output: query → bark=1 cats=1
}

func ExampleTokenizer_Tokens() {
	fmt.Println(corpus.Tokenizer{}.Tokens("Don’t pay €3.50 for ﬁsh in МОСКВА or 東京都!"))
	// Output: [don't pay 3.50 for fish in москва or 東京 京都]
}
