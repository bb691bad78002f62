package main

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/internal/textio"
)

// readFlags say what a matrix file does not say about itself.
type readFlags struct {
	From      format.Format `placeholder:"FORMAT" help:"${formats}. By default the extension or the content decides."`
	Encoding  string        `placeholder:"NAME" help:"An encoding other than UTF-8, such as latin1."`
	RowLabels string        `placeholder:"FILE" help:"Labels for the rows, one on each line."`
	ColLabels string        `placeholder:"FILE" help:"Labels for the columns, one on each line."`

	Header      format.Choice `placeholder:"yes|no" help:"Whether triplets, a table or word vectors start with a header."`
	LabelColumn format.Choice `placeholder:"yes|no" help:"Whether the first column of a table holds labels."`
	Separator   separator     `placeholder:"CHAR" help:"What parts the fields of triplets or a table: one character, tab or space."`
	RowField    string        `placeholder:"FIELD" help:"The field of triplets that names the row, by its header or its number from 1."`
	ColField    string        `placeholder:"FIELD" help:"The field of triplets that names the column."`
	ValueField  string        `placeholder:"FIELD" help:"The field of triplets that holds the value."`
	Pairs       bool          `help:"Count each line of triplets as 1."`
	ZeroBased   format.Choice `placeholder:"yes|no" help:"Whether the indices of SVMlight start at 0. For triplets, it makes rows and columns indices."`
	Width       positiveInt   `placeholder:"N" help:"The number of columns of an SVMlight file."`

	Marginals  string        `placeholder:"FILE" help:"A table of terms and frequencies, to use in place of the sums of rows and columns."`
	SampleSize positiveFloat `placeholder:"N" help:"The sample size that goes with --marginals."`
	Transpose  bool          `help:"Swap rows and columns after reading."`
}

// inputs returns the given paths and the others that will be read.
func (f readFlags) inputs(paths ...string) []string {
	return append([]string{f.RowLabels, f.ColLabels, f.Marginals}, paths...)
}

// read returns the matrix or the vectors in a file, or those of a model.
func (f readFlags) read(ctx context.Context, c *console, path string) (dsm.Vectors, error) {
	if f.SampleSize != 0 && f.Marginals == "" {
		return nil, usagef("--sample-size needs --marginals")
	}
	v, err := c.readMatrix(ctx, path, format.ReadOptions{
		Format: f.From, Encoding: f.Encoding, RowLabels: f.RowLabels, ColLabels: f.ColLabels,
		Header: f.Header, LabelColumn: f.LabelColumn, Separator: byte(f.Separator),
		Row: f.RowField, Col: f.ColField, Value: f.ValueField, Pairs: f.Pairs, ZeroBased: f.ZeroBased, Cols: int(f.Width),
		OnTargets: c.targets.add,
	})
	if err != nil || f.Marginals == "" && !f.Transpose {
		return v, err
	}
	m, err := dsm.AsMatrix(ctx, v)
	if err != nil {
		return nil, err
	}
	if f.Marginals != "" {
		marginals, err := format.ReadMarginals(ctx, f.Marginals, m, format.MarginalsOptions{Encoding: f.Encoding, Total: float64(f.SampleSize)})
		if err != nil {
			return nil, err
		}
		if m, err = m.WithMarginals(marginals); err != nil {
			return nil, err
		}
	}
	if f.Transpose {
		c.targets.rows = nil
		return m.Transpose(ctx)
	}
	return m, nil
}

func (c *console) readMatrix(ctx context.Context, path string, o format.ReadOptions) (dsm.Vectors, error) {
	repeats := 0
	o.OnRepeat = func(err error) {
		if repeats++; repeats == 1 {
			c.warn("%s: %v; the first vector is kept", path, err)
		}
	}
	defer func() {
		if repeats > 1 {
			c.warn("%s: %d more words are repeated", path, repeats-1)
		}
	}()
	if path != stream {
		return format.ReadFile(ctx, path, o)
	}
	stdin, err := c.takeStdin(ctx)
	if err != nil {
		return nil, err
	}
	v, err := format.Read(ctx, stdin, o)
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	return v, nil
}

func (c *console) readModel(ctx context.Context, path string) (*semspace.Model, error) {
	if path != stream && textio.TrimCompression(path) == path {
		return semspace.Load(ctx, path)
	}
	r, err := c.open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	file, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	model, err := dsm.ReadModel(ctx, bytes.NewReader(file), int64(len(file)), semspace.Decoders())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return semspace.Wrap(model)
}

// open returns a file or standard input, decompressed.
func (c *console) open(ctx context.Context, path string) (io.ReadCloser, error) {
	if path != stream {
		return textio.Open(path)
	}
	stdin, err := c.takeStdin(ctx)
	if err != nil {
		return nil, err
	}
	return textio.Decompress(stdin)
}
