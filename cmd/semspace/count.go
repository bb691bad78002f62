package main

import (
	"context"

	"github.com/semspace/semspace/dsm/corpus"
)

type countCmd struct {
	Text textFlags   `embed:""`
	Out  outputFlags `embed:""`
	Seed uint64      `placeholder:"S" help:"The seed of --subsample."`
}

func (cmd *countCmd) Run(ctx context.Context, c *console) error {
	out, err := cmd.Out.prepare(c, cmd.Text.inputs())
	if err != nil {
		return err
	}
	options, sources, err := cmd.Text.open(ctx, c, cmd.Seed)
	if err != nil {
		return err
	}
	if err := out.checkLabels(ctx, true, true); err != nil {
		return err
	}
	counts, err := corpus.Count(ctx, options, sources...)
	if err != nil {
		return err
	}
	c.warnOfSkipped(counts.Skipped)
	return out.writeVectors(ctx, counts.Matrix)
}
