package main

import (
	"cmp"
	"context"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

type buildCmd struct {
	Text   textFlags   `embed:""`
	Weight weightFlags `embed:""`
	Reduce reduceFlags `embed:"" group:"Reducing"`
	Out    outputFlags `embed:""`
}

func (cmd *buildCmd) Run(ctx context.Context, c *console) error {
	out, err := cmd.Out.prepare(c, cmd.Text.inputs())
	if err != nil {
		return err
	}
	var options semspace.Options
	if options.Weighting, err = cmd.weighting(ctx); err != nil {
		return err
	}
	if options.SVD, err = cmd.Reduce.exact(ctx); err != nil {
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
	return out.writeModel(ctx, model)
}

// weighting starts from the flags that spell out semspace.DefaultWeighting, so
// that each can be changed alone.
func (cmd *buildCmd) weighting(ctx context.Context) (dsm.Reducer, error) {
	f := cmd.Weight
	if cmd.Text.Counting.Kind == corpus.DocumentTerm {
		f.Score, f.Normalize = cmp.Or(f.Score, "log-entropy"), cmp.Or(f.Normalize, "l2")
	}
	if f.Score = cmp.Or(f.Score, "ppmi"); f.Score == "ppmi" {
		f.Smoothing = cmp.Or(f.Smoothing, 0.75)
	}
	return f.pipeline(ctx)
}
