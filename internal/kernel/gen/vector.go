package main

import (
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
