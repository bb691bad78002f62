package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/weighting"
)

type buildCmd struct {
	Text   textFlags        `embed:""`
	Weight buildWeightFlags `embed:""`
	Reduce reduceFlags      `embed:"" group:"Reducing"`
	Out    outputFlags      `embed:""`
}

func (cmd *buildCmd) Run(ctx context.Context, c *console) error {
	out, err := cmd.Out.prepare(c, append(cmd.Text.inputs(), cmd.Reduce.inputs()...))
	if err != nil {
		return err
	}
	if steps := &cmd.Weight.Steps; cmd.Reduce.Method == "lda" || cmd.Reduce.divergence() { // a model of the counts themselves
		steps.Score, steps.Normalize = cmp.Or(steps.Score, "none"), cmp.Or(steps.Normalize, "none")
	}
	weights, err := cmd.Weight.weighting(ctx, cmd.Text.Counting)
	if err != nil {
		return err
	}
	var options semspace.Options
	rank := func(rows, cols int) int { return semspace.DefaultRank(cmd.Text.Counting.Kind, rows, cols) }
	if options.Weighting, options.Reducer, err = cmd.reduction().after(ctx, c, weights, rank); err != nil {
		return err
	}
	var sources []corpus.Source
	if options.Counting, sources, err = cmd.Text.open(ctx, c, cmd.Reduce.Seed); err != nil {
		return err
	}
	if err := out.checkLabels(ctx, true, false); err != nil {
		return err
	}
	model, err := semspace.Build(ctx, options, sources...)
	if err != nil {
		return err
	}
	c.warnOfSkipped(model.Skipped())
	cmd.Reduce.reportAccuracy(c, model)
	return out.writeModel(ctx, model)
}

// reduction gives word vectors the power that semspace.Build does.
func (cmd *buildCmd) reduction() reduceFlags {
	f := cmd.Reduce
	if f.Power == nil && cmd.Text.Counting.Kind != corpus.DocumentTerm && (f.Method == "svd" || f.Method == "rsvd") {
		f.Power = new(0.5)
	}
	return f
}

// buildWeightFlags are the weights of build and sweep.
type buildWeightFlags struct {
	Steps      weightFlags   `embed:""`
	Downweight positiveFloat `group:"Weighting" placeholder:"T" help:"Shrink the counts of words whose share of the corpus is above T; 1 is off. Without --score, words in windows get --downweight 1e-4 --score local-mi --transform log."`
}

// weighting starts from the flags that spell out semspace.DefaultWeighting, so
// that each can be changed alone. A score that is named gets no extras.
func (w buildWeightFlags) weighting(ctx context.Context, counting countFlags) (dsm.Pipeline, error) {
	f := w.Steps
	switch {
	case counting.Kind == corpus.DocumentTerm:
		f.Score, f.Normalize = cmp.Or(f.Score, "log-entropy"), cmp.Or(f.Normalize, "l2")
	case counting.Kind == corpus.TermTerm && f.Score == "":
		f.Score, f.Transform = string(weighting.LocalMI), cmp.Or(f.Transform, weighting.Log)
		if counting.Subsample == 0 {
			w.Downweight = cmp.Or(w.Downweight, 1e-4)
		}
	}
	if f.Score = cmp.Or(f.Score, "ppmi"); f.Score == "ppmi" {
		f.Smoothing = cmp.Or(f.Smoothing, 0.75)
	}
	steps, err := f.pipeline(ctx)
	if err != nil || w.Downweight == 0 || w.Downweight == 1 {
		return steps, err
	}
	// Columns are selected by the counts as they were.
	at := slices.IndexFunc(steps, func(r dsm.Reducer) bool { _, ok := r.(weighting.Select); return ok }) + 1
	shrink := weighting.Downweight{Threshold: float64(w.Downweight)}
	return slices.Insert(steps, at, dsm.Reducer(shrink)), rehearse(ctx, shrink)
}
