// Package table reads delimited text as people and spreadsheets save it.
//
// A [Reader] finds the separator (tab, semicolon, comma, bar or spaces) and the
// decimal mark, obeys a "sep=" line, and passes over title lines, blank rows,
// an empty left margin and spaces around fields. Its input is decoded text.
//
// Between commas, semicolons and bars, quotes work as in RFC 4180. Between tabs
// a quotation mark is often a word, so it quotes only a field that it also ends.
package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	// MaxRecord is the size in bytes of the longest record.
	MaxRecord = 256 << 20

	blockSize = 256 << 10
)

// Options tell a Reader what the caller knows. The zero value suits most files.
type Options struct {
	// Separator parts the fields; a space stands for any run of spaces and
	// tabs. The default is to detect it.
	Separator byte
	// Names are columns that the header holds. If a record near the top has
	// them all, it settles the separator and is the first one read.
	Names []string
	// Prose says that fields hold running text, so that a quoted field may
	// span tabs and lines even in a tab-separated file.
	Prose bool
}

// A Reader yields the records of a table, starting with its header if it has one.
type Reader struct {
	source  io.Reader
	ended   bool
	pending []byte // text that is in no block yet
	line    int    // the number of its first line
	dialect dialect
	sample  []Record
	block   Block // the one that Read is in
}

// NewReader reads the top of a table to learn its layout.
func NewReader(source io.Reader, o Options) (*Reader, error) {
	if o.Separator == '"' || o.Separator == '\n' || o.Separator == '\r' || o.Separator >= 0x80 {
		return nil, fmt.Errorf("%q cannot separate fields", o.Separator)
	}
	r := &Reader{source: source, line: 1}
	for size := blockSize; ; size *= 2 {
		if err := r.fill(size); err != nil {
			return nil, err
		}
		lines := max(bytes.Count(r.pending, []byte{'\n'}), bytes.Count(r.pending, []byte{'\r'}))
		if r.ended || lines >= 8 || size >= MaxRecord {
			break
		}
	}
	top := Block{text: bytes.TrimPrefix(r.pending, []byte("\ufeff")), line: 1, partial: !r.ended}
	r.dialect, r.sample = detect(&top, o)
	for i := range r.sample {
		r.sample[i].dialect = &r.dialect
	}
	r.pending, r.line = slices.Clone(top.text), top.line // the sample keeps the original
	return r, nil
}

// Separator returns the byte that parts the fields.
func (r *Reader) Separator() byte { return r.dialect.separator }

// Sample returns the first records, up to a few hundred, without consuming
// them. They stay valid, and are there to tell a header from data.
func (r *Reader) Sample() []Record { return r.sample }

// Read returns the next record, which is valid until the next call, or io.EOF.
func (r *Reader) Read() (Record, error) {
	for {
		record, err := r.block.Read()
		if !errors.Is(err, io.EOF) {
			return record, err
		}
		if err := r.ReadBlock(&r.block); err != nil {
			return Record{}, err
		}
	}
}

// ReadBlock moves the next run of whole records into b, reusing its memory, or
// returns io.EOF. Different blocks can be read at the same time.
func (r *Reader) ReadBlock(b *Block) error {
	if len(r.block.text) > 0 { // what Read has left
		*b, r.block = r.block, Block{}
		return nil
	}
	for size := blockSize; ; size *= 2 {
		if err := r.fill(size); err != nil {
			return err
		}
		if len(r.pending) == 0 {
			return io.EOF
		}
		if n := r.wholeRecords(); n > 0 {
			spare := b.buffer[:0]
			*b = Block{dialect: &r.dialect, buffer: r.pending, text: r.pending[:n], line: r.line, fields: b.fields}
			r.line += bytes.Count(b.text, []byte{r.dialect.newline})
			r.pending = append(spare, r.pending[n:]...)
			return nil
		}
		if size >= MaxRecord {
			return fmt.Errorf("line %d: the record passes the limit of %d MiB; is a quote left open?", r.line, MaxRecord>>20)
		}
	}
}

// wholeRecords returns the length of the pending text that ends with a record.
func (r *Reader) wholeRecords() int {
	if r.ended {
		return len(r.pending)
	}
	lines := r.pending[:bytes.LastIndexByte(r.pending, r.dialect.newline)+1]
	if !r.dialect.quotesSpanLines() || bytes.IndexByte(lines, '"') < 0 {
		return len(lines)
	}
	probe := Block{dialect: &r.dialect, text: lines, partial: true}
	for {
		if _, err := probe.Read(); errors.Is(err, io.EOF) {
			return len(lines) - len(probe.text)
		} else if err != nil {
			return len(lines) // whoever reads the block meets the error in its turn
		}
	}
}

// fill reads until size bytes are pending or the text ends.
func (r *Reader) fill(size int) error {
	r.pending = slices.Grow(r.pending, max(0, size-len(r.pending)))
	for !r.ended && len(r.pending) < size {
		n, err := r.source.Read(r.pending[len(r.pending):size])
		r.pending = r.pending[:len(r.pending)+n]
		if r.ended = errors.Is(err, io.EOF); err != nil && !r.ended {
			return err
		}
	}
	return nil
}
