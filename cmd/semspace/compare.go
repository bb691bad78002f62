package main

import (
	"context"
	"errors"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/similarity"
)

type compareCmd struct {
	Vectors string             `arg:"" help:"A model, vectors or a matrix, or - for standard input."`
	Words   []string           `arg:"" help:"Two or more row labels, each compared with every later one; - reads a pair from each line of standard input."`
	Measure similarity.Measure `placeholder:"NAME" help:"${measures} (default cosine)."`
	Rank    similarity.Ranking `enum:",forward,backward,mean,geometric,harmonic" default:"" placeholder:"NAME" help:"Give the neighbour rank by that measure: forward, backward, or their mean, geometric or harmonic mean."`
	Read    readFlags          `embed:"" group:"Reading a matrix"`
}

func (cmd *compareCmd) Run(ctx context.Context, c *console) error {
	if err := cmd.Measure.Validate(); err != nil {
		return usageError{err}
	}
	groups := [][]string{cmd.Words}
	if len(cmd.Words) == 1 {
		if cmd.Words[0] != stream {
			return usagef("give two or more words, or - to read pairs from standard input")
		}
		var err error
		if groups, err = c.readTuples(ctx, 2, cmd.Read.Encoding); err != nil {
			return err
		}
	}
	return cmd.Read.withVectors(ctx, c, cmd.Vectors, func(v dsm.Vectors) error {
		var pairs [][2]int
		finder := rowFinder{vectors: v}
		for _, group := range groups {
			rows := finder.findAll(group)
			for i, a := range rows {
				for _, b := range rows[i+1:] {
					pairs = append(pairs, [2]int{a, b})
				}
			}
		}
		if len(pairs) == 0 {
			return finder.err()
		}
		scores, err := cmd.score(ctx, v, pairs)
		if err != nil {
			return err
		}
		out := c.newListing()
		for i, pair := range pairs {
			out.add(scoredPair{v.RowLabels().Label(pair[0]), v.RowLabels().Label(pair[1]), scores[i]})
		}
		return errors.Join(out.close(), finder.err())
	})
}

func (cmd *compareCmd) score(ctx context.Context, v dsm.Vectors, pairs [][2]int) ([]float64, error) {
	index, err := similarity.New(ctx, v, cmd.Measure)
	if err != nil {
		return nil, err
	}
	if cmd.Rank != "" {
		return index.Ranks(ctx, pairs, cmd.Rank)
	}
	return index.Pairs(ctx, pairs)
}

type scoredPair struct {
	A     string  `json:"a"`
	B     string  `json:"b"`
	Score float64 `json:"score"`
}

func (p scoredPair) lines(l *listing) { l.line([]string{p.A, p.B}, p.Score) }
