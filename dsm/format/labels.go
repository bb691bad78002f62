package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/atomicfile"
	"github.com/semspace/semspace/internal/table"
	"github.com/semspace/semspace/internal/textio"
)

// ErrLabels reports a write that was refused because it would lose or change
// labels. [WriteOptions] has the remedies: side files, and DropLabels.
var ErrLabels = errors.New("labels would be lost")

// withLabels relabels a *dsm.Space or a *dsm.Matrix.
func withLabels(v dsm.Vectors, rows, cols *dsm.Vocab) (dsm.Vectors, error) {
	if space, ok := v.(*dsm.Space); ok {
		return space.WithLabels(rows, cols)
	}
	return v.(*dsm.Matrix).WithLabels(rows, cols)
}

// vocabOf returns nil for labels that only number their positions from 0,
// which is how rows and columns without labels are written.
func vocabOf(labels []string) (*dsm.Vocab, error) {
	for i, label := range labels {
		if label != strconv.Itoa(i) {
			return dsm.NewVocab(labels)
		}
	}
	return nil, nil
}

// checkLabels refuses labels that are empty, hold a forbidden byte, or would
// lose a byte order mark at the start of a file.
func checkLabels(labels *dsm.Vocab, forbidden string) error {
	for i := range labels.Len() {
		label := labels.Label(i)
		if label == "" || strings.ContainsAny(label, forbidden) || i == 0 && textio.HasByteOrderMark(label) {
			return fmt.Errorf("%w: the file cannot hold the label %s; npz holds any", ErrLabels, table.Quote([]byte(label)))
		}
	}
	return nil
}

func withSideLabels(ctx context.Context, v dsm.Vectors, o ReadOptions) (_ dsm.Vectors, err error) {
	rows, cols := v.Dims()
	rowLabels, colLabels := v.RowLabels(), v.ColLabels()
	if o.RowLabels != "" {
		if rowLabels, err = readLabels(ctx, o.RowLabels, o.Encoding, rows, "rows"); err != nil {
			return nil, fmt.Errorf("labels in %s: %w", o.RowLabels, err)
		}
	}
	if o.ColLabels != "" {
		if colLabels, err = readLabels(ctx, o.ColLabels, o.Encoding, cols, "columns"); err != nil {
			return nil, fmt.Errorf("labels in %s: %w", o.ColLabels, err)
		}
	}
	return withLabels(v, rowLabels, colLabels)
}

// readLabels reads a side file: each line that is not empty is one of n labels.
func readLabels(ctx context.Context, path, encoding string, n int, what string) (*dsm.Vocab, error) {
	var labels []string
	err := withText(ctx, path, encoding, func(s *source) error {
		return parseBody(ctx, s, func(batch *[]string, text *scanner) error {
			*batch = strings.FieldsFunc(string(text.text), func(r rune) bool { return r == '\n' })
			return nil
		}, func(batch *[]string) error {
			if labels = append(labels, *batch...); len(labels) > n {
				return fmt.Errorf("there are more labels than the %d %s", n, what)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	if len(labels) < n {
		return nil, fmt.Errorf("%d labels for %d %s", len(labels), n, what)
	}
	return vocabOf(labels)
}

// withText opens a text file for read.
func withText(ctx context.Context, path, encoding string, read func(*source) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	s, err := openSource(ctx, file, ReadOptions{Encoding: encoding})
	if err != nil {
		return err
	}
	defer s.Close()
	if err := s.decode(); err != nil {
		return err
	}
	return read(s)
}

// A sideFile is n labels that are to be written on their own.
type sideFile struct {
	path   string
	labels *dsm.Vocab
	n      int
}

func (f sideFile) write(ctx context.Context) error {
	var text bytes.Buffer
	for i := range f.n {
		text.WriteString(f.labels.Label(i))
		text.WriteByte('\n')
	}
	return createFile(ctx, f.path, func(w io.Writer) error {
		_, err := text.WriteTo(w)
		return err
	}, nil)
}

// createFile writes a file atomically, compressed as its name asks, and then
// its side files. The file is replaced last, so a failure leaves it as it was.
func createFile(ctx context.Context, path string, fill func(io.Writer) error, sides []sideFile) error {
	return atomicfile.Write(ctx, path, func(w io.Writer) error {
		packed, err := textio.Compress(w, path)
		if err != nil {
			return err
		}
		if err := errors.Join(fill(packed), packed.Close()); err != nil {
			return err
		}
		return writeSideFiles(ctx, sides)
	})
}

func writeSideFiles(ctx context.Context, sides []sideFile) error {
	for _, side := range sides {
		if err := side.write(ctx); err != nil {
			return err
		}
	}
	return nil
}
