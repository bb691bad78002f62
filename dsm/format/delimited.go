package format

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/parallel"
	"github.com/semspace/semspace/internal/table"
	"github.com/semspace/semspace/internal/textio"
)

// What people call columns in a header.
const (
	rowNames   = "row rows i row_index row_id"
	colNames   = "col cols column columns j col_index col_id"
	valueNames = "value values val v x f n count counts freq frequency weight score rating"
	labelNames = "term terms word words label labels name id index doc docs document doc_id target context feature item user token lemma noun verb source word1 word2 " + rowNames + " " + colNames
)

func isOneOf(field []byte, names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return strings.EqualFold(name, string(field)) })
}

// findColumn returns the first column of a header that has one of the names, or -1.
func findColumn(header table.Record, names string) int {
	return slices.IndexFunc(header.Fields, func(field []byte) bool { return isOneOf(bytes.TrimLeft(field, "# "), names) })
}

// A sample is the top of a delimited file.
type sample struct {
	first table.Record   // perhaps a header
	data  []table.Record // records that are none; the first, if it is alone
	width int            // the usual number of fields in those
}

func newSample(records []table.Record) (sample, error) {
	if len(records) == 0 {
		return sample{}, errors.New("the file has no rows")
	}
	data := records[min(1, len(records)-1):]
	return sample{records[0], data, table.UsualWidth(data)}, nil
}

func (t sample) numeric(i int) bool { return table.NumberColumn(t.data, i) }

func (t sample) wholeNumbers(i int) bool {
	return !slices.ContainsFunc(t.data, func(r table.Record) bool { _, ok := wholeNumber(r.Field(i)); return !ok })
}

func (t sample) firstColumnRepeats() bool {
	seen := map[string]bool{string(t.first.Field(0)): t.first.Line != t.data[0].Line}
	return slices.ContainsFunc(t.data, func(r table.Record) bool {
		repeats := seen[string(r.Field(0))]
		seen[string(r.Field(0))] = true
		return repeats
	})
}

// format tells triplets, whose second column has labels, from a table.
func (t sample) format(o ReadOptions) (Format, error) {
	either := t.first.Errorf("the file could hold %s or a %s; name the format", Triplets, Table)
	switch {
	case o.describesTriplets() || o.ZeroBased != Auto:
		return Triplets, nil
	case o.LabelColumn != Auto || t.width < 2:
		return Table, nil
	case t.width <= 4 && len(t.first.Field(0)) > 0 && findColumn(t.first, rowNames) >= 0 && findColumn(t.first, colNames) >= 0:
		return Triplets, nil
	case !t.numeric(1) && t.width > 3 && t.numeric(2) && t.numeric(3) && !t.firstColumnRepeats():
		return "", either
	case !t.numeric(1):
		return Triplets, nil
	case t.width != 3 || len(t.first.Field(0)) == 0:
		return Table, nil
	case !t.numeric(0) && t.firstColumnRepeats(), isOneOf(t.first.Field(2), valueNames) && isOneOf(t.first.Field(1), labelNames):
		return Triplets, nil
	case t.wholeNumbers(0) && t.wholeNumbers(1):
		return "", either
	}
	return Table, nil
}

func readDelimited(ctx context.Context, s *source) (dsm.Vectors, error) {
	var names []string
	for _, name := range []string{s.Row, s.Col, s.Value} {
		if _, isPosition := wholeNumber([]byte(name)); name != "" && !isPosition {
			names = append(names, name)
		}
	}
	r, top, err := openTable(s, names)
	if err != nil {
		return nil, err
	}
	if s.Format == "" {
		if s.Format, err = top.format(s.ReadOptions); err != nil {
			return nil, err
		}
	}
	if s.Format == Triplets {
		return readTriplets(ctx, s, r, top)
	}
	return readTable(ctx, s, r, top)
}

func openTable(s *source, names []string) (*table.Reader, sample, error) {
	r, err := table.NewReader(s.Reader, table.Options{Separator: s.Separator, Names: names})
	if err != nil {
		return nil, sample{}, err
	}
	top, err := newSample(r.Sample())
	if err != nil {
		if _, cause := r.Read(); cause != nil {
			err = endedEarly(cause, err)
		}
	}
	return r, top, err
}

// parseRecords is parseBody for delimited text. A batch is emptied by collect.
func parseRecords[Batch any](ctx context.Context, s *source, r *table.Reader, parse func(worker int, b *Batch, record table.Record) error, collect func(worker int, b *Batch)) error {
	type result struct {
		batch        Batch
		worker, size int
	}
	spare := sync.Pool{New: func() any { return new(result) }}
	blocks := make([]*table.Block, parallel.Workers(ctx))
	return textio.Stream(ctx, func(worker int) (table.Block, error) {
		if blocks[worker] == nil {
			blocks[worker] = new(table.Block)
		}
		err := r.ReadBlock(blocks[worker])
		return *blocks[worker], err
	}, func(worker int, block table.Block) (*result, error) {
		done := spare.Get().(*result)
		done.worker, done.size = worker, block.Len()
		for {
			record, err := block.Read()
			if err == nil {
				err = parse(worker, &done.batch, record)
			} else if errors.Is(err, io.EOF) {
				return done, nil
			}
			if err != nil {
				return nil, err
			}
		}
	}, func(done *result) error {
		s.parsed += int64(done.size)
		collect(done.worker, &done.batch)
		spare.Put(done)
		return nil
	})
}

// A spreadsheet runs a field that starts like a formula, even in quotes, unless
// an apostrophe comes first. Such labels get one in all but tab-separated files,
// which are for programs. So do those that would be mistaken for them.

func startsLikeFormula(label string) bool {
	label = strings.TrimLeft(label, "' ")
	return label != "" && strings.IndexByte("=+-@\t\r\n", label[0]) >= 0
}

// labelOf undoes the guard that quoteLabels puts on a formula.
func labelOf(field []byte, separator byte) []byte {
	if len(field) > 1 && field[0] == '\'' && separator != '\t' && separator != ' ' && startsLikeFormula(string(field)) {
		return field[1:]
	}
	return field
}

// quoteLabels returns n labels as they are written in delimited text.
func quoteLabels(labels *dsm.Vocab, n int, separator byte) ([]string, error) {
	forbidden, special := "\t", "\",;|\r\n"
	if separator == '\t' {
		forbidden, special = "\t\r\n", ""
	}
	if err := checkLabels(labels, forbidden); err != nil {
		return nil, err
	}
	fields := make([]string, n)
	for i := range fields {
		field := labels.Label(i)
		if separator != '\t' && startsLikeFormula(field) {
			field = "'" + field
		}
		if field[0] == '"' || field[0] == ' ' || field[len(field)-1] == ' ' || strings.ContainsAny(field, special) {
			field = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
		}
		fields[i] = field
	}
	return fields, nil
}

// quotedLabels returns the fields that stand for the rows and for the columns.
func (out *output) quotedLabels() (rows, cols []string, err error) {
	if err := out.checkNotEmpty(); err != nil {
		return nil, nil, err
	}
	if rows, err = quoteLabels(out.Vectors.RowLabels(), out.rows, out.Separator); err != nil {
		return nil, nil, err
	}
	cols, err = quoteLabels(out.Vectors.ColLabels(), out.cols, out.Separator)
	return rows, cols, err
}
