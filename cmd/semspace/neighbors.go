package main

import (
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/similarity"
)

type neighborsCmd struct {
	Vectors   string             `arg:"" help:"A model, vectors or a matrix, or - for standard input."`
	Words     []string           `arg:"" optional:"" help:"Row labels, or numbers from 0 if there are none; - reads one from each line of standard input."`
	Number    positiveInt        `short:"n" placeholder:"N" help:"The most neighbours of each word (default 10, or no limit with --threshold)."`
	Threshold *float64           `placeholder:"X" help:"List only neighbours of at least this similarity, or at most this distance."`
	All       bool               `help:"List the neighbours of every row."`
	Measure   similarity.Measure `placeholder:"NAME" help:"${measures} (default cosine)."`
	Match     *regexp.Regexp     `placeholder:"REGEXP" help:"List only neighbours whose labels match, as in '_N$'."`
	Compose   composeFlags       `embed:"" group:"Composition"`
	Read      readFlags          `embed:"" group:"Reading a matrix"`
}

func (cmd *neighborsCmd) Run(ctx context.Context, c *console) error {
	switch err := cmd.Measure.Validate(); {
	case cmd.All == (len(cmd.Words) > 0):
		return usagef("give either some words or --all")
	case cmd.Threshold != nil && math.IsNaN(*cmd.Threshold):
		return usagef("--threshold is not a number")
	case cmd.All && cmd.Compose.Method != "":
		return usagef("--compose needs words, not --all")
	case err != nil:
		return usageError{err}
	}
	words, err := c.expandWords(ctx, cmd.Words, cmd.Read.Encoding)
	if err != nil {
		return err
	}
	if err := cmd.Compose.check(len(words)); err != nil {
		return err
	}
	return cmd.Read.withVectors(ctx, c, cmd.Vectors, func(v dsm.Vectors) error {
		rows, unknown := findRows(v, words)
		if n, _ := v.Dims(); cmd.All {
			for row := range n {
				rows = append(rows, row)
			}
		}
		if len(rows) == 0 || cmd.Compose.Method != "" && unknown != nil {
			return errors.Join(unknown, noRows(v))
		}
		names, queries := rowQueries(v, rows)
		if cmd.Compose.Method != "" {
			names, queries = []string{strings.Join(names, " ")}, []similarity.Query{cmd.Compose.of(queries)}
		}
		return errors.Join(cmd.list(ctx, c, v, names, queries), unknown)
	})
}

func noRows(v dsm.Vectors) error {
	if n, _ := v.Dims(); n == 0 {
		return errors.New("there are no vectors")
	}
	return nil
}

func (cmd *neighborsCmd) list(ctx context.Context, c *console, v dsm.Vectors, names []string, queries []similarity.Query) error {
	keep, err := matchingRows(cmd.Match, v)
	if err != nil {
		return err
	}
	index, err := similarity.New(ctx, v, cmd.Measure)
	if err != nil {
		return err
	}
	options, out := similarity.Options{K: int(cmd.Number), Threshold: cmd.Threshold, Keep: keep}, c.newListing()
	for batch := range slices.Chunk(queries, batchSize(v, options)) {
		found, err := index.Batch(ctx, batch, options)
		if err != nil {
			return err
		}
		for i, list := range found {
			out.add(answer{names[i], neighborsOf(list)})
		}
		names = names[len(batch):]
		if out.err != nil { // a full disk, say
			return out.err
		}
	}
	return out.close()
}

// batchSize returns a number of queries whose answers surely fit in memory.
func batchSize(v dsm.Vectors, o similarity.Options) int {
	const mostHeld, fewestQueries = 1 << 24, 16
	longest, _ := v.Dims()
	if o.K > 0 || o.Threshold == nil {
		longest = min(longest, max(o.K, 10))
	}
	return max(fewestQueries, mostHeld/longest)
}

type answer struct {
	Word      string     `json:"word"`
	Neighbors []neighbor `json:"neighbors"`
}

type neighbor struct {
	Word  string  `json:"word"`
	Score float64 `json:"score"`
}

func neighborsOf(found []similarity.Neighbor) []neighbor {
	neighbors := make([]neighbor, len(found))
	for i, n := range found {
		neighbors[i] = neighbor{n.Label, n.Score}
	}
	return neighbors
}

func (a answer) lines(l *listing) {
	for _, n := range a.Neighbors {
		l.line([]string{a.Word, n.Word}, n.Score)
	}
}
