package format

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/table"
	"github.com/semspace/semspace/internal/textio"
)

const (
	fastTextMagic = "\xba\x16\x4f\x2f"
	// maxWord is the size in bytes of the longest word in a binary file.
	maxWord = textio.ChunkSize
)

func readWordBinary(ctx context.Context, s *source) (dsm.Vectors, error) {
	if top, _ := s.Peek(len(fastTextMagic)); string(top) == fastTextMagic {
		return nil, errors.New("this is a fastText model; read the .vec file that comes with it")
	}
	sizes, err := s.sizeLine(2, "the number of vectors and their dimension")
	if err != nil {
		return nil, err
	}
	count, dim := sizes[0], sizes[1]
	if err := checkShape(count, dim, count); err != nil {
		return nil, err
	}
	if top, _ := s.top(); startsWithTextVector(top, dim) {
		return nil, fmt.Errorf("the vectors are text, whose format is %s", Word2Vec)
	}
	all := wordVectors{dim: dim, unit: "vector"}
	r, piece := bufio.NewReaderSize(s.Reader, maxWord), make([]float32, min(dim, maxWord/4))
	for i := range count {
		word, err := r.ReadSlice(' ')
		if errors.Is(err, bufio.ErrBufferFull) {
			return nil, fmt.Errorf("word %d passes the limit of %d KiB", i+1, maxWord>>10)
		} else if err != nil {
			return nil, endedEarly(err, miscount(i, count, "vectors"))
		}
		s.parsed += int64(len(word))
		word = bytes.TrimLeft(word[:len(word)-1], "\r\n") // some writers end each vector with a line feed
		all.words, all.places = append(all.words, string(word)), append(all.places, i+1)
		for left := dim; left > 0; left -= len(piece) {
			values := piece[:min(left, len(piece))]
			raw, err := r.Peek(4 * len(values))
			if err != nil {
				return nil, endedEarly(err, fmt.Errorf("the file ends within vector %d of %d, that of %s", i+1, count, table.Quote([]byte(all.words[i]))))
			}
			for k := range values {
				values[k] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*k:]))
			}
			_, _ = r.Discard(len(raw))
			s.parsed += int64(len(raw))
			all.values = extend(s, all.values, values, count*dim)
		}
	}
	if rest, err := r.Peek(maxWord); len(bytes.Trim(rest, " \r\n")) > 0 || err == nil {
		return nil, miscount(count+1, count, "vectors")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := all.decodeWords(s.Encoding); err != nil {
		return nil, err
	}
	return all.vectors(ctx, s.OnRepeat)
}

// startsWithTextVector guards against text, which could pass for float32 values.
func startsWithTextVector(top []byte, dim int) bool {
	line, _, _ := bytes.Cut(top, []byte{'\n'})
	fields := fieldsOf(line)
	for _, field := range fields[min(1, len(fields)):] {
		if !isNumber(field) {
			return false
		}
	}
	return dim > 1 && len(fields) == dim+1
}

// endedEarly returns the explanation if err is the end of the file, and err otherwise.
func endedEarly(err, explanation error) error {
	if errors.Is(err, io.EOF) {
		return explanation
	}
	return err
}

func (w *wordVectors) decodeWords(encoding string) error {
	if encoding == "" {
		return nil
	}
	r, err := textio.Decode(strings.NewReader(" "+strings.Join(w.words, " ")), encoding)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(r)
	words := strings.Split(string(text), " ")[1:]
	if err == nil && len(words) < len(w.words) {
		return fmt.Errorf("the words are not in the encoding %s", encoding)
	}
	copy(w.words, words)
	return err
}

func writeWordBinary(ctx context.Context, w io.Writer, out *output) error {
	words := out.Vectors.RowLabels()
	if err := checkWords(words); err != nil {
		return err
	}
	for i := range words.Len() {
		if len(words.Label(i)) > maxWord-2 {
			return fmt.Errorf("%w: word %d passes the limit of %d KiB", ErrLabels, i+1, maxWord>>10)
		}
	}
	return writeRows(ctx, w, fmt.Appendf(nil, "%d %d\n", out.rows, out.cols), out.denseSpans(), func(b []byte, i int) []byte {
		return append(out.appendFloat32s(append(append(b, words.Label(i)...), ' '), i, false), '\n')
	})
}
