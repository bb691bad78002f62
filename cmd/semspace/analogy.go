package main

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/similarity"
)

type analogyCmd struct {
	Vectors string                   `arg:"" help:"A model, vectors or a matrix, or - for standard input."`
	Words   []string                 `arg:"" help:"A, B and C, as in man king woman; - reads three from each line of standard input."`
	Number  positiveInt              `short:"n" default:"10" placeholder:"N" help:"The number of answers (default 10)."`
	Method  similarity.AnalogyMethod `enum:"3cosadd,3cosmul" default:"3cosadd" placeholder:"NAME" help:"3cosadd or 3cosmul (default 3cosadd)."`
	Match   *regexp.Regexp           `placeholder:"REGEXP" help:"List only answers whose labels match, as in '_N$'."`
	Read    readFlags                `embed:"" group:"Reading a matrix"`
}

func (cmd *analogyCmd) Run(ctx context.Context, c *console) error {
	triples, err := cmd.triples(ctx, c)
	if err != nil {
		return err
	}
	return cmd.Read.withVectors(ctx, c, cmd.Vectors, func(v dsm.Vectors) error {
		var questions []similarity.Analogy
		finder := rowFinder{vectors: v}
		for _, triple := range triples {
			if rows := finder.findAll(triple); len(rows) == len(triple) {
				label := v.RowLabels().Label
				questions = append(questions, similarity.Analogy{A: label(rows[0]), B: label(rows[1]), C: label(rows[2])})
			}
		}
		if len(questions) == 0 {
			return finder.err()
		}
		return errors.Join(cmd.solve(ctx, c, v, questions), finder.err())
	})
}

// triples returns the words of each question.
func (cmd *analogyCmd) triples(ctx context.Context, c *console) ([][]string, error) {
	if len(cmd.Words) == 3 {
		return [][]string{cmd.Words}, nil
	}
	if !slices.Equal(cmd.Words, []string{stream}) {
		return nil, usagef("give three words, as in man king woman, or - to read them from standard input")
	}
	return c.readTuples(ctx, 3, cmd.Read.Encoding)
}

func (cmd *analogyCmd) solve(ctx context.Context, c *console, v dsm.Vectors, questions []similarity.Analogy) error {
	keep, err := matchingRows(cmd.Match, v)
	if err != nil {
		return err
	}
	index, err := similarity.New(ctx, v, similarity.Cosine)
	if err != nil {
		return err
	}
	options, out := similarity.Options{K: int(cmd.Number), Keep: keep}, c.newListing()
	for batch := range slices.Chunk(questions, batchSize(v, options)) {
		found, err := index.Analogies(ctx, batch, cmd.Method, options)
		if err != nil {
			return err
		}
		for i, q := range batch {
			out.add(solution{q.A, q.B, q.C, neighborsOf(found[i])})
		}
		if out.err != nil {
			return out.err
		}
	}
	return out.close()
}

type solution struct {
	A       string     `json:"a"`
	B       string     `json:"b"`
	C       string     `json:"c"`
	Answers []neighbor `json:"answers"`
}

func (s solution) lines(l *listing) {
	for _, n := range s.Answers {
		l.line([]string{s.A, s.B, s.C, n.Word}, n.Score)
	}
}
