package corpus

import (
	"cmp"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/semspace/semspace/internal/table"
)

// tableColumns are the places of the wanted fields in a table.
type tableColumns struct {
	text, id   int // id is none if there is no such column
	width      int
	headerLine int
}

// tableJobs reads the header of a table, and returns a feed's function for the rest.
func tableJobs(in *input, text io.Reader) (func(*worker) (job, error), error) {
	names := []string{cmp.Or(in.source.Field, defaultField)}
	if in.source.IDField != "" {
		names = append(names, in.source.IDField)
	}
	r, err := table.NewReader(text, table.Options{Names: names, Prose: true})
	if err != nil {
		return nil, err
	}
	var columns tableColumns
	if sample := r.Sample(); len(sample) > 0 {
		header := sample[0]
		columns = tableColumns{id: none, width: len(header.Fields), headerLine: header.Line}
		if columns.text, err = header.Column(names[0]); err != nil {
			return nil, in.source.missingText(err)
		}
		if len(names) > 1 {
			if columns.id, err = header.Column(names[1]); err != nil {
				return nil, err
			}
		}
	}
	blocks := 0
	return func(w *worker) (job, error) {
		if err := r.ReadBlock(&w.block); err != nil {
			return nil, err
		}
		blocks++
		first := blocks == 1
		return func(w *worker) error {
			records, err := columns.read(&w.block, in)
			w.readFileRecords(in, records, first)
			return err
		}, nil
	}, nil
}

func (c tableColumns) read(b *table.Block, in *input) (records []Document, _ error) {
	for {
		r, err := b.Read()
		switch {
		case errors.Is(err, io.EOF):
			return records, nil
		case err != nil:
			return nil, err
		case r.Line <= c.headerLine:
			continue
		case r.Width() > c.width:
			return nil, r.Errorf("%d fields under a header of %d: text that holds the separator needs quotes", r.Width(), c.width)
		}
		d := Document{Text: string(r.Field(c.text))}
		if c.id != none {
			d.ID = string(r.Field(c.id))
		}
		if in.source.Encoding == "" && (!utf8.ValidString(d.Text) || !utf8.ValidString(d.ID)) {
			return nil, notUTF8(r.Line)
		}
		if d.ID == "" {
			d.ID = unitName{in.label(), r.Line}.String()
		}
		records = append(records, d)
	}
}
