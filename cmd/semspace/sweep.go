package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/eval"
	"github.com/semspace/semspace/randproj"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

type sweepCmd struct {
	Windows     []positiveInt   `group:"Grid" placeholder:"N" help:"Window sizes, as in 2,5,10 (default 15)."`
	Decays      []corpus.Decay  `group:"Grid" placeholder:"NAME" help:"flat, linear (default) or harmonic."`
	Subsamples  []float64       `group:"Grid" placeholder:"T" help:"Thresholds of subsampling; 0 is none."`
	Scores      []string        `group:"Grid" placeholder:"NAME" help:"Values of --score, each with an optional transform, as in ppmi,simple-ll+log. default is the weighting of build."`
	Downweights []positiveFloat `group:"Grid" placeholder:"T" help:"Values of --downweight."`
	Methods     []string        `group:"Grid" aliases:"method" enum:"svd,rsvd,ri,none" default:"svd" placeholder:"NAME" help:"svd (default), rsvd, ri or none."`
	Ranks       []positiveInt   `group:"Grid" aliases:"rank" placeholder:"K" help:"Numbers of dimensions (default 300)."`
	Powers      []float64       `group:"Grid" aliases:"power" placeholder:"P" help:"Powers of the singular values (default 0.5)."`
	Skips       []int           `group:"Grid" aliases:"skip" placeholder:"N" help:"Numbers of leading dimensions to leave out (default 0)."`

	Journal string `placeholder:"FILE" help:"Keep each score in this file, and take from it those that an earlier call has left."`
	Seed    uint64 `placeholder:"S" help:"The seed of every random choice."`

	Tasks  taskFlags        `embed:""`
	Text   textFlags        `embed:""`
	Weight buildWeightFlags `embed:""`
}

func (cmd *sweepCmd) Run(ctx context.Context, c *console) (err error) {
	s := eval.Sweep{
		Windows: plain(cmd.Windows), Decays: cmd.Decays, Subsamples: cmd.Subsamples, Reducers: cmd.reducers(),
		Ranks: plain(cmd.Ranks), Powers: cmd.Powers, Skips: cmd.Skips, Journal: cmd.Journal,
	}
	if s.Options, err = cmd.check(c); err != nil {
		return err
	}
	if s.Weightings, err = cmd.weightings(ctx); err != nil {
		return err
	}
	if s.Tasks, err = cmd.Tasks.read(ctx, c, cmd.Text.Encoding, cmd.Seed); err != nil {
		return err
	}
	var sources []corpus.Source
	if s.Counting, sources, err = cmd.Text.open(ctx, c, cmd.Seed); err != nil {
		return err
	}
	if o := &s.Counting; o.Kind == corpus.TermTerm {
		o.Window, o.Decay = cmp.Or(o.Window, semspace.DefaultWindow), cmp.Or(o.Decay, corpus.Linear)
	}
	if o := &s.Counting; cmp.Or(o.MinCount, o.MinDocs, o.MaxTerms, len(o.Targets), len(o.Features)) == 0 {
		o.MinCount = 5
	}
	if err := s.Validate(); err != nil {
		return usageError{err}
	}
	trials, err := s.Run(ctx, sources...)
	if errors.Is(err, corpus.ErrEmpty) && cmd.Text.Counting.MinCount == nil {
		err = fmt.Errorf("%w (a sweep has --min-count 5 by default)", err)
	}
	if len(trials) == 0 {
		return err
	}
	return errors.Join(err, c.printTrials(trials))
}

func plain(numbers []positiveInt) (ints []int) {
	for _, n := range numbers {
		ints = append(ints, int(n))
	}
	return ints
}

func (cmd *sweepCmd) check(c *console) (eval.Options, error) {
	f, countings := cmd.Text.Counting, max(len(cmd.Windows), len(cmd.Decays), len(cmd.Subsamples))
	factorizes := slices.Contains(cmd.Methods, "svd") || slices.Contains(cmd.Methods, "rsvd")
	switch {
	case len(cmd.Tasks.inputs()) == 0 && cmd.Tasks.WordNet == "":
		return eval.Options{}, usagef("name a test: --similarity, --choices, --wordnet, --analogies or --categories")
	case countings > 1 && slices.Contains(cmd.Text.Corpus, stream):
		return eval.Options{}, usagef("standard input can be counted only once; put the text in a file")
	case cmd.Journal == stream:
		return eval.Options{}, usagef("the journal must be a file")
	}
	err := cmp.Or(
		checkScope("its list", scoped{"--window", f.Window != 0, cmd.Windows == nil}, scoped{"--decay", f.Decay != "", cmd.Decays == nil},
			scoped{"--subsample", f.Subsample != 0, cmd.Subsamples == nil}, scoped{"--score", cmd.Weight.Steps.Score != "", cmd.Scores == nil},
			scoped{"--downweight", cmd.Weight.Downweight != 0, cmd.Downweights == nil}),
		checkScope("--kind "+string(f.Kind), scoped{"a list of windows, decays or subsamples", countings > 0, f.Kind == corpus.TermTerm}),
		checkScope("--methods "+strings.Join(cmd.Methods, ","), scoped{"--powers", cmd.Powers != nil, factorizes}, scoped{"--skips", cmd.Skips != nil, factorizes},
			scoped{"--ranks", cmd.Ranks != nil, factorizes || slices.Contains(cmd.Methods, "ri")}),
		c.checkNotRead(cmd.Journal, append(cmd.Text.inputs(), cmd.Tasks.inputs()...), true),
		checkOutside(cmd.Journal, cmd.Text.Corpus),
	)
	if err != nil {
		return eval.Options{}, err
	}
	return cmd.Tasks.options()
}

// checkOutside refuses a journal that would be counted as part of the corpus.
func checkOutside(journal string, corpus []string) error {
	absolute, _ := filepath.Abs(journal)
	for _, folder := range corpus {
		folder, _ := filepath.Abs(folder)
		if within, err := filepath.Rel(folder, absolute); journal != "" && err == nil && filepath.IsLocal(within) {
			return usagef("the journal %s would become part of the corpus; put it elsewhere", journal)
		}
	}
	return nil
}

func (cmd *sweepCmd) weightings(ctx context.Context) (all []eval.Named[dsm.Reducer], err error) {
	scores, thresholds, counting := cmd.Scores, cmd.Downweights, cmd.Text.Counting
	if scores == nil {
		scores = []string{cmp.Or(cmd.Weight.Steps.Score, "default")}
	}
	if thresholds == nil {
		thresholds = []positiveFloat{cmd.Weight.Downweight}
	}
	if cmd.Subsamples != nil {
		counting.Subsample = slices.Max(cmd.Subsamples)
	}
	for _, name := range scores {
		for _, threshold := range thresholds {
			f, name := cmd.Weight, name
			score, curve, _ := strings.Cut(name, "+")
			f.Steps.Score, f.Steps.Transform = strings.TrimPrefix(score, "default"), cmp.Or(weighting.Curve(curve), f.Steps.Transform)
			if f.Downweight = threshold; threshold != 0 {
				name += fmt.Sprintf("/%g", threshold)
			}
			steps, err := f.weighting(ctx, counting)
			if err != nil {
				return nil, err
			}
			all = append(all, eval.Named[dsm.Reducer]{Name: name, Value: steps})
		}
	}
	return all, nil
}

func (cmd *sweepCmd) reducers() (all []eval.Named[dsm.Reducer]) {
	methods := map[string]dsm.Reducer{
		"svd": svd.Exact{Seed: cmd.Seed}, "rsvd": svd.Randomized{Seed: cmd.Seed}, "ri": randproj.Projection{Seed: cmd.Seed}, "none": dsm.Pipeline{},
	}
	for _, name := range cmd.Methods {
		all = append(all, eval.Named[dsm.Reducer]{Name: name, Value: methods[name]})
	}
	return all
}

// printTrials lists the best first, as a table with tabs.
func (c *console) printTrials(trials []eval.Trial) error {
	slices.SortStableFunc(trials, func(a, b eval.Trial) int { return cmp.Compare(b.Mean, a.Mean) })
	if c.json {
		return c.printJSON(trials)
	}
	w := bufio.NewWriter(c.results())
	fmt.Fprint(w, "mean\twindow\tdecay\tsubsample\tweighting\treducer\trank\tpower\tskip")
	for _, s := range trials[0].Scores {
		fmt.Fprintf(w, "\t%s\tmissing of %d (%s)", filepath.Base(s.Task), s.Items, s.Treatment)
	}
	for _, t := range trials {
		fmt.Fprintf(w, "\n%.4f\t%d\t%s\t%g\t%s\t%s\t%d\t%g\t%d", t.Mean, t.Window, t.Decay, t.Subsample, t.Weighting, t.Reducer, t.Rank, t.Power, t.Skip)
		for _, s := range t.Scores {
			fmt.Fprintf(w, "\t%.4f\t%d", s.Value, s.Missing)
		}
	}
	fmt.Fprintln(w)
	return w.Flush()
}
