package main

import (
	"bufio"
	"bytes"
	"cmp"
	"strconv"
	"strings"
)

// A listing prints results as they come: as lines of fields parted by tabs, or as one JSON list.
type listing struct {
	console  *console
	out      *bufio.Writer
	oneField *strings.Replacer
	items    int
	err      error
}

// An item is an element of the JSON list, which may take several lines.
type item interface{ lines(l *listing) }

func (c *console) newListing() *listing {
	return &listing{console: c, out: bufio.NewWriterSize(c.stdout, 1<<16), oneField: strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`)}
}

func (l *listing) add(i item) {
	l.console.clearProgress()
	if !l.console.json {
		i.lines(l)
		return
	}
	text := bytes.NewBuffer([]byte{"[,"[min(l.items, 1)]})
	l.items++
	l.err = cmp.Or(l.err, encodeJSON(text, i))
	l.write(bytes.TrimSpace(text.Bytes()))
}

func (l *listing) write(text []byte) {
	_, err := l.out.Write(text)
	l.err = cmp.Or(l.err, err)
}

func (l *listing) line(labels []string, numbers ...float64) {
	text := l.out.AvailableBuffer()
	for _, label := range labels {
		text = append(append(text, l.oneField.Replace(label)...), '\t')
	}
	for _, x := range numbers {
		digits := 7
		if x == float64(int64(x)) { // a count keeps them all
			digits = 15
		}
		text = append(strconv.AppendFloat(text, x, 'g', digits, 64), '\t')
	}
	text[len(text)-1] = '\n'
	l.write(text)
}

// close ends a listing, which has at least one item, and returns its first error.
func (l *listing) close() error {
	if l.items > 0 {
		l.write([]byte("]\n"))
	}
	return cmp.Or(l.err, l.out.Flush())
}
