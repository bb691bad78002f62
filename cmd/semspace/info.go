package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/semspace/semspace/chart"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/svd"
)

type infoCmd struct {
	File     string    `arg:"" help:"A matrix, vectors or a model, or - for standard input."`
	Spectrum string    `placeholder:"FILE" help:"Also plot the singular values of a model, to a .svg or .png file."`
	Read     readFlags `embed:"" group:"Reading a matrix"`
}

func (cmd *infoCmd) Run(ctx context.Context, c *console) error {
	if cmd.Spectrum != "" {
		if err := c.checkPicture(cmd.Spectrum, cmd.Read.inputs(cmd.File)); err != nil {
			return err
		}
	}
	v, model, err := cmd.load(ctx, c)
	if err != nil {
		return err
	}
	d, err := describe(cmd.File, v, model)
	if err != nil {
		return err
	}
	if cmd.Spectrum != "" {
		if d.Values == nil {
			return fmt.Errorf("%s has no singular values; a .npz from build or reduce does", cmd.File)
		}
		if err := chart.Save(ctx, cmd.Spectrum, chart.Spectrum{Values: d.Values}); err != nil {
			return err
		}
	}
	if c.json {
		return c.printJSON(d)
	}
	_, err = fmt.Fprint(c.results(), d)
	return err
}

// load returns the vectors of the file, and its model if it has one.
func (cmd *infoCmd) load(ctx context.Context, c *console) (dsm.Vectors, dsm.Model, error) {
	asItIs := cmd.Read == readFlags{From: cmd.Read.From}
	if asItIs && cmd.File != stream && cmp.Or(cmd.Read.From, format.FromName(cmd.File)) == format.NPZ {
		model, err := c.readModel(ctx, cmd.File)
		if err == nil {
			return model.Vectors(), model, nil
		}
		if !errors.Is(err, dsm.ErrNoModel) && !errors.Is(err, dsm.ErrForeignFile) {
			return nil, nil, err
		}
	}
	v, err := cmd.Read.read(ctx, c, cmd.File)
	return v, nil, err
}

// A description is what info prints, and what --json makes a command print about the file it wrote.
type description struct {
	File      string    `json:"file"`
	Rows      int       `json:"rows"`
	Cols      int       `json:"cols"`
	NNZ       int       `json:"nnz"`
	Sum       *float64  `json:"sum"` // nil if it overflows
	Sparse    bool      `json:"sparse"`
	RowLabels []string  `json:"first_row_labels,omitempty"`
	ColLabels []string  `json:"first_col_labels,omitempty"`
	Steps     []step    `json:"steps,omitempty"`
	Values    []float64 `json:"values,omitempty"`   // singular values
	Residual  *float64  `json:"residual,omitempty"` // the largest, relative to its singular value
}

type step struct {
	Kind    string          `json:"kind"`
	Options json.RawMessage `json:"options,omitempty"`
}

// mostShown is the number of labels that are listed, and of singular values in plain text.
const mostShown = 5

// describe sums up vectors and their model, which may be nil.
func describe(path string, v dsm.Vectors, model dsm.Model) (d description, err error) {
	d = description{File: path, Sparse: dsm.IsSparse(v), RowLabels: firstLabels(v.RowLabels()), ColLabels: firstLabels(v.ColLabels())}
	d.Rows, d.Cols = v.Dims()
	total := 0.0
	for i := range d.Rows {
		nnz, sum := rowTotals(v, i)
		d.NNZ, total = d.NNZ+nnz, total+sum
	}
	if math.Abs(total) <= math.MaxFloat64 {
		d.Sum = &total
	}
	if model == nil {
		return d, nil
	}
	if factors, ok := dsm.Step[*svd.Model](model); ok {
		d.Values, d.Residual = factors.Values(), new(largestResidual(factors))
	}
	d.Steps, err = stepsOf(model)
	return d, err
}

// rowTotals returns the number of nonzero cells in a row, and their sum.
func rowTotals(v dsm.Vectors, i int) (nnz int, sum float64) {
	if s, ok := v.(*dsm.Space); ok {
		return totals(s.Row(i))
	}
	_, values := v.(*dsm.Matrix).Row(i)
	return totals(values)
}

func totals[T float32 | float64](values []T) (nnz int, sum float64) {
	for _, x := range values {
		if x != 0 {
			nnz, sum = nnz+1, sum+float64(x)
		}
	}
	return nnz, sum
}

func firstLabels(v *dsm.Vocab) (labels []string) {
	for i := range min(v.Len(), mostShown) {
		labels = append(labels, v.Label(i))
	}
	return labels
}

// stepsOf lists the steps of a model, without those that only hold others.
func stepsOf(model dsm.Model) (steps []step, err error) {
	r, err := model.(dsm.Recorder).Record()
	if err != nil {
		return nil, err
	}
	if len(r.Steps) == 0 || r.Options != nil {
		steps = append(steps, step{r.Kind, r.Options})
	}
	for _, inner := range r.Steps {
		more, err := stepsOf(inner)
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

func (d description) String() string {
	var b strings.Builder
	line := func(name, format string, args ...any) {
		fmt.Fprintf(&b, "%-8s%s\n", name, fmt.Sprintf(format, args...))
	}
	side := func(name string, n int, labels []string) {
		if labels == nil {
			line(name, "%d, without labels", n)
		} else {
			line(name, "%d, starting with %q", n, labels)
		}
	}
	side("rows", d.Rows, d.RowLabels)
	side("cols", d.Cols, d.ColLabels)
	line("nnz", "%d", d.NNZ)
	if d.Sum != nil {
		line("sum", "%s", strconv.FormatFloat(*d.Sum, 'g', 15, 64))
	}
	for _, s := range d.Steps {
		line("step", "%s %.300s", s.Kind, s.Options)
	}
	if d.Values != nil {
		line("values", "%d, starting with %.7g", len(d.Values), d.Values[:min(len(d.Values), mostShown)])
		line("error", "%s", residualText(*d.Residual))
	}
	return b.String()
}
