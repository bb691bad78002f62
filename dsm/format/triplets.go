package format

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/decimal"
	"github.com/semspace/semspace/internal/parallel"
	"github.com/semspace/semspace/internal/table"
)

// tripletBatch holds cells under one worker's numbers, and the labels that
// were new to that worker.
type tripletBatch struct {
	cells
	newRows, newCols []string
}

func readTriplets(ctx context.Context, s *source, r *table.Reader, top sample) (dsm.Vectors, error) {
	l, err := findTripletLayout(top, s.ReadOptions)
	if err == nil && l.header {
		_, err = r.Read()
	}
	if err != nil {
		return nil, err
	}
	rows, cols := newAxis(ctx, l.row, r.Separator(), s.ZeroBased), newAxis(ctx, l.col, r.Separator(), s.ZeroBased)
	var all cells
	err = parseRecords(ctx, s, r, func(worker int, b *tripletBatch, record table.Record) error {
		i, err := rows.number(worker, record, &b.newRows)
		if err != nil {
			return err
		}
		j, err := cols.number(worker, record, &b.newCols)
		if err != nil {
			return err
		}
		v, err := l.valueOf(record)
		b.add(i, j, v)
		return err
	}, func(worker int, b *tripletBatch) {
		rows.merge(worker, b.newRows, b.rows)
		cols.merge(worker, b.newCols, b.cols)
		all.extend(s, &b.cells, unclaimed)
		b.reset()
		b.newRows, b.newCols = b.newRows[:0], b.newCols[:0]
	})
	if err != nil {
		return nil, err
	}
	if len(all.values) == 0 {
		return nil, top.first.Errorf("no cells follow the header")
	}
	rowLabels, err := rows.finish(all.rows)
	if err != nil {
		return nil, err
	}
	colLabels, err := cols.finish(all.cols)
	if err != nil {
		return nil, err
	}
	m, err := all.matrix(ctx, rows.length, cols.length)
	if err != nil {
		return nil, err
	}
	return m.WithLabels(rowLabels, colLabels)
}

func (l *tripletLayout) valueOf(record table.Record) (float64, error) {
	// A remark may follow a cell, but a number there means that a field was cut in two.
	if len(record.Fields) > l.width && record.Width() > l.width && (l.value == absent || record.IsNumber(l.width)) {
		return 0, record.Errorf("expected %d fields, found %d", l.width, record.Width())
	}
	if l.value == absent {
		return 1, nil
	}
	return record.Number(l.value)
}

// An axis numbers the labels in one field of triplets, as they first appear.
// Each worker numbers those it meets, and merge translates in the order of the file.
type axis struct {
	field     int
	separator byte
	zeroBased Choice // Auto if the field holds labels
	workers   []*workerLabels

	index  map[string]int32
	labels []string
	length int
}

type workerLabels struct {
	index    map[string]int32
	last     []byte // files are often sorted, so the label tends to repeat
	lastAt   int32
	_        [64]byte // merge runs on another core
	toShared []int32
}

func newAxis(ctx context.Context, field int, separator byte, zeroBased Choice) *axis {
	a := &axis{field: field, separator: separator, zeroBased: zeroBased, index: map[string]int32{}}
	for range parallel.Workers(ctx) {
		a.workers = append(a.workers, &workerLabels{index: map[string]int32{}})
	}
	return a
}

func (a *axis) number(worker int, record table.Record, fresh *[]string) (int, error) {
	field := record.Field(a.field)
	if len(field) == 0 {
		return 0, record.Errorf("column %d is empty where a label is expected", a.field+1)
	}
	if a.zeroBased != Auto {
		return a.parseIndex(record)
	}
	w := a.workers[worker]
	if !bytes.Equal(field, w.last) {
		at, ok := w.index[string(field)]
		if !ok {
			label := string(field)
			at, *fresh = int32(len(w.index)), append(*fresh, label)
			w.index[label] = at
		}
		w.last, w.lastAt = append(w.last[:0], field...), at
	}
	return int(w.lastAt), nil
}

func (a *axis) parseIndex(record table.Record) (int, error) {
	base := 1
	if a.zeroBased == Yes {
		base = 0
	}
	i, ok := wholeNumber(record.Field(a.field))
	if i -= base; !ok || i < 0 || i >= math.MaxInt32 {
		return 0, record.Errorf("%s is not an index from %d to %d", table.Quote(record.Field(a.field)), base, math.MaxInt32-1+base)
	}
	return i, nil
}

// merge turns a worker's numbers into the shared ones.
func (a *axis) merge(worker int, fresh []string, numbers []int32) {
	if a.zeroBased != Auto {
		return
	}
	w := a.workers[worker]
	for _, label := range fresh {
		if label[0] == '\'' {
			label = string(labelOf([]byte(label), a.separator))
		}
		at, ok := a.index[label]
		if !ok {
			at, a.labels = int32(len(a.labels)), append(a.labels, label)
			a.index[label] = at
		}
		w.toShared = append(w.toShared, at)
	}
	for k, at := range numbers {
		numbers[k] = w.toShared[at]
	}
}

// finish sets the length of the axis and returns its labels. If they are all
// whole numbers it puts them in order, and renumbers the cells to match.
func (a *axis) finish(numbers []int32) (*dsm.Vocab, error) {
	if a.zeroBased != Auto {
		a.length = int(slices.Max(numbers)) + 1
		return nil, nil
	}
	a.length = len(a.labels)
	var values []int
	for _, label := range a.labels {
		v, ok := wholeNumber([]byte(label))
		if !ok || label[0] == '0' && label != "0" {
			return dsm.NewVocab(a.labels)
		}
		values = append(values, v)
	}
	sorted := slices.Sorted(slices.Values(values))
	labels, moved := make([]string, a.length), make([]int32, a.length)
	for from, v := range values {
		to, _ := slices.BinarySearch(sorted, v)
		labels[to], moved[from] = a.labels[from], int32(to)
	}
	for k, at := range numbers {
		numbers[k] = moved[at]
	}
	return vocabOf(labels)
}

// writeTriplets gives each empty row and column a cell of 0, which keeps its label.
func writeTriplets(ctx context.Context, w io.Writer, out *output) error {
	rows, cols, err := out.quotedLabels()
	if err != nil {
		return err
	}
	m, err := dsm.AsMatrix(ctx, out.Vectors)
	if err != nil {
		return err
	}
	used := make([]bool, out.cols)
	_, allColumns, _ := m.Raw()
	for _, j := range allColumns {
		used[j] = true
	}
	appendCell := func(b []byte, i, j int, v float64) []byte {
		b = append(append(b, rows[i]...), out.Separator)
		b = append(append(b, cols[j]...), out.Separator)
		return append(decimal.AppendFloat(b, v), '\n')
	}
	appendRow := func(b []byte, i int) []byte {
		columns, values := m.Row(i)
		for k, j := range columns {
			b = appendCell(b, i, int(j), values[k])
		}
		if len(columns) == 0 {
			b = appendCell(b, i, 0, 0)
		}
		for j := 0; i == out.rows-1 && j < out.cols; j++ {
			if !used[j] {
				b = appendCell(b, i, j, 0)
			}
		}
		return b
	}
	var head []byte
	if out.Header.or(out.Separator != '\t' || !clearWithoutHeader(out.rows, appendRow)) {
		head = fmt.Appendf(nil, "row%ccol%[1]cvalue\n", out.Separator)
	}
	return writeRows(ctx, w, head, sparseSpans(m), appendRow)
}

// clearWithoutHeader reports whether a reader would know the rows for triplets.
func clearWithoutHeader(rows int, appendRow func([]byte, int) []byte) bool {
	var text []byte
	for i := 0; i < rows && len(text) < 1<<18; i++ {
		text = appendRow(text, i)
	}
	r, err := table.NewReader(bytes.NewReader(text), table.Options{})
	if err != nil || r.Separator() != '\t' || sniffText(text[:min(len(text), topSize)]) != "" {
		return false
	}
	top, err := newSample(r.Sample())
	return err == nil && top.first.Line == 1 && !top.numeric(1)
}
