// Casestudy repeats the comparison of Stefan Evert's 2012 talk on dimensionality
// reduction: what does each way of shrinking a matrix of words and structured
// contexts cost in time, and in quality? It prints a table of synonym accuracy and
// of Spearman's ρ on rated pairs, and draws a scatter plot for each method.
//
//	go run ./examples/casestudy -ratings wordsim353.tsv -plots plots dict.txt
//
// The talk took Distributional Memory, whose contexts are (link, word) pairs, and
// the TOEFL questions. Here a context is a word at a position, such as fox/-2, and
// the questions come from WordNet. bench/README.md tells how to get dict.txt.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/semspace/semspace/chart"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/eval"
	"github.com/semspace/semspace/randproj"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

type study struct {
	ratings, wordnet, plots string
	questions               int
}

func main() {
	log.SetFlags(0)
	var s study
	flag.StringVar(&s.ratings, "ratings", "", "a `file` of rated pairs, such as WordSim-353")
	flag.StringVar(&s.wordnet, "wordnet", "/usr/share/wordnet", "the `folder` of the WordNet database")
	flag.StringVar(&s.plots, "plots", "plots", "the `folder` for the scatter plots")
	flag.IntVar(&s.questions, "questions", 1000, "the `number` of synonym questions")
	flag.Parse()
	if err := s.run(context.Background(), os.Stdout, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

// A method turns the counts of words in structured contexts into vectors.
type method struct {
	name     string
	collapse bool        // add up the positions of each context word first
	reducer  dsm.Reducer // follows the weighting; nil for none
}

func methods(rows, cols int) []method {
	exact := svd.Exact{Rank: min(300, rows/2)}
	return []method{
		{"unreduced", false, nil},
		{"top third of features", false, weighting.Select{By: weighting.Nonzero, Top: cols / 3}},
		{"top 100k features", false, weighting.Select{By: weighting.Nonzero, Top: 100_000}},
		{"top 5k features", false, weighting.Select{By: weighting.Nonzero, Top: 5000}},
		{"RI 5k", false, randproj.Projection{Dims: 5000}},
		{"RI 1k", false, randproj.Projection{Dims: 1000}},
		{"RI 6k, SVD 300", false, dsm.Pipeline{randproj.Projection{Dims: 6000}, exact}},
		{"exact SVD 300", false, exact},
		{"word × word", true, nil},
		{"word × word, SVD 300", true, exact},
	}
}

func (s study) run(ctx context.Context, out io.Writer, paths []string) error {
	if len(paths) == 0 || s.ratings == "" {
		return errors.New("usage: casestudy -ratings FILE [-wordnet FOLDER] [-plots FOLDER] CORPUS")
	}
	ratings, err := readRatings(s.ratings)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.plots, 0o777); err != nil {
		return err
	}
	start := time.Now()
	counts, err := corpus.Count(ctx, corpus.Options{Window: 3, Mark: corpus.Position, MinCount: 5}, corpus.Files(paths...))
	if err != nil {
		return err
	}
	structured, err := weigh(ctx, counts.Matrix)
	if err != nil {
		return err
	}
	rows, cols := structured.Dims()
	fmt.Fprintf(out, "%d words × %d contexts, %d cells, counted and weighted in %.1f s\n\n", rows, cols, counts.Matrix.NNZ(), time.Since(start).Seconds())

	known := func(word string) bool { _, ok := counts.Matrix.RowLabels().Index(word); return ok }
	synonyms, err := eval.WordNet{Questions: s.questions, Keep: known}.Generate(os.DirFS(s.wordnet))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%-22s %10s %9s %6s %8s\n", "method", "dimensions", "synonyms", "ρ", "seconds")
	var rated eval.RatingsResult
	for _, m := range methods(rows, cols) {
		start := time.Now()
		v, err := m.apply(ctx, counts.Matrix, structured)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		seconds := time.Since(start).Seconds()
		e, err := eval.New(ctx, v, eval.Options{})
		if err != nil {
			return err
		}
		answers, err := e.Choices(ctx, synonyms)
		if err != nil {
			return err
		}
		if rated, err = e.Ratings(ctx, ratings); err != nil {
			return err
		}
		_, dims := v.Dims()
		fmt.Fprintf(out, "%-22s %10d %8.1f%% %6.3f %8.1f\n", m.name, dims, 100*answers.Accuracy.Value, rated.Spearman.Value, seconds)
		if err := s.plot(ctx, m.name, rated); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "\n%d questions, all covered; %d rated pairs, %d missing and skipped. The plots are in %s.\n", len(synonyms), rated.Items, rated.Missing, s.plots)
	return nil
}

func readRatings(path string) (eval.Ratings, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	ratings, err := eval.ReadRatings(file, eval.ReadOptions{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return ratings, nil
}

// weigh gives unit rows of log-transformed simple log-likelihood.
func weigh(ctx context.Context, counts *dsm.Matrix) (dsm.Vectors, error) {
	return reduce(ctx, dsm.Pipeline{weighting.Association{Score: weighting.SimpleLL}, weighting.Transform{Curve: weighting.Log}, weighting.Normalize{}}, counts)
}

func reduce(ctx context.Context, r dsm.Reducer, v dsm.Vectors) (dsm.Vectors, error) {
	model, err := r.Reduce(ctx, v)
	if err != nil {
		return nil, err
	}
	return model.Vectors(), nil
}

func (m method) apply(ctx context.Context, counts *dsm.Matrix, v dsm.Vectors) (dsm.Vectors, error) {
	if m.collapse {
		words, err := counts.MergeCols(ctx, func(label string) string { return label[:strings.LastIndexByte(label, '/')] })
		if err != nil {
			return nil, err
		}
		if v, err = weigh(ctx, words); err != nil {
			return nil, err
		}
	}
	if m.reducer == nil {
		return v, nil
	}
	return reduce(ctx, m.reducer, v)
}

func (s study) plot(ctx context.Context, name string, r eval.RatingsResult) error {
	plot := chart.Ratings{Style: chart.Style{Title: name}, Pearson: r.Pearson.Value, Spearman: r.Spearman.Value, Measure: "cosine"}
	for _, p := range r.Pairs {
		plot.Pairs = append(plot.Pairs, chart.Pair{Label: p.A + "–" + p.B, Human: p.Rating, Model: p.Score, Missing: p.Missing})
	}
	file := strings.NewReplacer(" × ", "-", ", ", "-", " ", "-").Replace(strings.ToLower(name))
	return chart.Save(ctx, filepath.Join(s.plots, file+".png"), plot)
}
