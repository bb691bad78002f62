package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/similarity"
)

type neighborsCmd struct {
	Vectors string             `arg:"" help:"A model, vectors or a matrix, or - for standard input."`
	Words   []string           `arg:"" optional:"" help:"Row labels, or numbers from 0 if there are none; - reads one from each line of standard input."`
	Number  positiveInt        `short:"n" default:"10" placeholder:"N" help:"The number of neighbours of each word (default 10)."`
	All     bool               `help:"List the neighbours of every row."`
	Measure similarity.Measure `placeholder:"NAME" help:"${measures} (default cosine)."`
	Match   *regexp.Regexp     `placeholder:"REGEXP" help:"List only neighbours whose labels match, as in '_N$'."`
	Read    readFlags          `embed:"" group:"Reading a matrix"`
}

func (cmd *neighborsCmd) Run(ctx context.Context, c *console) error {
	if cmd.All == (len(cmd.Words) > 0) {
		return usagef("give either some words or --all")
	}
	if err := cmd.Measure.Validate(); err != nil {
		return usageError{err}
	}
	words, err := cmd.words(ctx, c)
	if err != nil {
		return err
	}
	v, err := cmd.Read.read(ctx, c, cmd.Vectors)
	if err != nil {
		return err
	}
	rows, unknown := findRows(v, words)
	if len(rows) == 0 && unknown != nil {
		return unknown
	}
	found, err := cmd.search(ctx, v, rows)
	if err != nil {
		return err
	}
	answers := make([]answer, len(found))
	for i, neighbors := range found {
		row := i
		if !cmd.All {
			row = rows[i]
		}
		answers[i] = answer{Word: v.RowLabels().Label(row), Neighbors: make([]neighbor, len(neighbors))}
		for k, n := range neighbors {
			answers[i].Neighbors[k] = neighbor{n.Label, n.Score}
		}
	}
	return errors.Join(c.printAnswers(answers), unknown)
}

// words returns the arguments, with - replaced by the lines of standard input.
func (cmd *neighborsCmd) words(ctx context.Context, c *console) (words []string, err error) {
	for _, word := range cmd.Words {
		more := []string{word}
		if word == stream {
			if more, err = c.readList(ctx, stream, cmd.Read.Encoding); err != nil {
				return nil, err
			}
		}
		words = append(words, more...)
	}
	return words, nil
}

// findRows returns the rows of the known words, and an error for the others. It
// knows the default spelling, since the model's own tokenizer is slower to load.
func findRows(v dsm.Vectors, words []string) (rows []int, unknown error) {
	const mostExplained = 10 // suggestions take a pass over the labels
	var errs []error
	missing := 0
	for _, word := range words {
		row, ok := v.RowLabels().Index(word)
		if !ok {
			row, ok = v.RowLabels().Index(corpus.Tokenizer{}.Normalize(word))
		}
		if !ok && (v.RowLabels() == nil || missing < mostExplained) {
			var err error
			row, err = dsm.FindRow(v, word)
			if ok = err == nil; missing < mostExplained {
				errs = append(errs, err)
			}
		}
		if ok {
			rows = append(rows, row)
		} else {
			missing++
		}
	}
	if missing > mostExplained {
		errs = append(errs, fmt.Errorf("%d more words are unknown", missing-mostExplained))
	}
	return rows, errors.Join(errs...)
}

func (cmd *neighborsCmd) search(ctx context.Context, v dsm.Vectors, rows []int) ([][]similarity.Neighbor, error) {
	index, err := similarity.New(ctx, v, cmd.Measure)
	if err != nil {
		return nil, err
	}
	options := similarity.Options{K: int(cmd.Number)}
	if cmd.Match != nil {
		n, _ := v.Dims()
		matches := make([]bool, n)
		for row := range matches {
			matches[row] = cmd.Match.MatchString(v.RowLabels().Label(row))
		}
		options.Keep = func(row int) bool { return matches[row] }
	}
	if cmd.All {
		return index.All(ctx, options)
	}
	queries := make([]similarity.Query, len(rows))
	for i, row := range rows {
		queries[i] = similarity.Row(row)
	}
	return index.Batch(ctx, queries, options)
}

type answer struct {
	Word      string     `json:"word"`
	Neighbors []neighbor `json:"neighbors"`
}

type neighbor struct {
	Word  string  `json:"word"`
	Score float64 `json:"score"`
}

func (c *console) printAnswers(answers []answer) error {
	if c.json {
		return c.printJSON(answers)
	}
	w, oneField := bufio.NewWriter(c.results()), strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`)
	for _, a := range answers {
		for _, n := range a.Neighbors {
			fmt.Fprintf(w, "%s\t%s\t%.7g\n", oneField.Replace(a.Word), oneField.Replace(n.Word), n.Score)
		}
	}
	return w.Flush()
}
