package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/table"
)

// MarginalsOptions say what a table of frequencies does not say about itself.
type MarginalsOptions struct {
	Encoding string // as in [ReadOptions]
	// Term and Frequency name columns of the header. The defaults are "term" or
	// "word", and "f", "freq", "frequency" or "count". Two columns need no header.
	Term, Frequency string
	// Total is the sample size. It is needed unless the table has a line for it.
	Total float64
}

// ReadMarginals returns the frequencies of the rows and columns of v from a
// table of terms, for [dsm.Matrix.WithMarginals]. Terms that v lacks are passed
// over, and a label that the table lacks is an error.
//
// A term stands for both the row and the column of its name, unless a column
// "kind" says "row" or "col". A line of the kind "total" gives the sample size.
func ReadMarginals(ctx context.Context, path string, v dsm.Vectors, o MarginalsOptions) (m dsm.Marginals, err error) {
	err = withText(ctx, path, o.Encoding, func(s *source) error {
		f, err := readFrequencies(s, o)
		if err != nil {
			return err
		}
		rows, cols := v.Dims()
		if m.Rows, err = lookUp(f.rows, v.RowLabels(), rows, "row"); err != nil {
			return err
		}
		if m.Cols, err = lookUp(f.cols, v.ColLabels(), cols, "column"); err != nil {
			return err
		}
		if m.Total = cmp.Or(o.Total, f.total); !(m.Total > 0) || math.IsInf(m.Total, 0) {
			return errors.New(`a positive sample size is needed: give the total, or add a line of the kind "total"`)
		}
		return nil
	})
	if err != nil {
		return dsm.Marginals{}, fmt.Errorf("marginals in %s: %w", path, err)
	}
	return m, nil
}

type frequencies struct {
	rows, cols map[string]float64
	total      float64
}

func readFrequencies(s *source, o MarginalsOptions) (*frequencies, error) {
	var names []string
	for _, name := range []string{o.Term, o.Frequency} {
		if name != "" {
			names = append(names, name)
		}
	}
	r, top, err := openTable(s, names)
	if err != nil {
		return nil, err
	}
	term, frequency, kind := 0, 1, -1
	if top.width != 2 || !top.first.IsNumber(1) || names != nil {
		if term, err = pickColumn(top.first, o.Term, "term word label"); err != nil {
			return nil, err
		}
		if frequency, err = pickColumn(top.first, o.Frequency, "f freq frequency count"); err != nil {
			return nil, err
		}
		kind = findColumn(top.first, "kind")
		if _, err := r.Read(); err != nil {
			return nil, err
		}
	}
	f := &frequencies{rows: map[string]float64{}, cols: map[string]float64{}}
	for {
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			return f, nil
		} else if err != nil {
			return nil, err
		}
		if width := max(top.width, top.first.Width()); record.IsNumber(width) {
			return nil, record.Errorf("expected %d fields, found %d", width, record.Width())
		}
		if err := f.add(record, string(labelOf(record.Field(term), r.Separator())), frequency, kind); err != nil {
			return nil, err
		}
	}
}

// pickColumn returns the column with the given name or, if that is empty, with one of the usual ones.
func pickColumn(header table.Record, name, usual string) (int, error) {
	if i := findColumn(header, usual); name == "" && i >= 0 {
		return i, nil
	}
	return header.Column(cmp.Or(name, strings.Fields(usual)[0]))
}

func (f *frequencies) add(record table.Record, term string, frequency, kind int) error {
	v, err := record.Number(frequency)
	if err != nil {
		return err
	}
	if v < 0 {
		return record.Errorf("the frequency of %q is negative", term)
	}
	sides := []map[string]float64{f.rows, f.cols}
	switch {
	case kind < 0:
	case isOneOf(record.Field(kind), "row"):
		sides = sides[:1]
	case isOneOf(record.Field(kind), "col column"):
		sides = sides[1:]
	case isOneOf(record.Field(kind), "total"):
		if f.total != 0 && f.total != v {
			return record.Errorf("there is a second total")
		}
		f.total, sides = v, nil
	default:
		return record.Errorf("the kind %s is not row, col or total", table.Quote(record.Field(kind)))
	}
	for _, side := range sides {
		if before, ok := side[term]; ok && before != v {
			return record.Errorf("%q has a second frequency", term)
		}
		side[term] = v
	}
	return nil
}

func lookUp(frequencies map[string]float64, labels *dsm.Vocab, n int, what string) ([]float64, error) {
	found := make([]float64, n)
	for i := range found {
		var ok bool
		if found[i], ok = frequencies[labels.Label(i)]; !ok {
			return nil, fmt.Errorf("there is no frequency for the %s %q", what, labels.Label(i))
		}
	}
	return found, nil
}
