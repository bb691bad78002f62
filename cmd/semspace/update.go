package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/svd"
)

type updateCmd struct {
	Model  string      `arg:"" help:"A .npz from build, weight or reduce. The output may replace it."`
	In     []string    `arg:"" help:"New documents, for a model from build, or else one matrix of new rows; - for standard input."`
	Known  string      `enum:"fail,skip,add" default:"fail" placeholder:"WHAT" help:"What to do with an ID that the model has: fail (default), skip it, or add to its cells, if the model is an SVD alone."`
	Prefix string      `placeholder:"TEXT" help:"Put TEXT before each new ID, as to tell today's stdin:1 from yesterday's."`
	Batch  positiveInt `placeholder:"N" help:"Learn from N documents at a time as they are read, and never hold all the text. Some thousands are best."`
	Rank   positiveInt `placeholder:"K" help:"Raise the rank of an SVD to K, as far as the new rows allow."`
	Align  bool        `help:"Rotate the result to lie closest to the old vectors, now and in later updates, so that stored ones stay comparable."`
	Source sourceFlags `embed:"" group:"Reading text"`
	Read   readFlags   `embed:"" group:"Reading a matrix"`
	Out    outputFlags `embed:""`
}

func (cmd *updateCmd) Run(ctx context.Context, c *console) error {
	if cmd.Align && cmd.Rank != 0 {
		return usagef("--align keeps the dimensions of the old vectors, so it cannot go with --rank")
	}
	out, err := cmd.Out.prepare(c, cmd.Read.inputs(cmd.In...))
	if err == nil && out.options.Format != format.NPZ { // only a model may take the model's place
		err = c.checkNotRead(cmd.Out.Output, []string{cmd.Model}, false)
	}
	for _, labels := range []string{cmd.Out.Write.OutRowLabels, cmd.Out.Write.OutColLabels} {
		err = errors.Join(err, c.checkNotRead(labels, []string{cmd.Model}, false))
	}
	if err != nil {
		return err
	}
	old, err := c.readModel(ctx, cmd.Model)
	if err != nil {
		return err
	}
	if err := out.checkLabels(ctx, old.Vectors().RowLabels() != nil, false); err != nil {
		return err
	}
	update := cmd.withMatrix
	if (&projectCmd{In: cmd.In, Source: cmd.Source, Read: cmd.Read}).readsText(old) {
		update = cmd.withText
	}
	model, err := update(ctx, c, old, semspace.UpdateOptions{Prefix: cmd.Prefix, SkipKnown: cmd.Known == "skip", Batch: int(cmd.Batch), Rank: int(cmd.Rank)})
	if err != nil {
		return withUpdateRemedy(err, old)
	}
	steps := model.Steps()
	if _, aligned := steps[len(steps)-1].(*svd.Alignment); cmd.Align && !aligned {
		if model, err = model.Align(ctx, old.Vectors()); err != nil {
			return err
		}
	}
	before, _ := old.Vectors().Dims()
	if after, _ := model.Vectors().Dims(); !c.quiet {
		c.warn("added %d rows to %d", after-before, before)
	}
	return out.writeModel(ctx, model)
}

func (cmd *updateCmd) withText(ctx context.Context, c *console, old *semspace.Model, o semspace.UpdateOptions) (*semspace.Model, error) {
	if cmd.Known == "add" {
		return nil, errAddsToWeights
	}
	if o.SkipKnown && slices.Contains(cmd.In, stream) && cmd.Source.IDField == "" && o.Prefix == "" {
		return nil, usagef("--known skip would take new text on standard input for old, as it goes by line numbers; add --id-field or --prefix")
	}
	sources, err := cmd.Source.sources(ctx, c, cmd.In, cmd.Read.Encoding)
	if err != nil {
		return nil, err
	}
	counting, _ := old.Counting()
	if cmd.Source.Unit != "" {
		old = old.WithUnit(cmd.Source.Unit)
	}
	model, err := old.Update(ctx, o, sources...)
	if err != nil {
		return nil, err
	}
	c.warnOfSkipped(model.Skipped())
	return model.WithUnit(counting.Unit), nil
}

func (cmd *updateCmd) withMatrix(ctx context.Context, c *console, old *semspace.Model, o semspace.UpdateOptions) (*semspace.Model, error) {
	if len(cmd.In) > 1 {
		return nil, usagef("only one matrix can be added at a time, not %d", len(cmd.In))
	}
	err := checkScope("a matrix", scoped{"--batch", o.Batch != 0, false})
	if err == nil {
		err = checkScope("--known add", scoped{"--prefix", o.Prefix != "", cmd.Known != "add"})
	}
	if err != nil {
		return nil, err
	}
	_, ofText := old.Counting()
	rows, err := cmd.Read.read(ctx, c, cmd.In[0])
	if err != nil && !ofText && format.FromName(cmd.In[0]) == "" {
		return nil, fmt.Errorf("%w (this model takes a matrix; one from build takes text)", err)
	} else if err != nil {
		return nil, err
	}
	if cmd.Known != "add" {
		return old.UpdateRows(ctx, o, rows)
	}
	factors, linear := old.Steps()[0].(*svd.Model)
	if !linear || ofText || len(old.Steps()) > 1 {
		return nil, errAddsToWeights
	}
	if old.Vectors().RowLabels() == nil {
		return nil, errors.New("the model's rows have no labels, so --known add cannot find them")
	}
	if factors, err = factors.Grow(ctx, rows, cmp.Or(o.Rank, factors.Rank())); err != nil {
		return nil, err
	}
	return semspace.Wrap(factors)
}

var errAddsToWeights = fmt.Errorf("--known add needs a model that is an SVD alone, since weights are not linear in counts; recount and refit: %w", errors.ErrUnsupported)

func withUpdateRemedy(err error, old *semspace.Model) error {
	factors, hasSVD := dsm.Step[*svd.Model](old)
	switch {
	case errors.Is(err, dsm.ErrKnownRow):
		return fmt.Errorf("%w (see --known and --prefix)", err)
	case errors.Is(err, errors.ErrUnsupported) && hasSVD && factors.Mean() == nil:
		return fmt.Errorf("%w (see --start and --align of build and reduce)", err)
	case errors.Is(err, errors.ErrUnsupported):
		return fmt.Errorf("%w (project places new rows without learning from them)", err)
	}
	return err
}
