// Topics finds the topics of a folder in which each file is a document. It prints
// the words, the coherence and the most typical document of each, and can draw them.
//
//	go run ./examples/topics docs 8 topics.svg
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/semspace/semspace/chart"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/eval"
	"github.com/semspace/semspace/lda"
	"github.com/semspace/semspace/topics"
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, args []string) error {
	usage := errors.New("usage: topics FOLDER TOPICS [PICTURE]")
	if len(args) < 2 || len(args) > 3 {
		return usage
	}
	number, err := strconv.Atoi(args[1])
	if err != nil || number < 1 {
		return usage
	}
	// Words in most of the documents, like those in only one, tell nothing about topics.
	counts, err := corpus.Count(ctx, corpus.Options{
		Kind: corpus.DocumentTerm, Unit: corpus.ByFile, MinDocs: 2, MaxDocShare: 0.5,
		Tokenizer: corpus.Tokenizer{DropNumbers: true},
	}, corpus.Files(args[0]))
	if err != nil {
		return err
	}
	model, err := lda.Gibbs{Topics: number}.Fit(ctx, counts.Matrix)
	if err != nil {
		return err
	}
	list, err := topics.List(ctx, model, topics.Options{Lift: 0.4})
	if err != nil {
		return err
	}
	words := topics.Words(list)
	coherence, err := eval.DocumentCoherence(ctx, words, counts.Matrix)
	if err != nil {
		return err
	}
	for k, topic := range list {
		fmt.Fprintf(out, "%s\n    %.1f%% of the text, NPMI %.2f, as in %s\n",
			strings.Join(words[k], " "), 100*topic.Share, coherence.Topics[k].NPMI, topic.Documents[0].Label)
	}
	if len(args) == 2 {
		return nil
	}
	return chart.Save(ctx, args[2], chart.Topics{Topics: list, Style: chart.Style{Title: "Topics of " + args[0]}})
}
