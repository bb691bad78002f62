package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/semspace/semspace/chart"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/eval"
)

type evalCmd struct {
	Vectors string    `arg:"" help:"A model, vectors or a matrix, or - for standard input."`
	More    []string  `arg:"" optional:"" name:"file" help:"Further files of rated pairs, as after --similarity sets/*.tsv."`
	Tasks   taskFlags `embed:""`

	DocumentRatings string `group:"Tests" placeholder:"FILE" help:"A square table of ratings for all pairs of rows, or of --documents."`
	Documents       string `group:"Tests" placeholder:"FILE" help:"A text on each line, for the model to place."`
	Seed            uint64 `group:"Tests" placeholder:"S" help:"The seed of --wordnet."`

	Against string    `placeholder:"VECTORS" help:"Test whether other vectors do better or worse on the same rated pairs."`
	Plot    string    `placeholder:"FILE" help:"Draw the scores of one set of pairs against its ratings, as .svg or .png."`
	Details bool      `help:"List the unknown words. With --json, also add intervals, p-values and the treatment."`
	Read    readFlags `embed:"" group:"Reading a matrix"`
}

func (cmd *evalCmd) Run(ctx context.Context, c *console) error {
	options, err := cmd.check(c)
	if err != nil {
		return err
	}
	tasks, err := cmd.Tasks.read(ctx, c, cmd.Read.Encoding, cmd.Seed)
	if err != nil {
		return err
	}
	if cmd.DocumentRatings != "" {
		tasks = append(tasks, eval.Named[eval.Task]{Name: cmd.DocumentRatings})
	}
	ours, err := cmd.examine(ctx, c, cmd.Vectors, cmd.Read, options)
	if err != nil {
		return err
	}
	var rival *candidate
	if cmd.Against != "" {
		if rival, err = cmd.examine(ctx, c, cmd.Against, readFlags{Encoding: cmd.Read.Encoding}, options); err != nil {
			return err
		}
	}
	// One test without a result does not cost the others theirs.
	var reports []report
	var failures []error
	for _, task := range tasks {
		r, err := cmd.take(ctx, task, ours, rival)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", task.Name, err))
		} else {
			reports = append(reports, r)
		}
	}
	if ctx.Err() != nil || reports == nil {
		return errors.Join(failures...)
	}
	return errors.Join(append(failures, c.printReports(reports, cmd.Details))...)
}

func (cmd *evalCmd) check(c *console) (eval.Options, error) {
	if len(cmd.More) > 0 && (len(cmd.Tasks.Similarity) == 0 || len(cmd.Tasks.Choices)+len(cmd.Tasks.Analogies)+len(cmd.Tasks.Categories) > 0) {
		return eval.Options{}, usagef("which kind of test is %s? Put its flag, such as --similarity, before it", cmd.More[0])
	}
	cmd.Tasks.Similarity = append(cmd.Tasks.Similarity, cmd.More...)
	rated := len(cmd.Tasks.Similarity)
	if cmd.DocumentRatings != "" {
		rated++
	}
	switch {
	case cmd.Documents != "" && cmd.DocumentRatings == "":
		return eval.Options{}, usagef("--documents needs --document-ratings")
	case rated == 0 && len(cmd.Tasks.inputs()) == 0 && cmd.Tasks.WordNet == "":
		return eval.Options{}, usagef("name a test: --similarity, --choices, --wordnet, --analogies, --categories or --document-ratings")
	case cmd.Against != "" && rated == 0:
		return eval.Options{}, usagef("--against needs rated pairs")
	case cmd.Plot != "" && rated != 1:
		return eval.Options{}, usagef("--plot needs one set of rated pairs, not %d", rated)
	case cmd.Plot != "":
		inputs := append(cmd.Tasks.inputs(), cmd.Vectors, cmd.Against, cmd.Documents, cmd.DocumentRatings)
		if err := c.checkPicture(cmd.Plot, cmd.Read.inputs(inputs...)); err != nil {
			return eval.Options{}, err
		}
	}
	return cmd.Tasks.options()
}

// A candidate is one file of vectors, ready for the tests.
type candidate struct {
	words     *eval.Evaluator
	documents func() (eval.RatingsResult, error)
}

func (cmd *evalCmd) examine(ctx context.Context, c *console, path string, read readFlags, o eval.Options) (*candidate, error) {
	words, documents, err := cmd.load(ctx, c, path, read)
	if err != nil {
		return nil, err
	}
	e, err := eval.New(ctx, words, o)
	return &candidate{e, func() (eval.RatingsResult, error) {
		ratings, err := c.readMatrix(ctx, cmd.DocumentRatings, format.ReadOptions{Format: format.Table, Encoding: read.Encoding})
		if err != nil {
			return eval.RatingsResult{}, err
		}
		e, err := eval.New(ctx, documents, o)
		if err != nil {
			return eval.RatingsResult{}, err
		}
		return e.Documents(ctx, ratings)
	}}, err
}

// load returns the vectors in a file, and those that stand for the documents.
func (cmd *evalCmd) load(ctx context.Context, c *console, path string, read readFlags) (words, documents dsm.Vectors, err error) {
	if cmd.Documents == "" {
		words, err = read.read(ctx, c, path)
		return words, words, err
	}
	model, err := c.readModel(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	sources, err := sourceFlags{}.sources(ctx, c, []string{cmd.Documents}, read.Encoding)
	if err != nil {
		return nil, nil, err
	}
	documents, err = model.WithUnit(corpus.ByLine).Embed(ctx, sources...)
	return model.Vectors(), documents, err
}

// rate takes rated pairs of words, or else the ratings of documents.
func (c *candidate) rate(ctx context.Context, task eval.Task) (eval.RatingsResult, error) {
	if pairs, ok := task.(eval.Ratings); ok {
		return c.words.Ratings(ctx, pairs)
	}
	return c.documents()
}

func (cmd *evalCmd) take(ctx context.Context, task eval.Named[eval.Task], ours, rival *candidate) (report, error) {
	switch test := task.Value.(type) {
	case eval.Choices:
		r, err := ours.words.Choices(ctx, test)
		return answersReport(task.Name, r, nil), err
	case eval.Analogies:
		r, err := ours.words.Analogies(ctx, test)
		return answersReport(task.Name, r.Answers, r.Sections), err
	case eval.Categories:
		r, err := ours.words.Categories(ctx, test)
		return categoriesReport(task.Name, r), err
	}
	r, err := ours.rate(ctx, task.Value)
	if err == nil && cmd.Plot != "" {
		err = cmd.plot(ctx, task.Name, r)
	}
	if err != nil || rival == nil {
		return ratingsReport(task.Name, r), err
	}
	theirs, err := rival.rate(ctx, task.Value)
	if err != nil {
		return report{}, fmt.Errorf("%s: %w", cmd.Against, err)
	}
	comparison, err := eval.Compare(ctx, r, theirs)
	return ratingsReport(task.Name, r).against(cmd.Against, comparison), err
}

func (cmd *evalCmd) plot(ctx context.Context, name string, r eval.RatingsResult) error {
	plot := chart.Ratings{Pearson: r.Pearson.Value, Spearman: r.Spearman.Value, Measure: string(cmp.Or(cmd.Tasks.Measure, "cosine"))}
	if plot.Title = filepath.Base(name); cmd.Tasks.Ranking != "" {
		plot.Measure = "neighbour rank"
	}
	for _, p := range r.Pairs {
		plot.Pairs = append(plot.Pairs, chart.Pair{Label: p.A + "–" + p.B, Human: p.Rating, Model: p.Score, Missing: p.Missing})
	}
	return chart.Save(ctx, cmd.Plot, plot)
}
