package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// cells emits the kernels that rewrite or move the cells of a sparse matrix.
func (set instructionSet) cells() {
	t := target{set, 8}
	t.multiply()
	t.positiveLogs()
	t.inspect()
	if set == avx512 {
		t.copyNonzero()
	} else { // they are scalar, and so serve both sets
		target{set, 4}.place()
		t.place()
	}
}

// rewrite emits the body of a kernel that sets each element of y from the same
// element of x and, if it is an input too, of y. Term leaves the result in x.
func (f *folder) rewrite(readsY bool, term func(x, y reg.VecPhysical)) {
	a, b, tail := f.one(), f.one(), f.one()
	x, y, count := base("x"), base("y"), length("x")
	repeat("vectors", count, f.width/8, func() {
		if f.move(at(x), a); readsY {
			f.move(at(y), b)
		}
		term(a, b)
		f.move(a, at(y))
		advance(f.width, x, y)
	})
	asm.TESTQ(count, count)
	asm.JZ(operand.LabelRef("end"))
	load := func(from operand.Mem, to reg.VecPhysical) { asm.VMASKMOVPD(from, tail, to) }
	store := func() { asm.VMASKMOVPD(a, tail, at(y)) }
	if word := asm.GP64(); f.width == 64 {
		asm.XORL(word.As32(), word.As32())
		asm.BTSQ(count, word)
		asm.DECQ(word)
		asm.KMOVW(word.As32(), reg.K2)
		load = func(from operand.Mem, to reg.VecPhysical) { asm.VMOVUPD_Z(from, reg.K2, to) }
		store = func() { asm.VMOVUPD(a, reg.K2, at(y)) }
	} else {
		asm.LEAQ(f.table.Offset(32), word)
		asm.NEGQ(count)
		f.move(indexed(word, count, 8), tail)
	}
	if load(at(x), a); readsY {
		load(at(y), b)
	}
	term(a, b)
	store()
	asm.Label("end")
	finish()
}

func (t target) multiply() {
	f := t.withConstants("multiply", "func(x, y []T, factor T)")
	factor := f.one()
	t.scalar("factor", factor)
	f.rewrite(false, func(x, _ reg.VecPhysical) { t.mul(factor, x, x) })
}

func (t target) positiveLogs() {
	const greater = operand.U8(14)
	f := t.withConstants("positiveLogs", "func(x, y []T, shift, floor T)")
	shift, floor, scratch := f.one(), f.one(), f.take(6)
	t.scalar("shift", shift)
	t.scalar("floor", floor)
	f.rewrite(true, func(x, y reg.VecPhysical) {
		f.log(x, scratch)
		t.add(shift, y)
		asm.VSUBPD(y, x, x)
		if t.width == 64 {
			asm.VCMPPD(greater, floor, x, reg.K1)
		} else {
			asm.VCMPPD(greater, floor, x, f.mask)
		}
		f.keep(x, x)
	})
}

// inspect emits what inspectGo does, for whole lines.
func (t target) inspect() {
	f := t.withConstants("inspect", "func(x []T) (carries, borrows uint64)")
	constant := func(bits uint64) reg.VecPhysical {
		r := f.one()
		t.move(f.bits(bits), r)
		return r
	}
	steps, magnitude := []reg.VecPhysical{constant(1 << 52), constant(math.MaxUint64)}, constant(math.MaxInt64)
	seen, v, stepped, x := f.take(2), f.one(), f.one(), base("x")
	t.zero(seen)
	repeat("lines", length("x"), t.lanes(), func() {
		for i := range t.perLine() {
			asm.VANDPD(t.vector(at(x), i), magnitude, v)
			for k, step := range steps {
				asm.VPADDQ(step, v, stepped)
				asm.VORPD(stepped, seen[k], seen[k])
			}
		}
		advance(line, x)
	})
	for k, all := range seen {
		signs := asm.GP64()
		if t.width == 64 {
			asm.VPMOVQ2M(all, reg.K1)
			asm.KMOVW(reg.K1, signs.As32())
		} else {
			asm.VMOVMSKPD(all, signs.As32())
		}
		asm.Store(signs, asm.ReturnIndex(k))
	}
	finish()
}

// copyNonzero emits a loop over whole lines that may write a line past the cells it keeps.
func (t target) copyNonzero() {
	r := t.function("copyNonzero", "func(toColumns []int32, toValues []T, columns []int32, values []T) int")
	zero, v, j := r.one(), r.one(), r.one().AsY()
	toColumns, toValues, columns, values := base("toColumns"), base("toValues"), base("columns"), base("values")
	kept, found := asm.GP64(), asm.GP64()
	asm.XORL(kept.As32(), kept.As32())
	asm.VXORPS(zero, zero, zero)
	repeat("lines", length("columns"), t.lanes(), func() {
		t.move(at(values), v)
		asm.VMOVDQU(at(columns), j)
		asm.VCMPPD(notEqual, zero, v, reg.K1)
		asm.VCOMPRESSPD_Z(v, reg.K1, v)
		asm.VPCOMPRESSD_Z(j, reg.K1, j)
		t.move(v, indexed(toValues, kept, 8))
		asm.VMOVDQU(j, indexed(toColumns, kept, 4))
		asm.KMOVW(reg.K1, found.As32())
		asm.POPCNTL(found.As32(), found.As32())
		asm.ADDQ(found, kept)
		advance(line, values)
		advance(line/2, columns)
	})
	asm.Store(kept, asm.ReturnIndex(0))
	finish()
}

// place emits what placeGo does. Nearly every store would miss the cache, so it
// fetches the places of the cell that is ahead cells on, and a little past them,
// where the next cell of that column will go.
func (t target) place() {
	t.function("place", "func(cursors []int, toColumns []int32, toValues []T, columns []int32, values []T, row, ahead int)")
	cursors, toColumns, toValues, columns, values := base("cursors"), base("toColumns"), base("toValues"), base("columns"), base("values")
	row, ahead := asm.GP64(), integer("ahead")
	asm.Load(asm.Param("row"), row)
	column, to, value := asm.GP64(), asm.GP64(), asm.GP64()
	move, held := asm.MOVQ, reg.Register(value)
	if t.size == 4 {
		move, held = asm.MOVL, value.As32()
	}
	repeat("cells", length("values"), 1, func() {
		asm.MOVL(indexed(columns, ahead, 4), column.As32())
		asm.MOVQ(indexed(cursors, column, 8), to)
		asm.PREFETCHT0(indexed(toColumns, to, 4).Offset(2 * 4))
		asm.PREFETCHT0(indexed(toValues, to, t.size).Offset(2 * t.size))
		asm.MOVL(at(columns), column.As32())
		move(at(values), held)
		asm.MOVQ(indexed(cursors, column, 8), to)
		asm.MOVL(row.As32(), indexed(toColumns, to, 4))
		move(held, indexed(toValues, to, t.size))
		asm.INCQ(to)
		asm.MOVQ(to, indexed(cursors, column, 8))
		advance(4, columns)
		advance(t.size, values)
	})
	asm.RET()
}
