package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/internal/atomicfile"
	"github.com/semspace/semspace/internal/textio"
)

// writeFlags choose the form of the output.
type writeFlags struct {
	To           format.Format `placeholder:"FORMAT" help:"${formats}. By default the extension decides."`
	OutRowLabels string        `placeholder:"FILE" help:"Write the row labels to a file of their own."`
	OutColLabels string        `placeholder:"FILE" help:"Write the column labels to a file of their own."`
	DropLabels   bool          `help:"Leave out labels that the format has no place for."`
	OutHeader    format.Choice `placeholder:"yes|no" help:"Whether triplets, a table or word vectors get a header."`
	OutSeparator separator     `placeholder:"CHAR" help:"What parts the fields of triplets or a table: tab, comma, semicolon or bar."`
}

// outputFlags are those of a command that writes to -o.
type outputFlags struct {
	Output string     `short:"o" required:"" placeholder:"FILE" help:"The file to write, or - for standard output."`
	Write  writeFlags `embed:"" group:"Writing"`
}

func (f outputFlags) prepare(c *console, inputs []string) (*output, error) {
	return f.Write.prepare(c, f.Output, inputs)
}

// An output is a destination that has passed the checks which can precede the work.
type output struct {
	console *console
	path    string
	options format.WriteOptions
}

func (f writeFlags) prepare(c *console, path string, inputs []string) (*output, error) {
	o := &output{c, path, format.WriteOptions{
		Format: cmp.Or(f.To, format.FromName(path)), RowLabels: f.OutRowLabels, ColLabels: f.OutColLabels,
		DropLabels: f.DropLabels, Header: f.OutHeader, Separator: byte(f.OutSeparator),
	}}
	for _, written := range []string{path, f.OutRowLabels, f.OutColLabels} {
		// Reading a folder passes over a .npz, so the last run's may be replaced.
		if err := c.checkNotRead(written, inputs, format.FromName(written) != format.NPZ); err != nil {
			return nil, err
		}
	}
	switch {
	case path == stream && f.To == "":
		return nil, usagef("standard output needs a format: add --to with one of %s", list(format.Formats()))
	case path == stream && c.json:
		return nil, usagef("--json cannot share standard output with the file")
	case path == stream:
		return o, nil
	}
	err := format.CheckWrite(path, o.options)
	if _, ofDisk := errors.AsType[*fs.PathError](err); err != nil && !ofDisk {
		err = usageError{err}
	}
	return o, err
}

// checkNotRead refuses to replace a file that is among the inputs under any
// name, or that lies in one of the input folders.
func (c *console) checkNotRead(path string, inputs []string, searchFolders bool) error {
	var places []fs.FileInfo // the file, and the folders above it
	resolved, _ := filepath.EvalSymlinks(path)
	if target, err := os.Stat(path); err == nil && target.Mode().IsRegular() && path != stream {
		places = append(places, target)
		for dir, _ := filepath.Abs(resolved); searchFolders && dir != filepath.Dir(dir); {
			dir = filepath.Dir(dir)
			folder, _ := os.Stat(dir)
			places = append(places, folder)
		}
	}
	for _, input := range inputs {
		read, _ := os.Stat(input) // reading will report what is missing
		if stdin, ok := c.stdin.(*os.File); ok && input == stream {
			read, _ = stdin.Stat()
		}
		for _, place := range places {
			if os.SameFile(place, read) {
				return usagef("writing %s would overwrite the input %s; choose another name", path, input)
			}
		}
	}
	return nil
}

// checkLabels fails now if the labels that the result will have could not be written later.
func (o *output) checkLabels(ctx context.Context, rows, cols bool) error {
	options := o.options
	var b dsm.Builder
	b.Add("row", "col", 1)
	probe, err := b.Matrix()
	if err != nil || options.Format == "" { // .csv and .tsv hold all labels
		return err
	}
	var rowLabels, colLabels *dsm.Vocab
	if rows && options.RowLabels == "" {
		rowLabels = probe.RowLabels()
	}
	if cols && options.ColLabels == "" && options.Format != format.UCI {
		colLabels = probe.ColLabels()
	}
	if probe, err = probe.WithLabels(rowLabels, colLabels); err != nil {
		return err
	}
	options.RowLabels, options.ColLabels = "", ""
	return withRemedy(format.Write(dsm.WithProgress(ctx, nil), io.Discard, probe, options))
}

func withRemedy(err error) error {
	if errors.Is(err, format.ErrLabels) {
		return fmt.Errorf("%w (see --out-row-labels, --out-col-labels and --drop-labels)", err)
	}
	return err
}

func (o *output) writeVectors(ctx context.Context, v dsm.Vectors) error {
	o.placeTargets(v)
	if o.path == stream {
		return withRemedy(format.Write(ctx, o.console.results(), v, o.options))
	}
	if err := format.WriteFile(ctx, o.path, v, o.options); err != nil {
		return withRemedy(err)
	}
	return o.summarize(v, nil)
}

// writeModel writes all of a model to a .npz, and its vectors to any other format.
func (o *output) writeModel(ctx context.Context, m dsm.Model) error {
	if o.options.Format != format.NPZ {
		return o.writeVectors(ctx, m.Vectors())
	}
	o.placeTargets(m.Vectors())
	if o.options.RowLabels+o.options.ColLabels != "" {
		if err := format.Write(ctx, io.Discard, m.Vectors(), o.options); err != nil { // for the side files
			return err
		}
	}
	if o.path == stream {
		return dsm.WriteModel(ctx, o.console.results(), m)
	}
	err := atomicfile.Write(ctx, o.path, func(w io.Writer) error {
		packed, err := textio.Compress(w, o.path)
		if err != nil {
			return err
		}
		return errors.Join(dsm.WriteModel(ctx, packed, m), packed.Close())
	})
	if err != nil {
		return err
	}
	return o.summarize(m.Vectors(), m)
}

// summarize tells what was written. The model may be nil.
func (o *output) summarize(v dsm.Vectors, m dsm.Model) error {
	if o.console.json {
		d, err := describe(o.path, v, m)
		if err != nil {
			return err
		}
		return o.console.printJSON(d)
	}
	if rows, cols := v.Dims(); !o.console.quiet {
		o.console.warn("wrote %s, %d × %d", o.path, rows, cols)
	}
	return nil
}
