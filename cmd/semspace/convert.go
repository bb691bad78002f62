package main

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/semspace/semspace/dsm/format"
)

type convertCmd struct {
	In        string       `arg:"" help:"A matrix, vectors or a model, or - for standard input."`
	Out       string       `arg:"" help:"The file to write, or - for standard output."`
	Projector bool         `help:"Make OUT a folder for TensorBoard's embedding projector."`
	Algebra   algebraFlags `embed:"" group:"Changing the matrix, in this order"`
	Read      readFlags    `embed:"" group:"Reading a matrix"`
	Write     writeFlags   `embed:"" group:"Writing"`
}

func (cmd *convertCmd) Run(ctx context.Context, c *console) (err error) {
	inputs := slices.Concat(cmd.Read.inputs(cmd.In), cmd.Algebra.inputs())
	out := &output{console: c, path: cmd.Out}
	if cmd.Projector {
		err = cmd.checkProjector(c, inputs)
	} else {
		out, err = cmd.Write.prepare(c, cmd.Out, inputs)
	}
	if err != nil {
		return err
	}
	v, err := cmd.Read.read(ctx, c, cmd.In)
	if err != nil {
		return err
	}
	if v, err = cmd.Algebra.apply(ctx, c, v, cmd.Read.Encoding); err != nil {
		return err
	}
	if !cmd.Projector {
		return out.writeVectors(ctx, v)
	}
	if err := format.WriteProjector(ctx, cmd.Out, v); err != nil {
		return err
	}
	return out.summarize(v, nil)
}

func (cmd *convertCmd) checkProjector(c *console, inputs []string) error {
	if cmd.Out == stream || cmd.Write != (writeFlags{}) {
		return usagef("--projector writes a folder, and takes no other flag about writing")
	}
	return errors.Join(
		c.checkNotRead(filepath.Join(cmd.Out, "vectors.tsv"), inputs, false),
		c.checkNotRead(filepath.Join(cmd.Out, "metadata.tsv"), inputs, false))
}
