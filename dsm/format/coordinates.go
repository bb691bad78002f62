package format

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/decimal"
)

// coordinateLayout describes lines of row, column and value, counted from 1:
// the body of a Matrix Market file and of a UCI one.
type coordinateLayout struct {
	rows, cols, entries int
	pattern             bool    // lines have no value, and mean 1
	mirror              float64 // the factor for the cell across the diagonal, or 0
}

func readCoordinates(ctx context.Context, s *source, layout coordinateLayout) (dsm.Vectors, error) {
	if err := checkShape(layout.rows, layout.cols, layout.entries); err != nil {
		return nil, err
	}
	type batch struct {
		cells
		entries int
	}
	room := layout.entries
	if layout.mirror != 0 {
		room *= 2
	}
	var all batch
	err := parseBody(ctx, s, func(b *batch, text *scanner) (err error) {
		b.reset()
		b.entries, err = layout.parse(&b.cells, text)
		return err
	}, func(b *batch) error {
		if all.entries += b.entries; all.entries > layout.entries {
			return miscount(all.entries, layout.entries, "entries")
		}
		all.extend(s, &b.cells, room)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if all.entries < layout.entries {
		return nil, miscount(all.entries, layout.entries, "entries")
	}
	return all.matrix(ctx, layout.rows, layout.cols)
}

func (l coordinateLayout) parse(c *cells, s *scanner) (entries int, err error) {
	for {
		l.parsePlainLines(c, s)
		if !s.nextField() {
			break
		}
		if s.peek() == '%' {
			s.skipLine()
		} else if err := l.parseLine(c, s); err != nil {
			return 0, err
		}
		s.at++
	}
	entries = len(c.values)
	for k := 0; l.mirror != 0 && k < entries; k++ {
		if c.rows[k] != c.cols[k] {
			c.add(int(c.cols[k]), int(c.rows[k]), l.mirror*c.values[k])
		}
	}
	return entries, nil
}

// parsePlainLines is the fast path: it consumes sound lines that have single
// spaces, for as long as c has room, and leaves any other to parseLine.
func (l coordinateLayout) parsePlainLines(c *cells, s *scanner) {
	n, room := len(c.values), min(cap(c.rows), cap(c.cols), cap(c.values))
	rows, cols, values := c.rows[:room], c.cols[:room], c.values[:room]
	text, afterColumn := s.text[s.at:], byte(' ')
	if l.pattern {
		afterColumn = '\n'
	}
	// A row that starts with the bytes of the one before need not be parsed again.
	var i, rowSize int
	var rowText, rowMask uint64 = 1, 0
	for ; n < room && len(text) >= 32; n++ {
		if word := binary.LittleEndian.Uint64(text); word&rowMask != rowText {
			if i, rowSize = decimal.ShortUint(word); uint(i-1) >= uint(l.rows) || rowSize == 8 || text[rowSize&7] != ' ' {
				break
			}
			rowMask = 1<<(8*(rowSize+1)) - 1
			rowText = word & rowMask
		}
		line := text[rowSize&7+1:]
		j, size := decimal.ShortUint(binary.LittleEndian.Uint64(line))
		if uint(j-1) >= uint(l.cols) || line[size] != afterColumn {
			break
		}
		if l.pattern {
			rows[n], cols[n], values[n], text = int32(i-1), int32(j-1), 1, line[size+1:]
			continue
		}
		line = line[size+1:]
		var v float64
		if count, digits := decimal.ShortUint(binary.LittleEndian.Uint64(line)); line[digits&7] == '\n' {
			v, size = float64(count), digits
		} else {
			v, size = decimal.Float(line)
		}
		if size == 0 || line[size] != '\n' {
			break
		}
		rows[n], cols[n], values[n], text = int32(i-1), int32(j-1), v, line[size+1:]
	}
	c.rows, c.cols, c.values, s.at = rows[:n], cols[:n], values[:n], len(s.text)-len(text)
}

func (l coordinateLayout) parseLine(c *cells, s *scanner) error {
	i, err := s.index("a row", l.rows)
	if err != nil {
		return err
	}
	j, err := s.index("a column", l.cols)
	if err != nil {
		return err
	}
	v := 1.0
	if !l.pattern {
		var ok bool
		s.more()
		if v, ok = s.number(); !ok {
			return s.expected(aNumber)
		}
	}
	if s.more() {
		return s.expected("the end of the line")
	}
	c.add(i, j, v)
	return nil
}

// index consumes a field from 1 to n, and returns it counted from 0.
func (s *scanner) index(what string, n int) (int, error) {
	s.more()
	i, size := decimal.Uint(s.text[s.at:])
	if uint(i-1) >= uint(n) || !endsField(s.text[s.at+size]) {
		return 0, s.expected(fmt.Sprintf("%s from 1 to %d", what, n))
	}
	s.at += size
	return i - 1, nil
}

// writeCoordinates writes a preamble, the three sizes with gap between them, and the cells.
func writeCoordinates(ctx context.Context, w io.Writer, out *output, preamble string, gap rune) error {
	m, err := dsm.AsMatrix(ctx, out.Vectors)
	if err != nil {
		return err
	}
	head := fmt.Appendf(nil, "%s%d%c%d%c%d\n", preamble, out.rows, gap, out.cols, gap, m.NNZ())
	return writeRows(ctx, w, head, sparseSpans(m), func(b []byte, i int) []byte {
		var digits [16]byte
		row := append(decimal.AppendUint(digits[:0], i+1), ' ')
		columns, values := m.Row(i)
		for k, j := range columns {
			b = decimal.AppendUint(append(b, row...), int(j)+1)
			b = append(decimal.AppendFloat(append(b, ' '), values[k]), '\n')
		}
		return b
	})
}
