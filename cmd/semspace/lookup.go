package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/internal/textio"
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

func (f *rowFinder) err() error {
	if f.missing > mostExplained {
		return errors.Join(errors.Join(f.errs...), fmt.Errorf("%d more words are unknown", f.missing-mostExplained))
	}
	return errors.Join(f.errs...)
}

// findRows returns the rows of the known words, and an error for the others.
func findRows(v dsm.Vectors, words []string) (rows []int, unknown error) {
	finder := rowFinder{vectors: v}
	for _, word := range words {
		if row, ok := finder.find(word); ok {
			rows = append(rows, row)
		}
	}
	return rows, finder.err()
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

// A listing prints results as they come: as lines of fields parted by tabs, or as one JSON list.
type listing struct {
	console  *console
	out      *bufio.Writer
	oneField *strings.Replacer
	items    int
	err      error
}

// An item is an element of the JSON list, which may take several lines.
type item interface{ lines(l *listing) }

func (c *console) newListing() *listing {
	return &listing{console: c, out: bufio.NewWriterSize(c.stdout, 1<<16), oneField: strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`)}
}

func (l *listing) add(i item) {
	l.console.clearProgress()
	if !l.console.json {
		i.lines(l)
		return
	}
	text := bytes.NewBuffer([]byte{"[,"[min(l.items, 1)]})
	l.items++
	l.err = cmp.Or(l.err, encodeJSON(text, i))
	l.write(bytes.TrimSpace(text.Bytes()))
}

func (l *listing) write(text []byte) {
	_, err := l.out.Write(text)
	l.err = cmp.Or(l.err, err)
}

func (l *listing) line(labels []string, numbers ...float64) {
	text := l.out.AvailableBuffer()
	for _, label := range labels {
		text = append(append(text, l.oneField.Replace(label)...), '\t')
	}
	for _, x := range numbers {
		digits := 7
		if x == float64(int64(x)) { // a count keeps them all
			digits = 15
		}
		text = append(strconv.AppendFloat(text, x, 'g', digits, 64), '\t')
	}
	text[len(text)-1] = '\n'
	l.write(text)
}

// close ends a listing, which has at least one item, and returns its first error.
func (l *listing) close() error {
	if l.items > 0 {
		l.write([]byte("]\n"))
	}
	return cmp.Or(l.err, l.out.Flush())
}
