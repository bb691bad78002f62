package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

const vectorUnroll = 4

// eachVector visits the whole lines of the slices x and y, a register at a time.
func (t target) eachVector(visit func(round int, x, y operand.Mem)) {
	x, y, count := base("x"), base("y"), length("x")
	for _, loop := range []struct {
		label   string
		vectors int
	}{{"many", vectorUnroll}, {"line", t.perLine()}} {
		repeat(loop.label, count, loop.vectors*t.width/t.size, func() {
			for round := range loop.vectors {
				visit(round, t.vector(at(x), round), t.vector(at(y), round))
			}
			advance(loop.vectors*t.width, x, y)
		})
	}
}

// dot emits x·y.
func (t target) dot() {
	r := t.function("dot", "func(x, y []T) T")
	sums, v := r.take(vectorUnroll), r.one()
	t.zero(sums)
	t.eachVector(func(round int, x, y operand.Mem) {
		t.move(x, v)
		t.mulAdd(y, v, sums[round])
	})
	t.add(sums[1], sums[0])
	t.add(sums[3], sums[2])
	t.add(sums[2], sums[0])
	t.total(sums[0], v)
	asm.Store(sums[0].AsX(), asm.ReturnIndex(0))
	finish()
}

// axpy emits y += alpha·x.
func (t target) axpy() {
	r := t.function("axpy", "func(alpha T, x, y []T)")
	alpha, v := r.one(), r.one()
	t.scalar("alpha", alpha)
	t.eachVector(func(_ int, x, y operand.Mem) {
		t.move(y, v)
		t.mulAdd(x, alpha, v)
		t.move(v, y)
	})
	finish()
}

// rotate emits x, y = c·x + s·y, c·y − s·x.
func (t target) rotate() {
	r := t.function("rotate", "func(x, y []T, c, s T)")
	c, s, oldX, oldY, v := r.one(), r.one(), r.one(), r.one(), r.one()
	t.scalar("c", c)
	t.scalar("s", s)
	t.eachVector(func(_ int, x, y operand.Mem) {
		t.move(x, oldX)
		t.move(y, oldY)
		t.mul(oldY, s, v)
		t.mulAdd(oldX, c, v)
		t.move(v, x)
		t.mul(oldY, c, v)
		t.mulSub(oldX, s, v)
		t.move(v, y)
	})
	finish()
}

// copyLines emits a copy of one line from each row. Rows that lie far apart
// defeat the processor's own prefetcher.
func (t target) copyLines() {
	const aheadLog2 = 4
	v := t.function("copyLines", "func(dst []T, dstRow int, src []T, srcRow, rows int)").take(t.perLine())
	dst, dstRow, src, srcRow := base("dst"), t.bytes("dstRow"), base("src"), t.bytes("srcRow")
	dstAhead, srcAhead := copyOf(dstRow), copyOf(srcRow)
	asm.SHLQ(operand.U8(aheadLog2), dstAhead)
	asm.SHLQ(operand.U8(aheadLog2), srcAhead)
	repeat("rows", integer("rows"), 1, func() {
		for _, upcoming := range []operand.Mem{indexed(src, srcAhead, 1), indexed(dst, dstAhead, 1)} {
			asm.PREFETCHT0(upcoming)
			asm.PREFETCHT0(upcoming.Offset(line - 1))
		}
		t.load(at(src), v)
		t.store(v, at(dst))
		asm.ADDQ(srcRow, src)
		asm.ADDQ(dstRow, dst)
	})
	finish()
}

// convert emits dst = factor·src over whole lines of float32, from the other
// precision to that of t. It multiplies in float64.
func (t target) convert() {
	other := target{t.instructionSet, 12 - t.size}
	wide := target{t.instructionSet, 8}
	r := t.function("convert", fmt.Sprintf("func(dst []T, src []float%d, factor float64)", 8*other.size))
	factor, v := r.one(), r.one()
	half := v.AsX()
	if t.width == 64 {
		half = v.AsY()
	}
	wide.scalar("factor", factor)
	dst, src, step := base("dst"), base("src"), t.width/8
	repeat("lines", length("src"), 16, func() {
		for i := 0; i < 16; i += step {
			from, to := at(src).Offset(i*other.size), at(dst).Offset(i*t.size)
			switch {
			case t.size == 8:
				asm.VCVTPS2PD(from, v)
				wide.mul(factor, v, v)
				t.move(v, to)
			case t.width == 64:
				wide.mul(from, factor, v)
				asm.VCVTPD2PS(v, half)
				t.move(half, to)
			default:
				wide.mul(from, factor, v)
				asm.VCVTPD2PSY(v, half)
				t.move(half, to)
			}
		}
		advance(16*other.size, src)
		advance(16*t.size, dst)
	})
	finish()
}
