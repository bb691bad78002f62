// Neighbors builds word vectors from text and prints the neighbours of some words.
//
//	go run ./examples/neighbors                  # the comments in Go's own source
//	go run ./examples/neighbors PATH [WORD...]   # a file or a folder of your text
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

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
	var text corpus.Source
	var options semspace.Options
	words := []string{"mutex", "socket", "goroutine", "slice", "encrypt", "compiler", "timeout", "unicode"}
	if len(args) > 0 {
		text, words = corpus.Files(args[0]), args[1:]
	} else {
		comments, err := goComments(ctx)
		if err != nil {
			return err
		}
		text = corpus.Strings(comments...)
		options.Counting.Unit = corpus.ByParagraph // comments wrap their sentences
		options.Counting.Tokenizer.DropNumbers = true
	}

	start := time.Now()
	model, err := semspace.Build(ctx, options, text)
	if err != nil {
		return err
	}
	rows, dims := model.Vectors().Dims()
	fmt.Fprintf(out, "%d words in %d dimensions, built in %.1f s\n\n", rows, dims, time.Since(start).Seconds())

	if len(words) == 0 {
		// Rows come by falling frequency, and the very first are mostly function words.
		for i := range min(rows, 8) {
			words = append(words, model.Vectors().RowLabels().Label(rows/100+i*max(1, rows/200)))
		}
	}
	for _, word := range words {
		near, err := model.Neighbors(ctx, word, 8)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%-12s", word)
		for _, n := range near {
			fmt.Fprint(out, " ", n.Label)
		}
		fmt.Fprintln(out)
	}
	return nil
}
