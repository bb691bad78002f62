package table

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/semspace/semspace/internal/decimal"
)

// The spellings of a number with each decimal mark, thousands perhaps grouped.
var (
	withPoint = regexp.MustCompile(`^[-+−]?(\d*|[1-9]\d{0,2}([,'’ \x{a0}\x{202f}]\d{3})+)(\.\d*)?([eE][-+]?\d+)?$`)
	withComma = regexp.MustCompile(`^[-+−]?(\d*|[1-9]\d{0,2}([.'’ \x{a0}\x{202f}]\d{3})+)(,\d+)?([eE][-+]?\d+)?$`)
	missing   = regexp.MustCompile(`^(?i:[-+]?(nan|inf|infinity|[\d.]+e\+?\d+)|na|n/a|null|#[a-z/0]+[!?]?)$`)
)

// Number returns field i as a finite number. A decimal comma and grouped
// thousands are understood, but "1,234" is an error unless other numbers at the
// top of the file show which it is.
func (r Record) Number(i int) (float64, error) {
	if v, ok := r.dialect.plainNumber(r.Field(i)); ok {
		return v, nil
	}
	return r.localNumber(i)
}

// AppendNumbers appends the [Record.Number] of each of the given fields.
func (r Record) AppendNumbers(numbers []float64, fields []int) ([]float64, error) {
	all, d := r.Fields, r.dialect
	for _, i := range fields {
		v, ok := 0.0, i < len(all)
		if ok {
			v, ok = d.plainNumber(all[i])
		}
		if !ok {
			var err error
			if v, err = r.localNumber(i); err != nil {
				return nil, err
			}
		}
		numbers = append(numbers, v)
	}
	return numbers, nil
}

func (d *dialect) plainNumber(field []byte) (float64, bool) {
	// The parser is faster if it may look past the field. What it finds there counts only if it stops in time.
	v, size := decimal.Float(field[:cap(field)])
	if size > len(field) {
		v, size = decimal.Float(field)
	}
	return v, size == len(field) && size > 0 && (d.decimalMark != ',' || bytes.IndexByte(field, '.') < 0)
}

func (r Record) localNumber(i int) (float64, error) {
	field, mark := r.Field(i), r.dialect.decimalMark
	point, isPoint := parseWith(field, '.')
	comma, isComma := parseWith(field, ',')
	switch {
	case isPoint && isComma && point != comma && mark == 0:
		return 0, r.Errorf("%s in column %d could be %v or %v; save the numbers with a decimal point and without grouping", Quote(field), i+1, point, comma)
	case isComma && (mark == ',' || !isPoint):
		return comma, nil
	case isPoint:
		return point, nil
	case len(field) == 0:
		return 0, r.Errorf("column %d is empty where a number is expected", i+1)
	}
	return 0, r.Errorf("%s in column %d is not a finite number", Quote(field), i+1)
}

// IsNumber reports whether field i is meant as a number, even one that
// [Record.Number] refuses, such as "NaN". Such a field is no column name.
func (r Record) IsNumber(i int) bool {
	field := r.Field(i)
	if _, size := decimal.Float(field); size == len(field) {
		return size > 0
	}
	_, isPoint := parseWith(field, '.')
	_, isComma := parseWith(field, ',')
	return isPoint || isComma || missing.Match(field)
}

func (r Record) hasNumber() bool {
	for i, field := range r.Fields {
		if r.IsNumber(i) && bytes.ContainsAny(field, "0123456789") {
			return true
		}
	}
	return false
}

func parseWith(field []byte, mark rune) (float64, bool) {
	spelling := withPoint
	if mark == ',' {
		spelling = withComma
	}
	if !bytes.ContainsAny(field, "0123456789") || !spelling.Match(field) {
		return 0, false
	}
	plain := bytes.Map(func(c rune) rune {
		switch {
		case c == mark:
			return '.'
		case c == '−':
			return '-'
		case strings.ContainsRune("0123456789+-eE", c):
			return c
		}
		return -1
	}, field)
	v, size := decimal.Float(plain)
	return v, size == len(plain)
}

// NumberColumn reports whether most of the records have a number in field i.
// Asking for less than all lets a mistyped number be reported as one.
func NumberColumn(records []Record, i int) bool {
	numbers := 0
	for _, record := range records {
		if record.IsNumber(i) {
			numbers++
		}
	}
	return 2*numbers > len(records)
}

// findDecimalMark returns the mark of the numbers that can be read only one
// way, or 0 if there are none or they disagree.
func findDecimalMark(records []Record) byte {
	const mostColumns = 16
	var points, commas bool
	for i := range min(mostColumns, UsualWidth(records)) {
		var point, comma bool
		for _, record := range records {
			if field := record.Field(i); bytes.IndexByte(field, ',') >= 0 || !point && bytes.IndexByte(field, '.') >= 0 {
				_, isPoint := parseWith(field, '.')
				_, isComma := parseWith(field, ',')
				point, comma = point || isPoint && !isComma, comma || isComma && !isPoint
			}
		}
		if (point || comma) && NumberColumn(records[min(1, len(records)-1):], i) { // a word may look like a number
			points, commas = points || point, commas || comma
		}
	}
	switch {
	case points == commas:
		return 0
	case points:
		return '.'
	}
	return ','
}
