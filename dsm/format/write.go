package format

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/internal/atomicfile"
	"github.com/semspace/semspace/internal/textio"
)

// WriteOptions choose the form of a file. The zero value suits any file whose
// name tells its format. Text is written with the bytes that the labels have.
type WriteOptions struct {
	// Format may be left out if the name tells it. A .csv or .tsv file gets a
	// table if at least a third of the cells are filled, and triplets if not.
	Format Format
	// RowLabels and ColLabels are paths for side files with a label on each
	// line. The vocabulary of a UCI file goes beside it without being named.
	RowLabels, ColLabels string
	// DropLabels allows labels that have no place in the format to be left out.
	DropLabels bool

	// Header says whether triplets, a table or word vectors start with a header.
	// By default all have one but GloVe, and tab-separated triplets that are
	// clear without.
	Header Choice
	// LabelColumn set to No leaves out the first column of a table.
	LabelColumn Choice
	// Separator parts the fields of triplets or a table: a tab, comma,
	// semicolon or bar. The default is a comma for .csv, and otherwise a tab.
	Separator byte
	// Targets start the rows of an SVMlight file. The default is 0 for each.
	Targets []string
}

// WriteFile writes a matrix, with its labels if it is [dsm.Vectors]. The file
// is compressed if its name ends in .gz, .xz or .zst, and is replaced only once
// the new one is complete.
func WriteFile(ctx context.Context, path string, a mat.Matrix, o WriteOptions) error {
	out, err := prepare(ctx, path, a, o)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return createFile(ctx, path, func(w io.Writer) error {
		if err := out.codec.write(ctx, w, out); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	}, out.sides)
}

// Write is [WriteFile] for a stream, and needs a format in the options. If the
// matrix does not suit the format, nothing is written.
func Write(ctx context.Context, w io.Writer, a mat.Matrix, o WriteOptions) error {
	out, err := prepare(ctx, "", a, o)
	if err != nil {
		return err
	}
	if err := out.codec.write(ctx, w, out); err != nil {
		return err
	}
	return writeSideFiles(ctx, out.sides)
}

// CheckWrite returns the error that [WriteFile] would meet whatever the matrix,
// so that a long job can fail before its work. It changes nothing.
func CheckWrite(path string, o WriteOptions) error {
	if _, err := o.resolve(path); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return atomicfile.Check(path)
}

// resolve fills in what the path implies, and checks the options.
func (o WriteOptions) resolve(path string) (WriteOptions, error) {
	if o.Format = cmp.Or(o.Format, FromName(path)); o.Format == "" && !namedDelimited(path) {
		return o, fmt.Errorf("no format is given, and no extension tells one; the formats are %s", formatNames())
	}
	if _, err := cmp.Or(o.Format, Table).codec(); err != nil {
		return o, err
	}
	if extension(path) == "csv" {
		o.Separator = cmp.Or(o.Separator, ',')
	}
	if o.Separator = cmp.Or(o.Separator, '\t'); strings.IndexByte("\t,;|", o.Separator) < 0 {
		return o, fmt.Errorf("the separator %q is not a tab, comma, semicolon or bar", o.Separator)
	}
	taken := map[string]bool{}
	for i, name := range []string{path, o.RowLabels, o.ColLabels} {
		if name == "" {
			continue
		}
		absolute, err := filepath.Abs(name)
		if err != nil {
			return o, err
		}
		if taken[absolute] {
			return o, fmt.Errorf("%s is named for two of the matrix, its row labels and its column labels", name)
		}
		taken[absolute] = true
		packed, err := textio.Compress(io.Discard, name)
		if err == nil {
			err = packed.Close()
		}
		if err == nil && i > 0 {
			err = atomicfile.Check(name)
		}
		if err != nil {
			return o, err
		}
	}
	return o, nil
}

// prepare settles how a is to be written, and refuses what would be lost.
func prepare(ctx context.Context, path string, a mat.Matrix, o WriteOptions) (*output, error) {
	o, err := o.resolve(path)
	if err != nil {
		return nil, err
	}
	out, err := newOutput(ctx, a, o)
	if err != nil {
		return nil, err
	}
	if out.Format == "" {
		out.Format = Table
		if out.matrix != nil && out.rows*out.cols > 3*out.matrix.NNZ() {
			out.Format = Triplets
		}
	}
	if out.codec, err = out.Format.codec(); err != nil {
		return nil, err
	}
	if err := out.placeLabels(ctx, path); err != nil {
		return nil, err
	}
	if out.codec.has(isDense) {
		err = out.checkDenseSize()
	}
	if err == nil && out.codec.has(isFloat32) {
		err = out.checkFloat32()
	}
	return out, err
}

// placeLabels finds each side's labels a place in the file or beside it.
func (out *output) placeLabels(ctx context.Context, path string) (err error) {
	rows := sideFile{out.RowLabels, out.Vectors.RowLabels(), out.rows}
	cols := sideFile{out.ColLabels, out.Vectors.ColLabels(), out.cols}
	if out.Format == UCI && cols.path == "" && path != "" {
		if cols.path, err = placeUCIVocabulary(ctx, path, cols.labels); err != nil {
			return err
		}
	}
	isTable := out.Format == Table
	if err := out.place(rows, "row", out.codec.has(holdsRowLabels) && (!isTable || out.LabelColumn != No)); err != nil {
		return err
	}
	return out.place(cols, "column", out.codec.has(holdsColLabels) && (!isTable || out.Header != No))
}

func (out *output) place(side sideFile, what string, held bool) error {
	if side.path != "" {
		out.sides = append(out.sides, side)
		return checkLabels(side.labels, "\r\n")
	}
	if side.labels.Len() > 0 && !held && !out.DropLabels {
		return fmt.Errorf("%w: this %s file has no place for %s labels; name a side file for them, drop them, or write npz", ErrLabels, out.Format, what)
	}
	return nil
}
