package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// addPostings emits sums[rows[k] − top] += factor·values[k]. Gather and scatter
// instructions are slower than scalar ones here, so one kernel serves AVX-512 too.
func (t target) addPostings() {
	const unroll, ahead = 8, 128
	r := t.function("addPostings", "func(sums []T, top int, rows []int32, values []T, factor T, nextRows []int32, nextValues []T)")
	factor, loaded := r.one().AsX(), r.take(unroll)
	asm.Load(asm.Param("factor"), factor)
	nextRows, nextValues := base("nextRows"), base("nextValues")
	for k := 0; k < ahead; k += line / 8 {
		asm.PREFETCHT0(at(nextValues).Offset(8 * k))
		if 4*k%line == 0 {
			asm.PREFETCHT0(at(nextRows).Offset(4 * k))
		}
	}
	sums, top, rows, values := base("sums"), t.bytes("top"), base("rows"), base("values")
	asm.SUBQ(top, sums)
	unrolled("postings", length("rows"), unroll, func(rounds int) {
		if rounds > 1 {
			asm.PREFETCHT0(at(rows).Offset(4 * ahead))
			asm.PREFETCHT0(at(values).Offset(8 * ahead))
		}
		// All loads come before all stores, for the reason that package csr gives.
		places := make([]reg.GPVirtual, rounds)
		for k := range places {
			places[k] = asm.GP64()
			asm.MOVL(at(rows).Offset(4*k), places[k].As32())
		}
		sum := func(k int) operand.Mem { return indexed(sums, places[k], 8) }
		for k := range places {
			asm.VMOVSD(sum(k), loaded[k].AsX())
			asm.VFMADD231SD(at(values).Offset(8*k), factor, loaded[k].AsX())
		}
		for k := range places {
			asm.VMOVSD(loaded[k].AsX(), sum(k))
		}
		advance(4*rounds, rows)
		advance(8*rounds, values)
	})
	finish()
}
