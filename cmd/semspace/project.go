package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/dsm/format"
)

type projectCmd struct {
	Model  string      `arg:"" help:"A .npz from build, weight or reduce."`
	In     []string    `arg:"" help:"Text, for a model from build, or else one matrix; - for standard input."`
	Words  bool        `help:"Give a vector to each word of the text, from its contexts, and not to each line."`
	Source sourceFlags `embed:"" group:"Reading text"`
	Read   readFlags   `embed:"" group:"Reading a matrix"`
	Out    outputFlags `embed:""`
}

func (cmd *projectCmd) Run(ctx context.Context, c *console) error {
	out, err := cmd.Out.prepare(c, append(cmd.Read.inputs(cmd.In...), cmd.Model))
	if err != nil {
		return err
	}
	model, err := c.readModel(ctx, cmd.Model)
	if err != nil {
		return err
	}
	project := cmd.projectMatrix
	if cmd.readsText(model) {
		project = cmd.projectText
	}
	v, err := project(ctx, c, model)
	if err != nil {
		return err
	}
	rows, _ := v.Dims()
	if zeros := zeroRows(v); zeros > 0 {
		c.warn("%d of the %d vectors are zero, as for a row with no word or column that the model knows", zeros, rows)
	}
	return out.writeVectors(ctx, v)
}

// readsText reports whether the input is text, as a flag or its name says, or
// else as the model's own input was.
func (cmd *projectCmd) readsText(model *semspace.Model) bool {
	if cmd.Words || cmd.Source.Format != "" {
		return true
	}
	_, ofText := model.Counting()
	return ofText && cmd.Read == readFlags{Encoding: cmd.Read.Encoding} && format.FromName(cmd.In[0]) == ""
}

func (cmd *projectCmd) projectText(ctx context.Context, c *console, model *semspace.Model) (dsm.Vectors, error) {
	sources, err := cmd.Source.sources(ctx, c, cmd.In, cmd.Read.Encoding)
	if err != nil {
		return nil, err
	}
	defer c.watchForSkipped(sources)()
	if cmd.Source.Unit != "" {
		model = model.WithUnit(cmd.Source.Unit)
	}
	if cmd.Words {
		return model.EmbedWords(ctx, sources...)
	}
	return model.Embed(ctx, sources...)
}

func (cmd *projectCmd) projectMatrix(ctx context.Context, c *console, model *semspace.Model) (dsm.Vectors, error) {
	if len(cmd.In) > 1 {
		return nil, usagef("only one matrix can be projected at a time, not %d", len(cmd.In))
	}
	rows, err := cmd.Read.read(ctx, c, cmd.In[0])
	if _, ofText := model.Counting(); err != nil && !ofText && format.FromName(cmd.In[0]) == "" {
		return nil, fmt.Errorf("%w (this model takes a matrix; one from build takes text)", err)
	} else if err != nil {
		return nil, err
	}
	return model.Project(ctx, rows)
}

func zeroRows(v dsm.Vectors) (zeros int) {
	rows, _ := v.Dims()
	for i := range rows {
		if nnz, _ := rowTotals(v, i); nnz == 0 {
			zeros++
		}
	}
	return zeros
}

// watchForSkipped returns a function that warns of the files that the sources have passed over.
func (c *console) watchForSkipped(sources []corpus.Source) (warn func()) {
	var mu sync.Mutex
	var skipped []corpus.Skip
	for i := range sources {
		sources[i].OnSkip = func(s corpus.Skip) {
			mu.Lock()
			defer mu.Unlock()
			skipped = append(skipped, s)
		}
	}
	return func() {
		slices.SortFunc(skipped, func(a, b corpus.Skip) int { return cmp.Compare(a.Path, b.Path) })
		c.warnOfSkipped(skipped)
	}
}
