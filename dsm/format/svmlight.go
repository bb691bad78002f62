package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/decimal"
)

// svmlightRows are rows of an SVMlight file, with the indices as they are written.
type svmlightRows struct {
	ends    []int
	indices []int32
	values  []float64
	targets []string
	hasZero bool
	largest int
}

func readSVMlight(ctx context.Context, s *source) (dsm.Vectors, error) {
	if s.Cols < 0 {
		return nil, fmt.Errorf("the number of columns is %d", s.Cols)
	}
	all := svmlightRows{ends: []int{0}}
	err := parseBody(ctx, s, func(b *svmlightRows, text *scanner) error {
		*b = svmlightRows{ends: b.ends[:0], indices: b.indices[:0], values: b.values[:0]}
		for text.nextField() {
			if text.peek() != '#' {
				if err := b.parseRow(text, &s.ReadOptions); err != nil {
					return err
				}
			}
			text.skipLine()
		}
		return nil
	}, func(b *svmlightRows) error {
		for _, end := range b.ends {
			all.ends = append(all.ends, len(all.values)+end)
		}
		all.indices, all.values = extend(s, all.indices, b.indices, unclaimed), extend(s, all.values, b.values, unclaimed)
		all.targets, all.hasZero, all.largest = append(all.targets, b.targets...), all.hasZero || b.hasZero, max(all.largest, b.largest)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(all.ends) == 1 {
		return nil, errors.New("the file has no rows")
	}
	cols := all.largest
	if !s.ZeroBased.or(all.hasZero) {
		for k := range all.indices {
			all.indices[k]--
		}
	} else if len(all.indices) > 0 {
		cols++
	}
	if 0 < s.Cols && s.Cols < cols {
		return nil, fmt.Errorf("index %d lies outside the %d columns asked for", all.largest, s.Cols)
	}
	if s.OnTargets != nil {
		s.OnTargets(all.targets)
	}
	return dsm.NewMatrix(len(all.ends)-1, max(cols, s.Cols), all.ends, all.indices, all.values)
}

func (b *svmlightRows) parseRow(s *scanner, o *ReadOptions) error {
	start := s.at
	if target, _, _ := bytes.Cut(s.field(), []byte{'#'}); bytes.IndexByte(target, ':') < 0 {
		for class := range bytes.SplitSeq(target, []byte{','}) {
			if !isNumber(class) {
				return s.expected("a numeric target")
			}
		}
		s.at += len(target)
	}
	if s.more(); bytes.HasPrefix(s.text[s.at:], []byte("qid:")) {
		qid, _, _ := bytes.Cut(s.field(), []byte{'#'})
		s.at += len(qid)
	}
	if o.OnTargets != nil {
		b.targets = append(b.targets, string(bytes.Join(fieldsOf(s.text[start:s.at]), []byte{' '})))
	}
	previous := -1
	for s.more() && s.peek() != '#' {
		j, size := decimal.Uint(s.text[s.at:])
		colon := s.at + size
		if size == 0 || s.text[colon] != ':' {
			return s.expected("index:value")
		}
		v, size := decimal.Float(s.text[colon+1:])
		switch after := s.text[colon+1+size]; {
		case size == 0 || !endsField(after) && after != '#':
			return s.expected(aNumber + " after the colon")
		case j <= previous:
			return s.errorf("indices must ascend, but %d follows %d", j, previous)
		case j > math.MaxInt32:
			return s.errorf("index %s passes the limit of %d", s.text[s.at:colon], math.MaxInt32)
		case j == 0 && o.ZeroBased == No:
			return s.errorf("index 0 occurs where indices start at 1")
		case j == 0:
			b.hasZero = true
		}
		b.indices, b.values = append(b.indices, int32(j)), append(b.values, v)
		previous, s.at = j, colon+1+size
	}
	b.ends, b.largest = append(b.ends, len(b.values)), max(b.largest, previous)
	return nil
}

var svmlightTarget = regexp.MustCompile(`^([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?,?)*( ?qid:\d+)?$`)

func writeSVMlight(ctx context.Context, w io.Writer, out *output) error {
	if err := out.checkNotEmpty(); err != nil {
		return err
	}
	m, err := dsm.AsMatrix(ctx, out.Vectors)
	if err != nil {
		return err
	}
	if out.Targets != nil && len(out.Targets) != out.rows {
		return fmt.Errorf("%d targets for %d rows", len(out.Targets), out.rows)
	}
	for i, target := range out.Targets {
		if !isNumber([]byte(target)) && !svmlightTarget.MatchString(target) {
			return fmt.Errorf("the target %q of row %d is not numeric", target, i)
		}
	}
	// The file has no header, so a written zero keeps an empty last column.
	lastIsEmpty := true
	for i := 0; i < out.rows && lastIsEmpty; i++ {
		lastIsEmpty = m.At(i, out.cols-1) == 0
	}
	return writeRows(ctx, w, nil, sparseSpans(m), func(b []byte, i int) []byte {
		target := "0"
		if out.Targets != nil {
			target = out.Targets[i]
		}
		b = append(b, target...)
		columns, values := m.Row(i)
		for k, j := range columns {
			b = decimal.AppendUint(append(b, ' '), int(j)+1)
			b = decimal.AppendFloat(append(b, ':'), values[k])
		}
		if i == 0 && lastIsEmpty || target == "" && len(columns) == 0 { // a blank line is no row
			b = fmt.Appendf(b, " %d:0", out.cols)
		}
		return append(b, '\n')
	})
}
