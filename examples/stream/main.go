// Stream keeps a model of documents that grows with each run. It reads a document
// from each line of standard input, lets the model learn from them without the
// text of earlier runs, saves it, and answers the queries.
//
//	go run ./examples/stream news.npz monday < monday.txt
//	go run ./examples/stream news.npz tuesday "interest rates" < tuesday.txt
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm/corpus"
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Stdin, os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, in io.Reader, out io.Writer, args []string) error {
	if len(args) < 2 {
		return errors.New("usage: stream MODEL.npz NAME [QUERY...] < DOCUMENTS")
	}
	path, queries := args[0], args[2:]
	model, err := learn(ctx, path, corpus.Reader(args[1], in)) // the lines go by NAME:1, NAME:2 and so on
	if err != nil {
		return err
	}
	if err := model.Save(ctx, path); err != nil {
		return err
	}
	documents, dims := model.Vectors().Dims()
	fmt.Fprintf(out, "%d documents in %d dimensions\n", documents, dims)

	for _, query := range queries {
		found, err := model.Search(ctx, query, 5)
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

// learn updates the model in a file, or builds the first one.
func learn(ctx context.Context, path string, text corpus.Source) (*semspace.Model, error) {
	model, err := semspace.Load(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return semspace.Build(ctx, semspace.Options{Counting: corpus.Options{Kind: corpus.DocumentTerm}}, text)
	} else if err != nil {
		return nil, err
	}
	// The rank follows the collection, up to 300.
	documents, rank := model.Vectors().Dims()
	return model.Update(ctx, semspace.UpdateOptions{Batch: 5000, Rank: max(rank, min(300, documents/5))}, text)
}
