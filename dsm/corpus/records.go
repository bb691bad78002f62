package corpus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/semspace/semspace/internal/textio"
)

const defaultField = "text"

// missingText returns the error for a file whose records lack the text. Unless
// a field was asked for, such a file in a folder is likely to be metadata.
func (s *Source) missingText(err error) error {
	if s.Field+s.IDField == "" {
		return unfitError(err.Error())
	}
	return err
}

// readRecord reads a text that has a label of its own.
func (w *worker) readRecord(d Document, unit Unit, open bool) {
	text := strings.TrimPrefix(d.Text, "\ufeff")
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	w.record = append(w.record[:0], text...)
	w.readText(textio.Chunk{Data: w.record, Line: 1}, place{name: d.ID, unit: unit, open: open})
}

// readFileRecords reads records of a file; first says that they start it.
func (w *worker) readFileRecords(in *input, records []Document, first bool) {
	unit := w.options.recordUnit()
	if unit == ByFile && first {
		w.begin(in.label(), unnumbered)
	}
	for _, d := range records {
		w.readRecord(d, unit, unit == ByFile)
	}
}

func jsonFormat(in *input) chunkFormat {
	check := func(first textio.Chunk) error {
		for number, line := range first.Lines() {
			if !isBlank(line) {
				if _, err := parseJSONRecord(line, in.source); err != nil {
					return in.source.missingText(fmt.Errorf("line %d: %w", number, err))
				}
				break
			}
		}
		return nil
	}
	return chunkFormat{check: check, prepare: func(c textio.Chunk) job {
		return func(w *worker) error {
			var records []Document
			for number, line := range c.Lines() {
				if isBlank(line) {
					continue
				}
				d, err := parseJSONRecord(line, in.source)
				if err != nil {
					return fmt.Errorf("line %d: %w", number, err)
				}
				if d.ID == "" {
					d.ID = unitName{in.label(), number}.String()
				}
				records = append(records, d)
			}
			w.readFileRecords(in, records, c.Line == 1)
			return nil
		}
	}}
}

type jsonObject map[string]json.RawMessage

func parseJSONRecord(line []byte, s *Source) (d Document, err error) {
	var object jsonObject
	if err := json.Unmarshal(line, &object); err != nil {
		return d, fmt.Errorf("JSON Lines needs one whole object on each line: %w", err)
	}
	if d.Text, err = object.field(cmp.Or(s.Field, defaultField)); err == nil && s.IDField != "" {
		d.ID, err = object.field(s.IDField)
	}
	return d, err
}

// field returns a string or a number as text, and null as none.
func (o jsonObject) field(name string) (text string, err error) {
	value, ok := o[name]
	if !ok {
		names := slices.Sorted(maps.Keys(o))
		if i := indexFold(names, name); i >= 0 {
			return o.field(names[i])
		}
		var within jsonObject
		if outer, inner, nested := strings.Cut(name, "."); nested && json.Unmarshal(o[outer], &within) == nil {
			return within.field(inner)
		}
		return "", fmt.Errorf("there is no field %q: name one of %.40q", name, names)
	}
	switch value[0] {
	case '{', '[':
		return "", fmt.Errorf("the field %q holds %.40s, which is not text", name, value)
	case '"':
		if bytes.IndexByte(value, '\\') < 0 {
			return string(value[1 : len(value)-1]), nil
		}
		fallthrough
	case 'n':
		err = json.Unmarshal(value, &text)
		return text, err
	}
	return string(value), nil
}

// indexFold finds a name, in another case or with spaces around it if need be.
func indexFold(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(strings.TrimSpace(n), name) })
}
