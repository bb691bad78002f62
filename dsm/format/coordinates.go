package format

import (
	"context"
	"fmt"
	"io"
	"strconv"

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
	for s.nextField() {
		if s.peek() == '%' {
			s.skipLine()
			continue
		}
		i, size := decimal.Uint(s.text[s.at:])
		if uint(i-1) >= uint(l.rows) || !endsField(s.text[s.at+size]) {
			return 0, s.expected(fmt.Sprintf("a row from 1 to %d", l.rows))
		}
		s.at += size
		s.more()
		j, size := decimal.Uint(s.text[s.at:])
		if uint(j-1) >= uint(l.cols) || !endsField(s.text[s.at+size]) {
			return 0, s.expected(fmt.Sprintf("a column from 1 to %d", l.cols))
		}
		s.at += size
		v := 1.0
		if !l.pattern {
			s.more()
			if v, size = decimal.Float(s.text[s.at:]); size == 0 || !endsField(s.text[s.at+size]) {
				return 0, s.expected(aNumber)
			}
			s.at += size
		}
		if s.more() {
			return 0, s.expected("the end of the line")
		}
		s.at++
		entries++
		if c.add(i-1, j-1, v); l.mirror != 0 && i != j {
			c.add(j-1, i-1, l.mirror*v)
		}
	}
	return entries, nil
}

// writeCoordinates writes a preamble, the three sizes with gap between them, and the cells.
func writeCoordinates(ctx context.Context, w io.Writer, out *output, preamble string, gap rune) error {
	m, err := dsm.AsMatrix(ctx, out.Vectors)
	if err != nil {
		return err
	}
	head := fmt.Appendf(nil, "%s%d%c%d%c%d\n", preamble, out.rows, gap, out.cols, gap, m.NNZ())
	return writeRows(ctx, w, head, sparseSpans(m), func(b []byte, i int) []byte {
		var digits [12]byte
		row := append(strconv.AppendInt(digits[:0], int64(i)+1, 10), ' ')
		columns, values := m.Row(i)
		for k, j := range columns {
			b = strconv.AppendInt(append(b, row...), int64(j)+1, 10)
			b = append(appendNumber(append(b, ' '), values[k]), '\n')
		}
		return b
	})
}
