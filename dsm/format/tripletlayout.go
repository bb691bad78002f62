package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/semspace/semspace/internal/table"
)

// tripletLayout says which fields of a record make a cell.
type tripletLayout struct {
	header          bool
	row, col, value int // value is absent for pairs
	width           int // the fields that a record is known to have
}

// absent stands for a field that the records do not have.
const absent = -1

func findTripletLayout(top sample, o ReadOptions) (l tripletLayout, err error) {
	if (o.Row == "") != (o.Col == "") {
		return l, errors.New("name both the row and the column, or neither")
	}
	if o.Pairs && o.Value != "" {
		return l, errors.New("pairs have no column of values")
	}
	head := top.first
	// R's header has no field above its row names, and that of pandas an empty one.
	if head.Width() == top.width-1 && top.width > 3 && top.wholeNumbers(0) && !top.firstColumnRepeats() && !head.IsNumber(head.Width()-1) {
		top.first.Fields = slices.Concat([][]byte{nil}, head.Fields)
		head = top.first
	}
	l = tripletLayout{value: absent, width: top.width}
	for k, into := range []*int{&l.row, &l.col, &l.value} {
		name := []string{o.Row, o.Col, o.Value}[k]
		if position, ok := wholeNumber([]byte(name)); ok {
			if *into = position - 1; position < 1 || position > max(top.width, head.Width()) {
				return l, head.Errorf("there is no column %d; they count from 1 to %d", position, top.width)
			}
		} else if name != "" {
			if *into, err = head.Column(name); err != nil {
				return l, err
			}
			l.header = true
		}
	}
	if err := l.fillIn(top, o); err != nil {
		return l, err
	}
	if l.row == l.col || l.row == l.value || l.col == l.value {
		return l, errors.New("the row, the column and the value must be different columns of the file")
	}
	switch {
	case l.header || o.Header != Auto:
		l.header = o.Header.or(true)
	case l.value != absent:
		l.header = startsAsName(head, l.value)
		if l.header && !isOneOf(head.Field(l.value), valueNames) && l.looksLikeCell(top) {
			return l, head.Errorf("%s is not a number; if the line is a header, say so", table.Quote(head.Field(l.value)))
		}
	case isOneOf(head.Field(l.row), labelNames) && isOneOf(head.Field(l.col), labelNames):
		return l, head.Errorf("the line could be a header or a pair; say whether there is a header")
	default:
		for i := range top.width {
			l.header = l.header || startsAsName(head, i) && len(top.data) > 2 && top.allNumbers(i)
		}
	}
	if l.header {
		l.width = max(l.width, head.Width())
	}
	l.width = max(l.width, l.row+1, l.col+1, l.value+1)
	return l, nil
}

// looksLikeCell reports whether the first record, which has text for a value,
// is more likely a damaged cell than a header.
func (l *tripletLayout) looksLikeCell(top sample) bool {
	for _, word := range fieldsOf(top.first.Field(l.value)) {
		if first, _ := utf8.DecodeRune(word); unicode.IsDigit(first) {
			return true
		}
	}
	return slices.ContainsFunc(top.data, func(r table.Record) bool {
		recurs := func(i int) bool {
			return bytes.Equal(r.Field(i), top.first.Field(i)) && !isOneOf(r.Field(i), labelNames)
		}
		return r.Line != top.first.Line && (recurs(l.row) || recurs(l.col))
	})
}

// fillIn picks the columns that the options leave open.
func (l *tripletLayout) fillIn(top sample, o ReadOptions) error {
	head := top.first
	var free, numeric []int
	placed := o.Row != ""
	if row, col := findColumn(head, rowNames), findColumn(head, colNames); !placed && row >= 0 && col >= 0 && o.Header != No && !top.firstHasNumber() {
		l.row, l.col, l.header, placed = row, col, true, true
	}
	for i := range top.width {
		isIndex := i == 0 && len(head.Field(0)) == 0 && top.width > 2
		if i != l.value && !isIndex && (!placed || i != l.row && i != l.col) {
			if free = append(free, i); top.numeric(i) {
				numeric = append(numeric, i)
			}
		}
	}
	unclear := head.Errorf("it is not clear which of the %d columns hold the row, the column and the value; name them", top.width)
	if !placed && len(free) < 2 {
		return head.Errorf("expected a row label and a column label, with a tab, comma or semicolon between")
	}
	switch wanted := l.value == absent && !o.Pairs; {
	case !wanted, placed && len(free) == 0, !placed && len(free) == 2:
	case placed && len(numeric) == 1:
		l.value = numeric[0]
	case placed:
		if l.value = findColumn(head, valueNames); !slices.Contains(free, l.value) {
			return fmt.Errorf("%w, or read the lines as pairs", head.Errorf("it is not clear which column holds the value; name it"))
		}
	case top.numeric(free[2]) || len(free) == 3 && len(numeric) == 0:
		l.value = free[2]
	case len(numeric) == 1 && numeric[0] < free[2]:
		l.value = numeric[0]
	default:
		return unclear
	}
	if !placed {
		free = slices.DeleteFunc(free, func(i int) bool { return i == l.value })
		l.row, l.col = free[0], free[1]
	}
	return nil
}

func (t sample) firstHasNumber() bool {
	for i := range t.first.Fields {
		if t.first.IsNumber(i) {
			return true
		}
	}
	return false
}
