package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/decimal"
	"github.com/semspace/semspace/internal/table"
)

// wordLayout describes the lines of word2vec's text, fastText's and GloVe's.
type wordLayout struct {
	count, dim int
	wordEnd    byte
}

func readWordText(ctx context.Context, s *source) (dsm.Vectors, error) {
	layout, err := readWordHeader(s)
	if err != nil {
		return nil, err
	}
	all, room := wordVectors{dim: layout.dim, unit: "line"}, unclaimed
	if layout.count != unclaimed {
		room = layout.count * layout.dim
	}
	err = parseBody(ctx, s, layout.parse, func(b *wordVectors) error {
		for _, w := range b.wide {
			all.wide = append(all.wide, wideValue{len(all.values) + w.at, w.value})
		}
		all.words, all.places = append(all.words, b.words...), append(all.places, b.places...)
		if layout.count != unclaimed && len(all.words) > layout.count {
			return fmt.Errorf("line %d: %w", all.places[layout.count], miscount(len(all.words), layout.count, "vectors"))
		}
		all.values = extend(s, all.values, b.values, room)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(all.words) < layout.count {
		return nil, miscount(len(all.words), layout.count, "vectors")
	}
	return all.vectors(ctx, s.OnRepeat)
}

func readWordHeader(s *source) (wordLayout, error) {
	layout := wordLayout{count: unclaimed, wordEnd: ' '}
	first, err := s.nextLine()
	if err != nil {
		return layout, err
	}
	if len(first) == 0 {
		return layout, errors.New("the file is empty")
	}
	headerSize := len(s.head)
	second, err := s.nextLine()
	if err != nil {
		return layout, err
	}
	sizes, fits := parseSizes(first, 2)
	// In one dimension a vector can look like a header, and only the format tells.
	if s.Header.or(fits && (s.Format != GloVe || len(fieldsOf(second)) > 2)) {
		if s.dropHead(headerSize); !fits {
			return layout, fmt.Errorf("line %d: expected the number of vectors and their dimension, found %s", s.lines, table.Quote(first))
		}
		layout.count, layout.dim, first = sizes[0], sizes[1], second
		err = checkShape(layout.count, layout.dim, layout.count)
	} else if fields := fieldsOf(first); len(fields) > 1 && slices.ContainsFunc(fields[1:], isNumber) {
		layout.dim = len(fields) - 1 - slices.IndexFunc(fields[1:], isNumber)
	} else {
		err = fmt.Errorf("expected a header or a word and its numbers, with spaces between, but the file starts with %s", table.Quote(first))
	}
	if i := bytes.IndexAny(first, " \t"); i >= 0 {
		layout.wordEnd = first[i]
	}
	return layout, err
}

func (l wordLayout) parse(b *wordVectors, s *scanner) error {
	*b = wordVectors{words: b.words[:0], places: b.places[:0], values: b.values[:0]}
	for line := s.firstLine; s.at < len(s.text); line, s.at = line+1, s.at+1 {
		if !s.more() {
			continue
		}
		start := s.at
		for s.peek() != l.wordEnd && s.peek() != '\n' {
			s.at++
		}
		word, afterWord := bytes.TrimRight(s.text[start:s.at], " "), s.at
		// Some published vectors have words with spaces, such as ". . .".
		for s.more() && !isNumber(s.field()) {
			s.at += len(s.field())
			word = s.text[start:s.at]
		}
		before := len(b.values)
		if !b.parseNumbers(s) {
			return s.expected(aNumber)
		}
		if found := len(b.values) - before; found != l.dim {
			if s.at = afterWord; s.more() && !isNumber(s.field()) {
				return s.expected(aNumber)
			}
			return s.errorf("expected %d numbers after %s, found %d", l.dim, table.Quote(word), found)
		}
		b.words, b.places = append(b.words, string(word)), append(b.places, line)
	}
	return nil
}

// parseNumbers consumes the rest of the line, or stops at a field that is no number.
func (b *wordVectors) parseNumbers(s *scanner) bool {
	text, at, values := s.text, s.at, b.values
	for {
		v, size := decimal.Float(text[at:])
		if size == 0 || !endsField(text[at+size]) {
			if size == 0 && isBlank(text[at]) {
				at++
				continue
			}
			s.at, b.values = at, values
			return text[at] == '\n'
		}
		if magnitude := math.Abs(v); (magnitude > maxCount32 || magnitude < minNormal32) && float64(float32(v)) != v {
			b.wide = append(b.wide, wideValue{len(values), v})
		}
		values = append(values, decimal.Narrow(v, text[at:at+size]))
		if at += size; text[at] == ' ' {
			at++
		}
	}
}

func writeWordText(ctx context.Context, w io.Writer, out *output) error {
	if err := checkWords(out.Vectors.RowLabels()); err != nil {
		return err
	}
	var head []byte
	if out.Header.or(out.Format != GloVe) {
		head = fmt.Appendf(nil, "%d %d\n", out.rows, out.cols)
	} else if err := out.checkNotEmpty(); err != nil {
		return err
	}
	words := out.Vectors.RowLabels()
	return writeRows(ctx, w, head, out.denseSpans(), func(b []byte, i int) []byte {
		return out.appendText(append(append(b, words.Label(i)...), ' '), i, ' ')
	})
}
