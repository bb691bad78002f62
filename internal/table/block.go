package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
)

// dialect is how one file spells its records.
type dialect struct {
	separator, newline byte
	prose              bool
	margin             int  // empty columns to the left of the table
	decimalMark        byte // 0 if no number has shown it
}

func (d *dialect) blankSeparated() bool { return d.separator == '\t' || d.separator == ' ' }

func (d *dialect) quotesSpanLines() bool { return d.prose || !d.blankSeparated() }

// isPadding reports whether c means nothing at either end of a field. Spaces
// outside ASCII, such as U+00A0, are parts of words.
func (d *dialect) isPadding(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\t' && d.separator != '\t' || c == '\r' && d.newline != '\r')
}

func (d *dialect) endsField(c byte) bool {
	return c == d.separator || c == d.newline || c == '\t' && d.separator == ' '
}

// A Block is a run of whole records. The zero value is empty.
type Block struct {
	dialect *dialect
	buffer  []byte
	text    []byte // the unread part
	line    int
	partial bool // the text stops short of the end of the file, perhaps within a record
	fields  [][]byte
}

// Read returns the next record that is not blank, which is valid until the next
// call, or io.EOF.
func (b *Block) Read() (Record, error) {
	for len(b.text) > 0 {
		record := Record{Line: b.line, dialect: b.dialect}
		filled, err := b.split()
		if err != nil {
			return Record{}, err
		}
		if !filled {
			continue
		}
		margin := min(b.dialect.margin, len(b.fields))
		for _, field := range b.fields[:margin] {
			if len(field) > 0 {
				return Record{}, record.Errorf("%s stands in a column that is empty above", Quote(field))
			}
		}
		record.Fields = b.fields[margin:]
		return record, nil
	}
	return Record{}, io.EOF
}

// split consumes one record and reports whether any of its fields holds text.
func (b *Block) split() (filled bool, err error) {
	d, text, fields := b.dialect, b.text, b.fields[:0]
	i, lines := 0, 1
	for {
		for i < len(text) && d.isPadding(text[i]) {
			i++
		}
		var field []byte
		size := 0
		if i < len(text) && text[i] == '"' {
			if field, size, err = b.unquote(text[i:]); err != nil {
				return false, err
			}
			lines += bytes.Count(field, []byte{d.newline})
		}
		if size == 0 {
			size = d.fieldLength(text[i:])
			for field = text[i : i+size]; len(field) > 0 && d.isPadding(field[len(field)-1]); {
				field = field[:len(field)-1]
			}
		}
		if size > 0 || d.separator != ' ' {
			fields, filled = append(fields, field), filled || len(field) > 0
		}
		if i += size; i == len(text) {
			if b.partial {
				return false, io.EOF
			}
			break
		}
		if i++; text[i-1] == d.newline {
			break
		}
	}
	b.text, b.line, b.fields = text[i:], b.line+lines, fields
	return filled, nil
}

func (d *dialect) fieldLength(text []byte) int {
	separator, newline, other := d.separator, d.newline, d.separator
	if separator == ' ' {
		other = '\t'
	}
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		a, b, c := word^ones*uint64(separator), word^ones*uint64(newline), word^ones*uint64(other)
		if zeros := ((a-ones)&^a | (b-ones)&^b | (c-ones)&^c) & tops; zeros != 0 {
			return i + bits.TrailingZeros64(zeros)>>3
		}
	}
	for i < len(text) && !d.endsField(text[i]) {
		i++
	}
	return i
}

// unquote returns the content and the length of the quoted field that starts
// text. The length is 0 if the opening mark turns out to be ordinary text.
func (b *Block) unquote(text []byte) (field []byte, size int, err error) {
	d := b.dialect
	end, doubled := 1, false
	for {
		n := bytes.IndexByte(text[end:], '"')
		switch {
		case n >= 0:
		case b.partial && d.quotesSpanLines():
			return nil, 0, io.EOF
		case d.blankSeparated():
			return nil, 0, nil
		default:
			return nil, 0, fmt.Errorf("line %d: a quote is never closed", b.line)
		}
		if end += n + 1; end == len(text) || text[end] != '"' {
			break
		}
		end, doubled = end+1, true
	}
	field = text[1 : end-1]
	for end < len(text) && !d.endsField(text[end]) && d.isPadding(text[end]) {
		end++
	}
	spansLines := bytes.IndexByte(field, d.newline) >= 0
	if end < len(text) && !d.endsField(text[end]) {
		if spansLines && !d.blankSeparated() {
			return nil, 0, fmt.Errorf("line %d: a quote is not closed at the end of its field", b.line)
		}
		return nil, 0, nil
	}
	if !d.quotesSpanLines() && (spansLines || bytes.IndexByte(field, '\t') >= 0) {
		return nil, 0, nil
	}
	if doubled {
		field = bytes.ReplaceAll(field, []byte(`""`), []byte(`"`))
	}
	return field, end, nil
}

// Len returns the number of bytes that have not been read.
func (b *Block) Len() int { return len(b.text) }
