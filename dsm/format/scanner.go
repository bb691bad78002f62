package format

import (
	"bytes"
	"fmt"
	"math"

	"github.com/semspace/semspace/internal/decimal"
	"github.com/semspace/semspace/internal/table"
)

// A scanner walks over whole lines of fields that blanks separate. The text
// ends with a line feed, so a loop within a line needs no other bound.
type scanner struct {
	text      []byte
	at        int
	firstLine int
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func endsField(c byte) bool { return c == ' ' || c == '\n' || c == '\t' }

// more moves to the next field of the line and reports whether there is one.
func (s *scanner) more() bool {
	for isBlank(s.text[s.at]) {
		s.at++
	}
	return s.text[s.at] != '\n'
}

// nextField moves to the next field on any line and reports whether there is one.
func (s *scanner) nextField() bool {
	for ; s.at < len(s.text); s.at++ {
		if !endsField(s.text[s.at]) {
			return true
		}
	}
	return false
}

func (s *scanner) peek() byte { return s.text[s.at] }

// skipLine moves to the end of the line.
func (s *scanner) skipLine() { s.at += bytes.IndexByte(s.text[s.at:], '\n') }

// field returns the rest of the current field without consuming it.
func (s *scanner) field() []byte {
	end := s.at
	for !endsField(s.text[end]) {
		end++
	}
	return s.text[s.at:end]
}

// number consumes the current field if it is a finite number.
func (s *scanner) number() (float64, bool) {
	v, size := decimal.Float(s.text[s.at:])
	if size == 0 || !endsField(s.text[s.at+size]) {
		return 0, false
	}
	s.at += size
	return v, true
}

func (s *scanner) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", s.firstLine+bytes.Count(s.text[:s.at], []byte{'\n'}), fmt.Errorf(format, args...))
}

// expected reports that the current field is not what it should be.
func (s *scanner) expected(what string) error {
	if len(s.field()) == 0 {
		return s.errorf("%s is missing", what)
	}
	return s.errorf("expected %s, found %s", what, table.Quote(s.field()))
}

const aNumber = "a finite number"

// fieldsOf splits at ASCII blanks alone: other spaces are parts of words.
func fieldsOf(line []byte) [][]byte {
	return bytes.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\r' })
}

func isNumber(field []byte) bool {
	_, size := decimal.Float(field)
	return size > 0 && size == len(field)
}

// wholeNumber parses a field of digits.
func wholeNumber(field []byte) (int, bool) {
	n, size := decimal.Uint(field)
	return n, size > 0 && size == len(field) && n < math.MaxInt
}

// parseSizes parses a line of exactly n whole numbers.
func parseSizes(line []byte, n int) ([]int, bool) {
	fields := fieldsOf(line)
	if len(fields) != n {
		return nil, false
	}
	sizes := make([]int, n)
	for i, field := range fields {
		var ok bool
		if sizes[i], ok = wholeNumber(field); !ok {
			return nil, false
		}
	}
	return sizes, true
}

// sizeLine consumes a line of n whole numbers.
func (s *source) sizeLine(n int, what string) ([]int, error) {
	line, err := s.headerLine(what)
	if err != nil {
		return nil, err
	}
	sizes, ok := parseSizes(line, n)
	if !ok {
		return nil, fmt.Errorf("line %d: expected %s, found %s", s.lines, what, table.Quote(line))
	}
	return sizes, nil
}
