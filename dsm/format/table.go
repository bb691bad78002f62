package format

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/table"
)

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
	m, err := dsm.NewMatrix(len(all.ends)-1, len(l.values), all.ends, all.columns, all.values)
	if err != nil {
		return nil, err
	}
	if m, err = m.WithLabels(rowLabels, colLabels); err != nil {
		return nil, err
	}
	return m, refuseTotals(m)
}

// refuseTotals finds the last row or column that a spreadsheet adds to sum the
// others. Read as data, it would double every marginal.
func refuseTotals(m *dsm.Matrix) error {
	for what, v := range []dsm.Vectors{m, m.T().(dsm.Vectors)} {
		n, others := v.Dims()
		name := v.RowLabels().Label(n - 1)
		if n < 3 || !isOneOf([]byte(strings.ReplaceAll(name, " ", "")), "total totals grandtotal sum all") {
			continue
		}
		excess, size := make([]float64, others), 0.0
		v.(mat.NonZeroDoer).DoNonZero(func(i, j int, value float64) {
			if i == n-1 {
				value, size = -value, size+math.Abs(value)
			}
			excess[j] += value
		})
		if floats.Norm(excess, 1) < 1e-6*size {
			return fmt.Errorf("the last %s, %q, is the sum of the others; remove it, or rename it if it is data", []string{"row", "column"}[what], name)
		}
	}
	return nil
}

func (l *tableLayout) parse(b *tableRows, record table.Record, separator byte) error {
	if found := record.Width(); found > l.width || found <= l.values[len(l.values)-1] {
		return record.Errorf("expected %d fields, found %d", l.width, found)
	}
	if l.label != absent {
		label := labelOf(record.Field(l.label), separator)
		if len(label) == 0 {
			return record.Errorf("the row has no label")
		}
		b.labels, b.lines = append(b.labels, string(label)), append(b.lines, record.Line)
	}
	for _, i := range l.remarks {
		if record.IsNumber(i) {
			return record.Errorf("column %d has a number here but text above", i+1)
		}
	}
	start := len(b.values)
	values, err := record.AppendNumbers(b.values, l.values)
	if err != nil {
		return err
	}
	columns, n := slices.Grow(b.columns, len(l.values))[:len(values)], start
	for j, v := range values[start:] {
		if columns[n], values[n] = int32(j), v; v != 0 {
			n++
		}
	}
	b.columns, b.values = columns[:n], values[:n]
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
