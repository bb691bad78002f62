// Lsa runs latent semantic analysis on a folder in which each file is a document.
// It prints the documents that best answer each query or, with no query, the
// closest relatives of the first few documents.
//
//	go run ./examples/lsa docs "save a model to a file"
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm/corpus"
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, args []string) error {
	if len(args) == 0 {
		return errors.New("usage: lsa FOLDER [QUERY...]")
	}
	options := semspace.Options{Counting: corpus.Options{Kind: corpus.DocumentTerm, Unit: corpus.ByFile}}
	model, err := semspace.Build(ctx, options, corpus.Files(args[0]))
	if err != nil {
		return err
	}
	documents, dims := model.Vectors().Dims()
	fmt.Fprintf(out, "%d documents in %d dimensions; %d files skipped\n", documents, dims, len(model.Skipped()))

	queries, search := args[1:], model.Search
	if len(queries) == 0 {
		queries, search = model.Vectors().RowLabels().Labels()[:min(documents, 5)], model.Neighbors
	}
	for _, query := range queries {
		found, err := search(ctx, query, 5)
		if err != nil {
			return fmt.Errorf("%q: %w", query, err)
		}
		fmt.Fprintf(out, "\n%s\n", query)
		for _, document := range found {
			fmt.Fprintf(out, "%8.3f  %s\n", document.Score, document.Label)
		}
	}
	return nil
}
