package main

import "context"

type weightCmd struct {
	In     string      `arg:"" help:"A matrix, or - for standard input."`
	Weight weightFlags `embed:""`
	Read   readFlags   `embed:"" group:"Reading a matrix"`
	Out    outputFlags `embed:""`
}

func (cmd *weightCmd) Run(ctx context.Context, c *console) error {
	flags := cmd.Weight
	if flags == (weightFlags{Smoothing: flags.Smoothing, Shift: flags.Shift}) { // no step is named
		flags.Score = "ppmi"
	}
	steps, err := flags.pipeline(ctx)
	if err != nil {
		return err
	}
	if len(steps) == 0 {
		return usagef("there is nothing to do; convert copies a matrix as it is")
	}
	out, err := cmd.Out.prepare(c, cmd.Read.inputs(cmd.In))
	if err != nil {
		return err
	}
	a, err := cmd.Read.read(ctx, c, cmd.In)
	if err != nil {
		return err
	}
	model, err := steps.Fit(ctx, a)
	if err != nil {
		return err
	}
	return out.writeModel(ctx, model)
}
