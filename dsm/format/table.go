package format

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/table"
)

// tableLayout says where the values of a table stand.
type tableLayout struct {
	header   bool
	first    int // the field of the first value: 1 if labels come before it
	cols     int
	colNames []string
}

func findTableLayout(top sample, o ReadOptions, separator byte) (l tableLayout, err error) {
	head := top.first
	corner := head.Field(0)
	hasText, counts := false, true
	for i := range head.Width() {
		hasText = hasText || i > 0 && startsAsName(head, i)
		counts = counts && string(head.Fields[i]) == strconv.Itoa(i)
	}
	alone := head.Line == top.data[0].Line
	// R leaves out the corner above the row labels.
	short := head.Width() == top.width-1 && len(corner) > 0 && (hasText || top.width == 2 && startsAsName(head, 0) || o.Header == Yes)
	l.header = o.Header.or(hasText || short || len(corner) == 0 || startsAsName(head, 0) && !alone && top.allNumbers(0))
	if o.Header == Auto && !l.header && !alone && (counts && top.width > 2 || isOneOf(corner, labelNames) && risingWholeNumbers(head.Fields[1:head.Width()])) {
		return l, head.Errorf("the line could be a header or a row of values; say whether there is a header")
	}
	if o.LabelColumn.or(!top.numeric(0) || l.header && (short || len(corner) == 0 || isOneOf(corner, labelNames))) {
		l.first = 1
	}
	if l.cols = head.Width() - l.first; !l.header {
		l.cols = top.width - l.first
	} else {
		names := head.Fields[l.first:head.Width()]
		if short && l.first == 1 {
			names, l.cols = head.Fields[:head.Width()], head.Width()
		}
		seen := map[string]bool{}
		for _, field := range names {
			name := string(labelOf(field, separator))
			if name == "" || seen[name] {
				return l, head.Errorf("the header has an empty or repeated name, %q, after %d others", name, len(seen))
			}
			seen[name], l.colNames = true, append(l.colNames, name)
		}
	}
	if l.cols < 1 {
		return l, head.Errorf("no column of numbers follows %s", table.Quote(corner))
	}
	return l, nil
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

type tableRows struct {
	labels  []string
	lines   []int
	ends    []int
	columns []int32
	values  []float64
}

func readTable(ctx context.Context, s *source, r *table.Reader, top sample) (dsm.Vectors, error) {
	separator := r.Separator()
	l, err := findTableLayout(top, s.ReadOptions, separator)
	if err == nil && l.header {
		_, err = r.Read()
	}
	if err != nil {
		return nil, err
	}
	all := tableRows{ends: []int{0}}
	err = parseRecords(ctx, s, r, func(_ int, b *tableRows, record table.Record) error {
		return l.parse(b, record, separator)
	}, func(_ int, b *tableRows) {
		for _, end := range b.ends {
			all.ends = append(all.ends, len(all.values)+end)
		}
		all.labels, all.lines = append(all.labels, b.labels...), append(all.lines, b.lines...)
		all.columns, all.values = extend(s, all.columns, b.columns, unclaimed), extend(s, all.values, b.values, unclaimed)
		*b = tableRows{b.labels[:0], b.lines[:0], b.ends[:0], b.columns[:0], b.values[:0]}
	})
	if err != nil {
		return nil, err
	}
	if len(all.ends) == 1 {
		return nil, top.first.Errorf("no rows follow the header")
	}
	rowLabels, err := vocabOf(all.labels)
	if err != nil {
		_, err = (&wordVectors{words: all.labels, places: all.lines, unit: "line"}).findRepeats(nil)
		return nil, err
	}
	colLabels, err := vocabOf(l.colNames)
	if err != nil {
		return nil, err
	}
	m, err := dsm.NewMatrix(len(all.ends)-1, l.cols, all.ends, all.columns, all.values)
	if err != nil {
		return nil, err
	}
	return m.WithLabels(rowLabels, colLabels)
}

func (l *tableLayout) parse(b *tableRows, record table.Record, separator byte) error {
	if found := record.Width() - l.first; found != l.cols {
		return record.Errorf("expected %d values, found %d", l.cols, found)
	}
	if l.first == 1 {
		if len(record.Fields[0]) == 0 {
			return record.Errorf("the row has no label")
		}
		b.labels, b.lines = append(b.labels, string(labelOf(record.Fields[0], separator))), append(b.lines, record.Line)
	}
	for j := range l.cols {
		v, err := record.Number(l.first + j)
		if err != nil {
			return err
		}
		if v != 0 {
			b.columns, b.values = append(b.columns, int32(j)), append(b.values, v)
		}
	}
	b.ends = append(b.ends, len(b.values))
	return nil
}

// writeTable leaves the corner empty, as pandas does. That marks the header and
// the labels as such, even if they are numbers.
func writeTable(ctx context.Context, w io.Writer, out *output) error {
	rows, cols, err := out.quotedLabels()
	if err != nil {
		return err
	}
	separator, labelled := string(rune(out.Separator)), out.LabelColumn != No
	var head []byte
	if out.Header != No {
		if labelled {
			head = []byte(separator)
		}
		head = fmt.Appendln(head, strings.Join(cols, separator))
	}
	return writeRows(ctx, w, head, out.denseSpans(), func(b []byte, i int) []byte {
		if labelled {
			b = append(append(b, rows[i]...), out.Separator)
		}
		return out.appendText(b, i, out.Separator)
	})
}
