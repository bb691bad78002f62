package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// factor emits the kernels of the non-negative factorizations.
func (set instructionSet) factor() {
	t := target{set, 4}
	t.ratios()
	t.spread()
	t.rescale()
	t.sweep()
	t.extrapolate()
	if set == avx2 {
		t.transpose()
	}
	target{set, 8}.weightedLog()
}

// cellGroup is the number of cells whose sums are reduced and divided together.
const cellGroup = 4

// A cellLoop walks the cells of a row, and across the factors of their columns.
type cellLoop struct {
	target
	cell, width reg.Register // width is in bytes
	labels      int
}

func (t target) cellLoop() *cellLoop {
	l := &cellLoop{target: t, cell: asm.GP64(), width: length("x")}
	asm.XORQ(l.cell, l.cell)
	asm.SHLQ(operand.U8(2), l.width)
	return l
}

func (l *cellLoop) label() string {
	l.labels++
	return fmt.Sprint("part", l.labels)
}

// current returns the address of the current cell in the named slice.
func (l *cellLoop) current(slice string) operand.Mem { return indexed(base(slice), l.cell, 4) }

// factorsOf returns pointers to the factors of n columns of a list, from the current cell on.
func (l *cellLoop) factorsOf(list string, n int) []reg.Register {
	columns, factors := l.current(list), base("factors")
	rows := make([]reg.Register, n)
	for i := range rows {
		j := asm.GP64()
		asm.MOVL(columns.Offset(4*i), j.As32())
		asm.IMULQ(l.width, j)
		asm.ADDQ(factors, j)
		rows[i] = j
	}
	return rows
}

// across emits a loop over the bytes of a factor.
func (l *cellLoop) across(step int, body func(offset reg.Register)) {
	offset, top := asm.GP64(), l.label()
	asm.XORQ(offset, offset)
	asm.Label(top)
	body(offset)
	advance(step, offset)
	asm.CMPQ(offset, l.width)
	asm.JL(operand.LabelRef(top))
}

// each emits body for groups of cells, each after a prefetch of as many upcoming factors.
func (l *cellLoop) each(body func(rows []reg.Register)) {
	unrolled("cells", length("columns"), cellGroup, func(n int) {
		skip, left := l.label(), length("upcoming")
		asm.SUBQ(l.cell, left)
		asm.CMPQ(left, operand.U8(n))
		asm.JL(operand.LabelRef(skip))
		upcoming := l.factorsOf("upcoming", n)
		l.across(line, func(offset reg.Register) {
			for _, row := range upcoming {
				asm.PREFETCHT0(indexed(row, offset, 1))
			}
		})
		asm.Label(skip)
		body(l.factorsOf("columns", n))
		advance(n, l.cell)
	})
}

// ratios emits, for each cell with the factor f, ratio = value / (x·f + guard) and sum += ratio·f.
func (t target) ratios() {
	r := t.function("ratios", "func(sum, ratios, x, factors []T, columns []int32, values []T, upcoming []int32, guard T)")
	dots, v, guard := r.take(cellGroup), r.one(), r.one()
	t.scalar("guard", guard)
	l := t.cellLoop()
	l.each(func(rows []reg.Register) {
		dots, x := dots[:len(rows)], base("x")
		t.zero(dots)
		l.across(t.width, func(offset reg.Register) {
			t.move(indexed(x, offset, 1), v)
			for i, row := range rows {
				t.mulAdd(indexed(row, offset, 1), v, dots[i])
			}
		})
		first := dots[0].AsX()
		if len(rows) == 1 {
			t.total(dots[0], v)
			asm.VADDSS(guard.AsX(), first, first)
			asm.VMOVSS(l.current("values"), v.AsX())
			asm.VDIVSS(first, v.AsX(), v.AsX())
			asm.VMOVSS(v.AsX(), l.current("ratios"))
		} else {
			t.fourTotals(dots, v)
			t.add(guard.AsX(), first)
			t.move(l.current("values"), v.AsX())
			asm.VDIVPS(first, v.AsX(), v.AsX())
			t.move(v.AsX(), l.current("ratios"))
		}
		for i, ratio := range dots {
			asm.VPERMILPS(operand.U8(i), v.AsX(), ratio.AsX())
			t.broadcast(ratio.AsX(), ratio)
		}
		sum := base("sum")
		l.across(t.width, func(offset reg.Register) {
			t.move(indexed(sum, offset, 1), v)
			for i, row := range rows {
				t.mulAdd(indexed(row, offset, 1), dots[i], v)
			}
			t.move(v, indexed(sum, offset, 1))
		})
	})
	finish()
}

// fourTotals leaves the totals of four registers in the lowest elements of the first.
func (t target) fourTotals(sums []reg.VecPhysical, scratch reg.VecPhysical) {
	for i := 0; i < 4; i += 2 {
		asm.VUNPCKHPS(sums[i+1], sums[i], scratch)
		asm.VUNPCKLPS(sums[i+1], sums[i], sums[i])
		t.add(scratch, sums[i])
	}
	asm.VUNPCKHPD(sums[2], sums[0], scratch)
	asm.VUNPCKLPD(sums[2], sums[0], sums[0])
	t.add(scratch, sums[0])
	t.foldToFour(asm.VADDPS, sums[0], scratch)
}

// foldToFour combines the groups of four elements of v into the lowest one.
func (t target) foldToFour(combine func(...operand.Op), v, scratch reg.VecPhysical) {
	if t.width == 64 {
		asm.VEXTRACTF64X4(operand.U8(1), v, scratch.AsY())
		combine(scratch.AsY(), v.AsY(), v.AsY())
	}
	asm.VEXTRACTF128(operand.U8(1), v.AsY(), scratch.AsX())
	combine(scratch.AsX(), v.AsX(), v.AsX())
}

// spread emits f += weight·x for the factor f of each cell.
func (t target) spread() {
	r := t.function("spread", "func(factors, x []T, columns []int32, weights []T, upcoming []int32)")
	weights, v, sum := r.take(cellGroup), r.one(), r.one()
	l := t.cellLoop()
	l.each(func(rows []reg.Register) {
		from, x := l.current("weights"), base("x")
		for i := range rows {
			t.broadcast(from.Offset(4*i), weights[i])
		}
		l.across(t.width, func(offset reg.Register) {
			t.move(indexed(x, offset, 1), v)
			for i, row := range rows {
				t.move(indexed(row, offset, 1), sum)
				t.mulAdd(v, weights[i], sum)
				t.move(sum, indexed(row, offset, 1))
			}
		})
	})
	finish()
}

// rescale emits x = max(floor, x·sum·scale) and sum = 0, and returns the largest sum·scale.
func (t target) rescale() {
	r := t.function("rescale", "func(x, sum, scale []T, floor T) T")
	peak, v, floor, zero := r.one(), r.one(), r.one(), r.one()
	t.scalar("floor", floor)
	t.zero([]reg.VecPhysical{peak, zero})
	x, sum, scale := base("x"), base("sum"), base("scale")
	repeat("vectors", length("x"), t.width/t.size, func() {
		t.move(at(sum), v)
		t.move(zero, at(sum))
		t.mul(at(scale), v, v)
		asm.VMAXPS(v, peak, peak)
		t.mul(at(x), v, v)
		asm.VMAXPS(floor, v, v)
		t.move(v, at(x))
		advance(t.width, x, sum, scale)
	})
	t.foldToFour(asm.VMAXPS, peak, v)
	for _, swap := range []uint8{0b01001110, 0b10110001} {
		asm.VPERMILPS(operand.U8(swap), peak.AsX(), v.AsX())
		asm.VMAXPS(v.AsX(), peak.AsX(), peak.AsX())
	}
	asm.Store(peak.AsX(), asm.ReturnIndex(0))
	finish()
}

// sweep emits the kernel behind Sweep, on rows of four lines.
func (t target) sweep() {
	const row, chains = 4 * line, 8
	r := t.function("sweep", "func(x, b, g, moved []T, n int)")
	vectors := row / t.width
	sums, v, old, zero := r.grid(chains/vectors, vectors), r.one(), r.one(), r.one()
	t.zero([]reg.VecPhysical{zero})
	x, b, g, moved, n := base("x"), base("b"), base("g"), base("moved"), integer("n")
	out := copyOf(x)
	repeat("unknowns", copyOf(n), 1, func() {
		t.broadcast(at(g).Offset(t.size), v)
		for i, sum := range sums[0] {
			t.broadcast(at(g), sum)
			t.mulAdd(t.vector(at(b), i), v, sum)
		}
		advance(2*t.size, g)
		t.zero(sums[1:]...)
		from := copyOf(x)
		unrolled("terms", copyOf(n), 4, func(rounds int) {
			for round := range rounds {
				t.broadcast(at(g).Offset(round*t.size), v)
				for i, sum := range sums[round%len(sums)] {
					t.mulAdd(t.vector(at(from).Offset(round*row), i), v, sum)
				}
			}
			advance(rounds*row, from)
			advance(rounds*t.size, g)
		})
		for i, sum := range sums[0] {
			for _, others := range sums[1:] {
				t.add(others[i], sum)
			}
			asm.VMAXPS(zero, sum, sum)
			asm.VSUBPS(t.vector(at(out), i), sum, old)
			t.move(sum, t.vector(at(out), i))
			t.move(t.vector(at(moved), i), v)
			t.mulAdd(old, old, v)
			t.move(v, t.vector(at(moved), i))
		}
		advance(row, out, b)
	})
	finish()
}

// extrapolate emits x, y = y, max(least·y, y + momentum·(y − x)).
func (t target) extrapolate() {
	r := t.function("extrapolate", "func(x, y []T, momentum, least T)")
	momentum, least, v, step := r.one(), r.one(), r.one(), r.one()
	t.scalar("momentum", momentum)
	t.scalar("least", least)
	t.eachVector(func(_ int, x, y operand.Mem) {
		t.move(y, v)
		asm.VSUBPS(x, v, step)
		t.move(v, x)
		asm.VFMADD213PS(v, momentum, step)
		t.mul(least, v, v)
		asm.VMAXPS(step, v, v)
		t.move(v, y)
	})
	finish()
}

// transpose emits the transposition of eight rows, four columns at a time.
// Loads and stores bound it, so one kernel serves AVX-512 too.
func (t target) transpose() {
	r := t.function("transpose", "func(dst []T, dstRow int, src []T, srcRow, cols int)")
	in, mixed := r.take(4), r.take(4)
	dst, dstRow, src, srcRow := base("dst"), t.bytes("dstRow"), base("src"), t.bytes("srcRow")
	repeat("quarters", integer("cols"), 4, func() {
		from := copyOf(src)
		for i := range 8 {
			if i < 4 {
				t.move(at(from), in[i].AsX())
			} else {
				asm.VINSERTF128(operand.U8(1), at(from), in[i-4], in[i-4])
			}
			asm.ADDQ(srcRow, from)
		}
		for i := 0; i < 4; i += 2 {
			asm.VUNPCKLPS(in[i+1], in[i], mixed[i/2])
			asm.VUNPCKHPS(in[i+1], in[i], mixed[2+i/2])
		}
		for i, v := range in {
			[]func(...operand.Op){asm.VUNPCKLPD, asm.VUNPCKHPD}[i%2](mixed[i|1], mixed[i&^1], v)
			t.move(v, at(dst))
			asm.ADDQ(dstRow, dst)
		}
		advance(4*t.size, src)
	})
	finish()
}

// weightedLog emits Σ x·ln y.
func (t target) weightedLog() {
	f := t.folder("weightedLog", "")
	scratch := f.take(6)
	f.loop(1, asm.VADDPD, func(x, y, sum reg.VecPhysical) {
		f.log(y, scratch)
		t.mulAdd(x, y, sum)
	})
}
