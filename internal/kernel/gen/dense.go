package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// outer holds a tile of sums in registers. Every dense product is a series of
// its steps, which differ only in where they find their operands.
type outer struct {
	target
	sums    [][]reg.VecPhysical
	row     []reg.VecPhysical
	factors []reg.VecPhysical
}

func (r *registers) outer(rows, lines int) outer {
	vectors := lines * r.perLine()
	return outer{r.target, r.grid(rows, vectors), r.take(vectors), r.take(2)}
}

// step adds factor(i)·row to each row i of the sums.
func (o outer) step(factor func(i int) operand.Mem, row operand.Mem) {
	o.load(row, o.row)
	for i, sums := range o.sums {
		if o.width == 64 && len(sums) == 1 {
			o.pick(asm.VFMADD231PS_BCST, asm.VFMADD231PD_BCST, factor(i), o.row[0], sums[0])
			continue
		}
		f := o.factors[i%2]
		o.broadcast(factor(i), f)
		for v, sum := range sums {
			o.mulAdd(o.row[v], f, sum)
		}
	}
}

func (o outer) addFrom(row func(i int) operand.Mem) {
	for i, sums := range o.sums {
		for v, sum := range sums {
			o.add(o.vector(row(i), v), sum)
		}
	}
}

func (o outer) storeTo(row func(i int) operand.Mem) {
	for i, sums := range o.sums {
		o.store(sums, row(i))
	}
}

// bytes loads a stride given in elements.
func (t target) bytes(name string) reg.Register {
	stride := integer(name)
	asm.SHLQ(operand.U8(t.size/4+1), stride)
	return stride
}

// sixRows addresses six rows with two pointers, which it also returns.
func sixRows(first, stride reg.Register) (row func(i int) operand.Mem, pointers []reg.Register) {
	fourth := asm.GP64()
	asm.LEAQ(indexed(first, stride, 2), fourth)
	asm.ADDQ(stride, fourth)
	pointers = []reg.Register{first, fourth}
	return func(i int) operand.Mem {
		if i%3 == 0 {
			return at(pointers[i/3])
		}
		return indexed(pointers[i/3], stride, i%3)
	}, pointers
}

// tile emits the inner kernel of the general product: six rows of c, the given
// number of lines wide, from a with any strides and from packed rows of b.
func (t target) tile(lines int) {
	const rows, prefetchSteps = 6, 8
	o := t.function(fmt.Sprint("tile", lines), "func(c []T, cRow int, a []T, aRow, aCol int, b []T, depth int, add bool)").outer(rows, lines)
	c, _ := sixRows(base("c"), t.bytes("cRow"))
	a, aPointers := sixRows(base("a"), t.bytes("aRow"))
	aCol, b := t.bytes("aCol"), base("b")
	for i := range rows {
		for l := range lines {
			asm.PREFETCHT0(c(i).Offset(l * line))
		}
	}
	t.zero(o.sums...)
	unrolled("depth", integer("depth"), 4, func(rounds int) {
		for round := range rounds {
			row := at(b).Offset(round * lines * line)
			for l := range lines {
				asm.PREFETCHT0(row.Offset((prefetchSteps*lines + l) * line))
			}
			o.step(a, row)
			for _, p := range aPointers {
				asm.ADDQ(aCol, p)
			}
		}
		advance(rounds*lines*line, b)
	})
	when("add", func() { o.addFrom(c) })
	o.storeTo(c)
	finish()
}

// streamAhead is how far ahead, in bytes, the block kernels fetch q, which comes from main memory.
const streamAhead = 4096

// inner emits c += qᵀ·w for two blocks. It works through runs of rows that stay
// in the first-level cache while each group of rows of c passes over them.
func (t target) inner() {
	const run = streamAhead / line
	rows := min(t.lanes(), t.registers/2/t.perLine())
	groups := t.lanes() / rows
	o := t.function("inner", "func(c, q, w []T, rows int)").outer(rows, 1)
	c, q, w, left := base("c"), base("q"), base("w"), integer("rows")
	upcoming := copyOf(q)
	advance(streamAhead, upcoming)
	asm.Label("runs")
	for group := range groups {
		qRow, wRow, count := copyOf(q), copyOf(w), asm.GP64()
		asm.MOVQ(operand.U32(run), count)
		asm.CMPQ(left, count)
		asm.CMOVQLT(left, count)
		t.zero(o.sums...)
		repeat(fmt.Sprint("group", group), count, 1, func() {
			asm.PREFETCHT0(at(upcoming))
			o.step(func(i int) operand.Mem { return at(qRow).Offset((group*rows + i) * t.size) }, at(wRow))
			advance(line, qRow, wRow)
			advance(line/groups, upcoming)
		})
		cRow := func(i int) operand.Mem { return at(c).Offset((group*rows + i) * line) }
		o.addFrom(cRow)
		o.storeTo(cRow)
	}
	advance(run*line, q, w)
	asm.SUBQ(operand.U32(run), left)
	asm.JG(operand.LabelRef("runs"))
	finish()
}

// combine emits w = q·c or w += q·c for two blocks, which may be the same, and
// a multiple of eight rows.
func (t target) combine() {
	rows := 8 / t.perLine()
	o := t.function("combine", "func(w, q, c []T, rows int, add bool)").outer(rows, 1)
	w, q, c := base("w"), base("q"), base("c")
	repeat("rows", integer("rows"), rows, func() {
		t.zero(o.sums...)
		for k := range t.lanes() {
			if every := t.lanes() / rows; k%every == 0 {
				asm.PREFETCHT0(at(q).Offset(streamAhead + k/every*line))
			}
			o.step(func(i int) operand.Mem { return at(q).Offset(i*line + k*t.size) }, at(c).Offset(k*line))
		}
		wRow := func(i int) operand.Mem { return at(w).Offset(i * line) }
		when("add", func() { o.addFrom(wRow) })
		o.storeTo(wRow)
		advance(rows*line, q, w)
	})
	finish()
}
