package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// stripLines is the width of a strip of eigenvectors.
const stripLines = 4

// symmetricStep emits a −= v·wᵀ + w·vᵀ and then y += a·x, in one pass over the
// lower triangle of a, two rows at a time. The line that holds the diagonal is
// kept whole, so it adds to y only by rows.
func (t target) symmetricStep() {
	const rows = 2
	r := t.function("symmetricStep", "func(a []T, stride, n int, v, w, x, y []T)")
	dots, cell := r.take(rows), r.one()
	vi, wi, xi := r.take(rows), r.take(rows), r.take(rows)
	vj, wj, xj, yj := r.one(), r.one(), r.one(), r.one()
	a := []reg.Register{base("a"), asm.GP64()}
	stride, v, w, x, y := t.bytes("stride"), base("v"), base("w"), base("x"), base("y")
	i, j := asm.GP64(), asm.GP64()

	oneLine := func(mirror bool) {
		for k := range t.perLine() {
			column := func(p reg.Register) operand.Mem { return t.vector(indexed(p, j, t.size), k) }
			t.move(column(v), vj)
			t.move(column(w), wj)
			t.move(column(x), xj)
			if mirror {
				t.move(column(y), yj)
			}
			for row := range rows {
				t.move(column(a[row]), cell)
				t.mulSub(vi[row], wj, cell)
				t.mulSub(wi[row], vj, cell)
				t.move(cell, column(a[row]))
				t.mulAdd(cell, xj, dots[row])
				if mirror {
					t.mulAdd(cell, xi[row], yj)
				}
			}
			if mirror {
				t.move(yj, column(y))
			}
		}
		advance(t.lanes(), j)
	}

	asm.XORQ(i, i)
	repeat("rows", integer("n"), rows, func() {
		own := func(p reg.Register, row int) operand.Mem { return indexed(p, i, t.size).Offset(row * t.size) }
		asm.LEAQ(indexed(a[0], stride, 1), a[1])
		for row := range rows {
			t.broadcast(own(v, row), vi[row])
			t.broadcast(own(w, row), wi[row])
			t.broadcast(own(x, row), xi[row])
		}
		t.zero(dots)
		asm.XORQ(j, j)
		repeat("lines", copyOf(i), t.lanes(), func() { oneLine(true) })
		oneLine(false)
		for row, dot := range dots {
			t.total(dot, cell)
			asm.VADDSD(own(y, row), dot.AsX(), dot.AsX())
			asm.VMOVSD(dot.AsX(), own(y, row))
		}
		asm.LEAQ(indexed(a[0], stride, rows), a[0])
		advance(rows, i)
	})
	finish()
}

// rotateStrip emits a chain of plane rotations of neighbouring rows. The row
// that one rotation hands to the next stays in registers.
func (t target) rotateStrip() {
	r := t.function("rotateStrip", "func(strip, rotations []T)")
	carried, c, s, next, done := r.take(stripLines*t.perLine()), r.one(), r.one(), r.one(), r.one()
	row, rotation := base("strip"), base("rotations")
	t.load(at(row), carried)
	repeat("rotations", length("rotations"), 2, func() {
		t.broadcast(at(rotation), c)
		t.broadcast(at(rotation).Offset(t.size), s)
		for k, x := range carried {
			t.move(t.vector(at(row).Offset(stripLines*line), k), next)
			t.mul(next, s, done)
			t.mulAdd(x, c, done)
			t.move(done, t.vector(at(row), k))
			t.mul(next, c, next)
			asm.VFNMADD213PD(next, s, x)
		}
		advance(stripLines*line, row)
		advance(2*t.size, rotation)
	})
	t.store(carried, at(row))
	finish()
}

// reflectStrip emits strip −= x·(xᵀ·strip).
func (t target) reflectStrip() {
	r := t.function("reflectStrip", "func(strip, x []T)")
	sums, factor, v := r.take(stripLines*t.perLine()), r.one(), r.one()
	eachRow := func(label string, visit func(cells operand.Mem, sum reg.VecPhysical)) {
		row, x := base("strip"), base("x")
		repeat(label, length("x"), 1, func() {
			t.broadcast(at(x), factor)
			for k, sum := range sums {
				visit(t.vector(at(row), k), sum)
			}
			advance(stripLines*line, row)
			advance(t.size, x)
		})
	}
	t.zero(sums)
	eachRow("project", func(cells operand.Mem, sum reg.VecPhysical) { t.mulAdd(cells, factor, sum) })
	eachRow("subtract", func(cells operand.Mem, sum reg.VecPhysical) {
		t.move(cells, v)
		t.mulSub(sum, factor, v)
		t.move(v, cells)
	})
	finish()
}
