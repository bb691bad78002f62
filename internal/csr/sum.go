package csr

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/semspace/semspace/internal/kernel"
)

// A Term is a sparse row times a factor.
type Term struct {
	Factor  float64
	Columns []int32
	Values  []float64
	Mask    []uint64 // optional; see [Summer.Mask]
}

// A Summer adds up sparse rows of one width, reusing its buffers. It adds in the
// order given.
type Summer struct {
	Cols int

	sums   []float64 // by column, zero between calls
	marks  []uint64  // a bit for each column, zero between calls
	flags  []byte
	keys   []uint64
	values []float64
}

func (s *Summer) words() int { return (s.Cols + 63) / 64 }

// Mask returns the columns as a bit set if there are so many that a term is
// faster with one, and otherwise nil.
func (s *Summer) Mask(columns []int32) []uint64 {
	if len(columns) < 2*s.words()+8 {
		return nil
	}
	mask := make([]uint64, s.words())
	mark(mask, columns)
	return mask
}

func mark(marks []uint64, columns []int32) {
	for _, j := range columns {
		marks[j>>6] |= 1 << (j & 63)
	}
}

// A method is a way to find the columns of a sum.
type method int

const (
	bySorting  method = iota // the cells are too few to pay for a scan of the marks
	byMarking                // a bit is set for each column
	byScanning               // setting the bits would cost more than visiting every column
)

func (s *Summer) method(terms []Term) method {
	cells := 0
	for i := range terms {
		if terms[i].Mask != nil {
			return byMarking
		}
		cells += len(terms[i].Columns)
	}
	switch {
	case cells <= s.words()/32:
		return bySorting
	case cells < s.Cols/2:
		return byMarking
	}
	return byScanning
}

// markAll sets the marks of all the terms.
func (s *Summer) markAll(terms []Term) {
	if s.marks == nil {
		s.marks = make([]uint64, s.words())
	}
	for i := range terms {
		if mask := terms[i].Mask; mask == nil {
			mark(s.marks, terms[i].Columns)
		} else {
			for w, marks := 0, s.marks[:len(mask)]; w < len(mask); w++ {
				marks[w] |= mask[w]
			}
		}
	}
}

// sortAll lists the cells by column, and within a column in the order given.
func (s *Summer) sortAll(terms []Term) {
	s.keys, s.values = s.keys[:0], s.values[:0]
	for _, t := range terms {
		for k, j := range t.Columns {
			s.keys = append(s.keys, uint64(uint32(j))<<32|uint64(len(s.values)))
			s.values = append(s.values, t.Factor*t.Values[k])
		}
	}
	slices.Sort(s.keys)
}

// Count returns the number of distinct columns in the terms.
func (s *Summer) Count(terms []Term) (n int) {
	switch s.method(terms) {
	case bySorting:
		s.sortAll(terms)
		return len(slices.CompactFunc(s.keys, func(a, b uint64) bool { return a>>32 == b>>32 }))
	case byScanning:
		s.flags = append(s.flags[:0], make([]byte, s.Cols)...)
		flags := s.flags
		for i := range terms {
			for _, j := range terms[i].Columns {
				flags[j] = 1
			}
		}
		return bytes.Count(flags, []byte{1})
	}
	s.markAll(terms)
	for _, word := range s.marks {
		n += bits.OnesCount64(word)
	}
	clear(s.marks)
	return n
}

// Sum writes the nonzero cells of the sum of the terms, by rising column, and
// returns their number. The result needs room for [Summer.Count] cells. A term may
// list its columns in any order and more than once, and may share that room.
func (s *Summer) Sum(terms []Term, columns []int32, values []float64) int {
	method := s.method(terms)
	if method == bySorting {
		return s.sumSorted(terms, columns, values)
	}
	if s.sums == nil {
		s.sums = make([]float64, s.Cols)
	}
	for i := range terms {
		scatter(s.sums, terms[i].Factor, terms[i].Columns, terms[i].Values)
	}
	if method == byScanning {
		return drainAll(s.sums, columns, values)
	}
	s.markAll(terms)
	return drainMarked(s.sums, s.marks, columns, values)
}

//go:noinline
func scatter(sums []float64, factor float64, columns []int32, values []float64) {
	values = values[:len(columns)]
	for k, j := range columns {
		sums[j] += factor * values[k]
	}
}

// drainAll moves the nonzero sums out.
func drainAll(sums []float64, columns []int32, values []float64) (n int) {
	values = values[:len(columns)]
	for j, sum := range sums {
		if uint(n) >= uint(len(columns)) {
			break
		}
		columns[n], values[n] = int32(j), sum
		n += kernel.Nonzero(sum)
	}
	clear(sums)
	return n
}

// drainMarked is drainAll for the marked columns. It clears the marks.
//
//go:noinline
func drainMarked(sums []float64, marks []uint64, columns []int32, values []float64) (n int) {
	values = values[:len(columns)]
	for w, word := range marks {
		for ; word != 0; word &= word - 1 {
			j := w<<6 + bits.TrailingZeros64(word)
			if sum := sums[j]; sum != 0 {
				columns[n], values[n], sums[j] = int32(j), sum, 0
				n++
			}
		}
	}
	clear(marks)
	return n
}

func (s *Summer) sumSorted(terms []Term, columns []int32, values []float64) (n int) {
	s.sortAll(terms)
	for k := 0; k < len(s.keys); {
		j, sum := s.keys[k]>>32, 0.0
		for ; k < len(s.keys) && s.keys[k]>>32 == j; k++ {
			sum += s.values[uint32(s.keys[k])]
		}
		columns[n], values[n] = int32(j), sum
		n += kernel.Nonzero(sum)
	}
	return n
}

// CountMerged is [Summer.Count] for two lists of rising columns.
func CountMerged(a, b []int32) int {
	if len(a) > len(b) {
		a, b = b, a
	}
	n, q := len(b), 0
	for _, j := range a {
		for q < len(b) && b[q] < j {
			q++
		}
		if q < len(b) && b[q] == j {
			q++
		} else {
			n++
		}
	}
	return n
}

// Merge is [Summer.Sum] for two terms whose columns rise and whose factors are 1.
// The result needs memory of its own.
func Merge(a, b Term, columns []int32, values []float64) (n int) {
	p, q := 0, 0
	ac, bc, av, bv := a.Columns, b.Columns, a.Values[:len(a.Columns)], b.Values[:len(b.Columns)]
	values = values[:len(columns)]
	for uint(p) < uint(len(ac)) && uint(q) < uint(len(bc)) {
		switch i, j := ac[p], bc[q]; {
		case i < j:
			columns[n], values[n] = i, av[p]
			p, n = p+1, n+1
		case i > j:
			columns[n], values[n] = j, bv[q]
			q, n = q+1, n+1
		default:
			if sum := av[p] + bv[q]; sum != 0 {
				columns[n], values[n] = i, sum
				n++
			}
			p, q = p+1, q+1
		}
	}
	if q < len(bc) {
		ac, av, p = bc, bv, q
	}
	copy(values[n:], av[p:])
	return n + copy(columns[n:], ac[p:])
}
