package format

import (
	"slices"
	"strconv"
	"unicode"

	"github.com/semspace/semspace/internal/table"
)

// tableLayout says what the fields of a table's records are.
type tableLayout struct {
	header   bool
	width    int
	label    int   // absent if the rows have none
	values   []int // the fields that are columns of the matrix
	remarks  []int // further fields of text, which are passed over
	colNames []string
}

func findTableLayout(top sample, o ReadOptions, separator byte) (l tableLayout, err error) {
	head := top.first
	if l.header, err = top.hasTableHeader(o.Header); err != nil {
		return l, err
	}
	if l.width = top.width; l.header {
		if top.lacksCorner() && o.LabelColumn != No {
			head.Fields = slices.Concat([][]byte{nil}, head.Fields)
		}
		l.width = head.Width()
	}
	l.label = absent
	if corner := head.Field(0); o.LabelColumn.or(!top.numeric(0) || l.header && (len(corner) == 0 || isOneOf(corner, labelNames))) {
		l.label = 0
	}
	seen := map[string]bool{}
	for i := l.label + 1; i < l.width; i++ {
		switch {
		case !l.header:
			l.values = append(l.values, i)
		case !top.onlyText(i):
			name := string(labelOf(head.Fields[i], separator))
			if name == "" || seen[name] {
				return l, head.Errorf("column %d has an empty or repeated name, %q", i+1, name)
			}
			seen[name], l.colNames, l.values = true, append(l.colNames, name), append(l.values, i)
		case l.label == absent && o.LabelColumn == Auto:
			l.label = i
		default:
			l.remarks = append(l.remarks, i)
		}
	}
	if len(l.values) == 0 {
		return l, head.Errorf("no column of numbers follows %s", table.Quote(head.Field(0)))
	}
	return l, nil
}

// lacksCorner reports whether the first record is a header as R writes it, with
// no field above the row labels.
func (t sample) lacksCorner() bool {
	return t.first.Width() == t.width-1 && len(t.first.Field(0)) > 0
}

func (t sample) hasTableHeader(given Choice) (bool, error) {
	head := t.first
	if given != Auto || len(head.Field(0)) == 0 {
		return given != No, nil
	}
	alone, counts := head.Line == t.data[0].Line, t.width > 2
	for i, field := range head.Fields[:head.Width()] {
		if startsAsName(head, i) && (i > 0 && !t.onlyText(i) || i == 0 && !alone && (t.allNumbers(0) || t.lacksCorner() && t.width == 2)) {
			return true, nil
		}
		counts = counts && string(field) == strconv.Itoa(i)
	}
	if !alone && (counts || isOneOf(head.Field(0), labelNames) && risingWholeNumbers(head.Fields[1:head.Width()])) {
		return false, head.Errorf("the line could be a header or a row of values; say whether there is a header")
	}
	return false, nil
}

// onlyText reports whether a column holds text in several records, and a number in none.
func (t sample) onlyText(i int) bool {
	return len(t.data) > 1 && !slices.ContainsFunc(t.data, func(r table.Record) bool { return r.IsNumber(i) }) &&
		slices.ContainsFunc(t.data, func(r table.Record) bool { return slices.ContainsFunc([]rune(string(r.Field(i))), unicode.IsLetter) })
}

// startsAsName reports whether field i is text, and not a mistyped number.
func startsAsName(r table.Record, i int) bool {
	field := r.Field(i)
	return len(field) > 0 && !r.IsNumber(i) && (field[0] < '0' || field[0] > '9' || i > 0 && !r.IsNumber(i-1) && len(r.Field(i+1)) > 0 && !r.IsNumber(i+1))
}

func (t sample) allNumbers(i int) bool {
	return !slices.ContainsFunc(t.data, func(r table.Record) bool { return !r.IsNumber(i) })
}

// risingWholeNumbers reports whether fields look like years or numbered columns.
func risingWholeNumbers(fields [][]byte) bool {
	previous := -1
	for _, field := range fields {
		n, ok := wholeNumber(field)
		if !ok || n <= previous {
			return false
		}
		previous = n
	}
	return len(fields) > 1
}
