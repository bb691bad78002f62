package table

import (
	"fmt"
	"strconv"
	"strings"
)

// A Record is one row of a table.
type Record struct {
	Line    int      // where it starts, counted from 1
	Fields  [][]byte // without quotes and padding
	dialect *dialect
}

// Field returns field i, which is empty if the record is too short.
func (r Record) Field(i int) []byte {
	if i >= len(r.Fields) {
		return nil
	}
	return r.Fields[i]
}

// Width returns the number of fields up to the last that is not empty.
func (r Record) Width() int {
	n := len(r.Fields)
	for n > 0 && len(r.Fields[n-1]) == 0 {
		n--
	}
	return n
}

// Column returns the position in a header of the column with the given name.
// Letter case counts only where it tells two columns apart.
func (r Record) Column(name string) (int, error) {
	name = strings.TrimSpace(name)
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		found := -1
		for i, field := range r.Fields {
			if !same(string(field), name) && (i > 0 || !same(strings.TrimLeft(string(field), "# "), name)) {
				continue
			}
			if found >= 0 {
				return 0, r.Errorf("columns %d and %d are both named %q", found+1, i+1, name)
			}
			found = i
		}
		if found >= 0 {
			return found, nil
		}
	}
	const mostShown = 12
	var shown []string
	for _, field := range r.Fields[:min(len(r.Fields), mostShown)] {
		shown = append(shown, Quote(field))
	}
	if len(r.Fields) > mostShown {
		shown = append(shown, "…")
	}
	return 0, r.Errorf("no column is named %q; the line has %s", name, strings.Join(shown, ", "))
}

func (r Record) hasColumns(names []string) bool {
	for _, name := range names {
		if _, err := r.Column(name); err != nil {
			return false
		}
	}
	return true
}

// Errorf returns an error that starts with the line of r.
func (r Record) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", r.Line, fmt.Errorf(format, args...))
}

// Quote returns text as an error message shows it: in quotes, and cut short if it is long.
func Quote(text []byte) string {
	const longest = 60
	if len(text) > longest {
		return strconv.Quote(string(text[:longest])) + "…"
	}
	return strconv.Quote(string(text))
}
