package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of the arguments of a screen, which package kernel describes.
const (
	panelRows = 64
	panelStep = 4 * panelRows // bytes that hold four codes, or one float32, of every row

	rowScale, rowBias, rowLength, rowError = 0, panelStep, 2 * panelStep, 3 * panelStep

	queryOffset, queryScale, queryLength, queryError, queryFloor, querySize = 0, 4, 8, 12, 16, 20
)

// search emits the kernels of the similarity search.
func (set instructionSet) search() {
	target{set, 8}.folds()
	if set == avx2 {
		target{set, 8}.addPostings()
	}
	for _, queries := range []int{1, 6} {
		target{set, 4}.screen(queries, false)
		if set == avx512 {
			target{set, 4}.screen(queries, true)
		}
	}
}

// screen emits the byte products of a panel of rows and one or six queries, and
// the bounds that follow from them. Without VNNI a product takes three instructions.
func (t target) screen(queries int, vnni bool) {
	name := fmt.Sprint("screen", queries)
	if vnni {
		name += "VNNI"
	}
	r := t.function(name, "func(high *[6][64]T, passed *[6]uint64, rows []uint8, panel *[4][64]T, codes []int8, queries [][5]T, depth int)")
	vectors := panelStep / t.width // of rows, in one pass
	if queries > 1 {
		vectors = t.tileLines * t.perLine()
	}
	sums, code, product := r.grid(queries, vectors), r.one(), r.one()
	var row []reg.VecPhysical
	if queries > 1 {
		row = r.take(vectors)
	}
	var ones operand.Op
	if !vnni {
		table := asm.GLOBL(name+"Ones"+t.name, asm.RODATA|asm.NOPTR)
		for i := 0; i < t.width; i += 8 {
			asm.DATA(i, operand.U64(0x0001_0001_0001_0001))
		}
		ones = table
	}
	high, passed, panel, terms := integer("high"), integer("passed"), integer("panel"), base("queries")

	for first := 0; first < panelStep; first += vectors * t.width {
		term := func(q, offset int) operand.Mem { return at(terms).Offset(q*querySize + offset) }
		for q, sums := range sums {
			t.broadcast(term(q, queryOffset), code)
			for _, sum := range sums {
				asm.VCVTPS2DQ(code, sum)
			}
		}
		rows, depth := base("rows"), integer("depth")
		codes, pointers := sixRows(base("codes"), depth)
		if first == 0 {
			for offset := 0; offset < 4*panelStep; offset += line {
				asm.PREFETCHT0(at(panel).Offset(offset))
			}
		}
		repeat(fmt.Sprint("depth", first), copyOf(depth), 4, func() {
			if first == 0 { // a few queries wait for memory, not for arithmetic
				for offset := 0; offset < panelStep; offset += line {
					asm.PREFETCHT0(at(rows).Offset(streamAhead + offset))
				}
			}
			t.load(at(rows).Offset(first), row)
			for q, sums := range sums {
				asm.VPBROADCASTD(codes(q), code)
				for v, sum := range sums {
					unsigned := product
					if queries == 1 {
						t.move(t.vector(at(rows), v), unsigned)
					} else {
						unsigned = row[v]
					}
					if vnni {
						asm.VPDPBUSD(code, unsigned, sum)
						continue
					}
					asm.VPMADDUBSW(code, unsigned, product)
					asm.VPMADDWD(ones, product, product)
					asm.VPADDD(product, sum, sum)
				}
			}
			advance(4, pointers...)
			advance(panelStep, rows)
		})

		for q, sums := range sums {
			// with visits the sums, and one array of the panel, with a term of the query in code.
			with := func(offset, array int, visit func(v int, sum reg.VecPhysical, array operand.Mem)) {
				t.broadcast(term(q, offset), code)
				for v, sum := range sums {
					visit(first+v*t.width, sum, t.vector(at(panel).Offset(array+first), v))
				}
			}
			with(queryScale, rowScale, func(_ int, sum reg.VecPhysical, scale operand.Mem) {
				asm.VCVTDQ2PS(sum, sum)
				t.mul(scale, sum, sum)
				asm.VFMADD213PS(scale.Offset(rowBias-rowScale), code, sum)
			})
			addError := func(_ int, sum reg.VecPhysical, array operand.Mem) { t.mulAdd(array, code, sum) }
			with(queryError, rowLength, addError)
			with(queryLength, rowError, addError)
			with(queryFloor, 0, func(offset int, sum reg.VecPhysical, _ operand.Mem) {
				t.move(sum, at(high).Offset(q*panelStep+offset))
				bits := at(passed).Offset(q*8 + offset/32)
				if t.width == 64 {
					asm.VCMPPS(notLess, code, sum, reg.K1)
					asm.KMOVW(reg.K1, bits)
					return
				}
				mask := asm.GP32()
				asm.VCMPPS(notLess, code, sum, sum)
				asm.VMOVMSKPS(sum, mask)
				asm.MOVB(mask.As8(), bits)
			})
		}
	}
	finish()
}
