package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/internal/textio"
	"github.com/semspace/semspace/similarity"
)

// withVectors passes use the vectors in a file. Those that semspace has saved are
// mapped, not copied, and last only until use returns.
func (f readFlags) withVectors(ctx context.Context, c *console, path string, use func(dsm.Vectors) error) error {
	if f == (readFlags{From: f.From}) && f.isPlainNPZ(path) {
		v, unmap, err := dsm.MapVectors(ctx, path)
		if err == nil {
			return errors.Join(use(v), unmap())
		}
		// Reading knows the .npz files of other tools, and else names the same fault.
	}
	v, err := f.read(ctx, c, path)
	if err != nil {
		return err
	}
	return use(v)
}

// isPlainNPZ reports whether path names an uncompressed .npz file that can be opened twice.
func (f readFlags) isPlainNPZ(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && path != stream &&
		textio.TrimCompression(path) == path && cmp.Or(f.From, format.FromName(path)) == format.NPZ
}

// expandWords returns the arguments, with - replaced by the lines of standard input.
func (c *console) expandWords(ctx context.Context, args []string, encoding string) (words []string, err error) {
	for _, word := range args {
		more := []string{word}
		if word == stream {
			if more, err = c.readList(ctx, stream, encoding); err != nil {
				return nil, err
			}
		}
		words = append(words, more...)
	}
	return words, nil
}

// readTuples returns the n words on each line of standard input.
func (c *console) readTuples(ctx context.Context, n int, encoding string) (tuples [][]string, err error) {
	lines, err := c.readList(ctx, stream, encoding)
	for _, line := range lines {
		words := strings.Split(line, "\t") // labels may hold spaces
		if len(words) != n {
			words = strings.Fields(line)
		}
		if len(words) != n {
			return nil, fmt.Errorf("standard input: the line %.80q is not %d words, parted by spaces or tabs", line, n)
		}
		for i, word := range words {
			words[i] = strings.Trim(word, " ")
		}
		tuples = append(tuples, words)
	}
	return tuples, err
}

// A rowFinder finds the rows of words, and keeps the errors for those that have none.
type rowFinder struct {
	vectors dsm.Vectors
	errs    []error
	missing int
}

const mostExplained = 10 // suggestions take a pass over the labels

// find knows the default spelling, since the model's own tokenizer is slower to load.
func (f *rowFinder) find(word string) (row int, ok bool) {
	labels := f.vectors.RowLabels()
	if row, ok = labels.Index(word); ok {
		return row, true
	}
	if row, ok = labels.Index(corpus.Tokenizer{}.Normalize(word)); ok {
		return row, true
	}
	if labels == nil || f.missing < mostExplained {
		row, err := dsm.FindRow(f.vectors, word)
		if err == nil {
			return row, true
		}
		if f.missing < mostExplained {
			f.errs = append(f.errs, err)
		}
	}
	f.missing++
	return 0, false
}

// findAll returns the rows of the known words.
func (f *rowFinder) findAll(words []string) (rows []int) {
	for _, word := range words {
		if row, ok := f.find(word); ok {
			rows = append(rows, row)
		}
	}
	return rows
}

func (f *rowFinder) err() error {
	if f.missing > mostExplained {
		return errors.Join(errors.Join(f.errs...), fmt.Errorf("%d more words are unknown", f.missing-mostExplained))
	}
	return errors.Join(f.errs...)
}

// findRows returns the rows of the known words, and an error for the others.
func findRows(v dsm.Vectors, words []string) (rows []int, unknown error) {
	finder := rowFinder{vectors: v}
	rows = finder.findAll(words)
	return rows, finder.err()
}

// rowQueries returns the label and the query of each row.
func rowQueries(v dsm.Vectors, rows []int) (labels []string, queries []similarity.Query) {
	labels, queries = make([]string, len(rows)), make([]similarity.Query, len(rows))
	for i, row := range rows {
		labels[i], queries[i] = v.RowLabels().Label(row), similarity.Row(row)
	}
	return labels, queries
}

// matchingLabels returns a test for the n positions whose labels match a pattern, or nil if there is no pattern.
func matchingLabels(pattern *regexp.Regexp, labels *dsm.Vocab, n int) (func(i int) bool, error) {
	if pattern == nil {
		return nil, nil
	}
	matches := make([]bool, n)
	for i := range matches {
		matches[i] = pattern.MatchString(labels.Label(i))
	}
	if !slices.Contains(matches, true) {
		return nil, fmt.Errorf("no label matches %#q", pattern)
	}
	return func(i int) bool { return matches[i] }, nil
}

// matchingRows is matchingLabels for the rows of v.
func matchingRows(pattern *regexp.Regexp, v dsm.Vectors) (func(row int) bool, error) {
	rows, _ := v.Dims()
	return matchingLabels(pattern, v.RowLabels(), rows)
}
