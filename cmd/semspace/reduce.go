package main

import (
	"context"

	"github.com/semspace/semspace/svd"
)

type reduceCmd struct {
	In     string      `arg:"" help:"A matrix, or - for standard input."`
	Reduce reduceFlags `embed:"" group:"Reducing"`
	Weight weightFlags `embed:""`
	Read   readFlags   `embed:"" group:"Reading a matrix"`
	Out    outputFlags `embed:""`
}

func (cmd *reduceCmd) Run(ctx context.Context, c *console) error {
	steps, err := cmd.Weight.pipeline(ctx)
	if err != nil {
		return err
	}
	reducer, err := cmd.Reduce.exact(ctx)
	if err != nil {
		return err
	}
	out, err := cmd.Out.prepare(c, cmd.Read.inputs(cmd.In))
	if err != nil {
		return err
	}
	a, err := cmd.Read.read(ctx, c, cmd.In)
	if err != nil {
		return err
	}
	if err := out.checkLabels(ctx, a.RowLabels() != nil, false); err != nil {
		return err
	}
	model, err := append(steps, reducer).Fit(ctx, a)
	if err != nil {
		return err
	}
	return out.writeModel(ctx, model)
}

// reduceFlags choose a factorization.
type reduceFlags struct {
	Method string        `enum:"svd" default:"svd" placeholder:"NAME" help:"svd, the exact truncated SVD."`
	Rank   positiveInt   `placeholder:"K" help:"The number of dimensions (default 300, or fewer for a small input)."`
	Power  *float64      `placeholder:"P" help:"Make the vectors U·Σ^P (default 1, but 0.5 for the word vectors of build)."`
	Skip   uint16        `placeholder:"N" help:"Leave the first N dimensions out of the vectors."`
	Tol    positiveFloat `placeholder:"T" help:"The relative residual of each triplet, down to 1e-12 (default 1e-4)."`
	Seed   uint64        `placeholder:"S" help:"The seed of every random choice."`
}

func (f reduceFlags) exact(ctx context.Context) (svd.Exact, error) {
	exact := svd.Exact{Tol: float64(f.Tol), Power: f.Power, Seed: f.Seed}
	err := rehearse(ctx, exact) // the other options depend on the matrix
	if exact.Rank, exact.Skip = int(f.Rank), int(f.Skip); 0 < exact.Rank && exact.Rank <= exact.Skip {
		return exact, usagef("--skip %d leaves nothing of --rank %d", f.Skip, f.Rank)
	}
	return exact, err
}
