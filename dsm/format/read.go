package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/semspace/semspace/dsm"
)

// ReadOptions say what a file does not say about itself. The zero value reads
// any file that is not ambiguous.
type ReadOptions struct {
	Format Format
	// Encoding names the encoding of text, such as "latin1". By default labels
	// keep their bytes, unless there is a byte order mark.
	Encoding string
	// RowLabels and ColLabels are the paths of side files with a label on each
	// line. The vocabulary beside a UCI file is found without being named.
	RowLabels, ColLabels string

	// Header says whether triplets, a table or word vectors start with a header.
	Header Choice
	// Separator parts the fields of triplets or a table; a space stands for any
	// run of spaces and tabs. By default it is detected.
	Separator byte
	// LabelColumn says whether the first column of a table holds labels.
	LabelColumn Choice
	// Row, Col and Value pick the columns of triplets, each by its name in the
	// header or by its number from 1. Row and Col go together.
	Row, Col, Value string
	// Pairs makes each line of triplets count 1, whatever else is on it.
	Pairs bool

	// ZeroBased says whether SVMlight indices start at 0 and not at 1. By
	// default they do if 0 occurs. If it is set for triplets, their rows and
	// columns are such indices and not labels.
	ZeroBased Choice
	// Cols is the width of an SVMlight matrix. By default the largest index sets it.
	Cols int
	// OnTargets, if set, receives what stands before the first cell of each
	// SVMlight row: its class or target, and its qid. See [WriteOptions.Targets].
	OnTargets func(targets []string)

	// OnRepeat, if set, is told of each word that a file of word vectors holds
	// again, and the first vector is kept. If it is nil a repeat is an error.
	OnRepeat func(error)
}

// ReadFile returns the matrix or the vectors in a file. From the file of a
// model it returns the model's vectors.
func ReadFile(ctx context.Context, path string, o ReadOptions) (dsm.Vectors, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	o.Format = cmp.Or(o.Format, FromName(path))
	v, err := read(ctx, file, path, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return v, nil
}

// Read is [ReadFile] for a stream. Without a format in the options it goes by
// the content, which tells all formats apart but those of SVDLIBC.
func Read(ctx context.Context, r io.Reader, o ReadOptions) (dsm.Vectors, error) {
	return read(ctx, r, "", o)
}

func read(ctx context.Context, r io.Reader, path string, o ReadOptions) (dsm.Vectors, error) {
	s, err := openSource(ctx, r, o)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	c, err := s.chooseCodec(path)
	if err != nil {
		return nil, err
	}
	v, err := c.read(ctx, s)
	if err != nil && s.Format != "" {
		return nil, fmt.Errorf("read as %s: %w", s.Format, err)
	} else if err != nil {
		return nil, err
	}
	if s.Format == UCI && o.ColLabels == "" {
		o.ColLabels = findUCIVocabulary(path)
	}
	return withSideLabels(ctx, v, o)
}

// chooseCodec settles the format, except between triplets and a table, and
// starts decoding if it is text.
func (s *source) chooseCodec(path string) (c codec, err error) {
	top, err := s.top()
	if err != nil {
		return c, err
	}
	if len(top) == 0 {
		return c, errors.New("the file is empty")
	}
	if s.Format == "" {
		s.Format = sniffBinary(top)
	}
	if c, err = cmp.Or(s.Format, Table).codec(); err != nil || c.has(isBinary) {
		return c, err
	}
	if err := s.decode(); err != nil || s.Format != "" || namedDelimited(path) || s.describesDelimited() {
		return c, err
	}
	if top, err = s.top(); err != nil {
		return c, err
	}
	s.Format = sniffText(top)
	return cmp.Or(s.Format, Table).codec()
}

func (o ReadOptions) describesTriplets() bool { return o.Row+o.Col+o.Value != "" || o.Pairs }

func (o ReadOptions) describesDelimited() bool {
	return o.describesTriplets() || o.Separator != 0 || o.LabelColumn != Auto
}
