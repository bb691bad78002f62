package csr

import (
	"math"
	"math/bits"
	"slices"
)

// A Term is a sparse row times a factor.
type Term struct {
	Factor  float64
	Columns []int32
	Values  []float64
	Mask    []uint64 // optional; see [Summer.Mask]
}

// A Summer adds up sparse rows of one width, reusing its buffers. It adds in the
// order given, so the result does not depend on the method that it picks.
type Summer struct {
	Cols int

	sums   []float64 // by column, zero between calls
	marks  []uint64  // a bit for each column, zero between calls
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

// few reports whether sorting the cells is faster than a scan over all the marks.
func (s *Summer) few(terms []Term) bool {
	cells := 0
	for i := range terms {
		cells += len(terms[i].Columns)
	}
	return cells <= s.words()/32
}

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
	if s.few(terms) {
		s.sortAll(terms)
		return len(slices.CompactFunc(s.keys, func(a, b uint64) bool { return a>>32 == b>>32 }))
	}
	s.markAll(terms)
	for _, word := range s.marks {
		n += bits.OnesCount64(word)
	}
	clear(s.marks)
	return n
}

// Sum writes the nonzero cells of the sum of the terms, by rising column, and
// returns their number. A term may list its columns in any order and more than
// once, and may share the memory of the result.
func (s *Summer) Sum(terms []Term, columns []int32, values []float64) (n int) {
	if s.few(terms) {
		return s.sumSorted(terms, columns, values)
	}
	if s.sums == nil {
		s.sums = make([]float64, s.Cols)
	}
	s.markAll(terms)
	for i := range terms {
		scatter(s.sums, terms[i].Factor, terms[i].Columns, terms[i].Values)
	}
	sums := s.sums
	for w, word := range s.marks {
		for ; word != 0; word &= word - 1 {
			j := w<<6 + bits.TrailingZeros64(word)
			columns[n], values[n] = int32(j), sums[j]
			n += Nonzero(sums[j])
			sums[j] = 0
		}
	}
	clear(s.marks)
	return n
}

//go:noinline
func scatter(sums []float64, factor float64, columns []int32, values []float64) {
	values = values[:len(columns)]
	for k, j := range columns {
		sums[j] += float64(factor * values[k]) // rounded, as in sortAll, and not fused
	}
}

func (s *Summer) sumSorted(terms []Term, columns []int32, values []float64) (n int) {
	s.sortAll(terms)
	for k := 0; k < len(s.keys); {
		j, sum := s.keys[k]>>32, 0.0
		for ; k < len(s.keys) && s.keys[k]>>32 == j; k++ {
			sum += s.values[uint32(s.keys[k])]
		}
		columns[n], values[n] = int32(j), sum
		n += Nonzero(sum)
	}
	return n
}

// Nonzero returns 0 for a zero and otherwise 1, without a branch to mispredict.
func Nonzero(v float64) int { return int(-(math.Float64bits(v) &^ (1 << 63)) >> 63) }

// Merge is [Summer.Sum] for two terms whose columns rise and whose factors are 1.
// The result needs memory of its own, with room for both.
func Merge(a, b Term, columns []int32, values []float64) (n int) {
	p, q := 0, 0
	ac, bc, av, bv := a.Columns, b.Columns, a.Values[:len(a.Columns)], b.Values[:len(b.Columns)]
	values = values[:len(columns)]
	for uint(p) < uint(len(ac)) && uint(q) < uint(len(bc)) {
		// Which row comes next is unpredictable, so masks stand in for branches.
		i, j := int(ac[p]), int(bc[q])
		takeA, takeB := (i-j-1)>>63, (j-i-1)>>63
		sum := math.Float64frombits(math.Float64bits(av[p])&uint64(takeA)) + math.Float64frombits(math.Float64bits(bv[q])&uint64(takeB))
		columns[n], values[n] = int32(j+(i-j)&takeA), sum
		if sum != 0 {
			n++
		}
		p, q = p-takeA, q-takeB
	}
	if q < len(bc) {
		ac, av, p = bc, bv, q
	}
	copy(values[n:], av[p:])
	return n + copy(columns[n:], ac[p:])
}
