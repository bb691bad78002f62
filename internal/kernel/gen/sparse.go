package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sparse emits a pass over CSR rows. For row i, gathering sets line i of mid to
// Σ value·x[column], and scattering adds value·mid[i] to each sum[column].
// Doing both while the row is in cache applies AᵀA for one read of A.
func (t target) sparse(name string, gather, scatter bool) {
	const unroll, cellsAhead = 4, 256
	r := t.function(name, "func(offsets []int, columns []int32, values, x, mid, sum []T, ahead int)")
	offsets, rows := base("offsets"), length("offsets")
	columns, values, mid := base("columns"), base("values"), base("mid")
	upcoming := integer("ahead")
	asm.LEAQ(indexed(columns, upcoming, 4), upcoming)
	sums, value, scratch := r.grid(unroll, t.perLine()), r.one(), r.take(t.perLine())

	// eachCell calls visit with value loaded and the address of the cell's line of block.
	eachCell := func(block string, visit func(round int, target operand.Mem)) {
		lines, cell, count := base(block), asm.GP64(), asm.GP64()
		asm.MOVQ(at(offsets), cell)
		asm.MOVQ(at(offsets).Offset(8), count)
		asm.SUBQ(cell, count)
		lineOf := func(list reg.Register, round int) operand.Mem {
			j := asm.GP64()
			asm.MOVL(indexed(list, cell, 4).Offset(4*round), j.As32())
			asm.SHLQ(operand.U8(6), j)
			return indexed(lines, j, 1)
		}
		unrolled("cells_"+block, count, unroll, func(rounds int) {
			if rounds > 1 && (block == "x" || !gather) {
				// Amid the scattered lines, the processor does not keep these two streams ahead.
				asm.PREFETCHT0(indexed(columns, cell, 4).Offset(cellsAhead * 4))
				asm.PREFETCHT0(indexed(values, cell, t.size).Offset(cellsAhead * t.size))
			}
			for round := range rounds {
				asm.PREFETCHT0(lineOf(upcoming, round))
				t.broadcast(indexed(values, cell, t.size).Offset(t.size*round), value)
				visit(round, lineOf(columns, round))
			}
			advance(rounds, cell)
		})
	}

	asm.DECQ(rows)
	repeat("rows", rows, 1, func() {
		if gather {
			t.zero(sums...)
			eachCell("x", func(round int, from operand.Mem) {
				for v, sum := range sums[round] {
					t.mulAdd(t.vector(from, v), value, sum)
				}
			})
			for v := range t.perLine() {
				t.add(sums[1][v], sums[0][v])
				t.add(sums[3][v], sums[2][v])
				t.add(sums[2][v], sums[0][v])
			}
			t.store(sums[0], at(mid))
		} else {
			t.load(at(mid), sums[0])
		}
		if scatter {
			eachCell("sum", func(_ int, to operand.Mem) {
				t.load(to, scratch)
				for v, s := range scratch {
					t.mulAdd(sums[0][v], value, s)
				}
				t.store(scratch, to)
			})
		}
		advance(8, offsets)
		advance(line, mid)
	})
	finish()
}
