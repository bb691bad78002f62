package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func base(slice string) reg.Register   { return asm.Load(asm.Param(slice).Base(), asm.GP64()) }
func length(slice string) reg.Register { return asm.Load(asm.Param(slice).Len(), asm.GP64()) }
func integer(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

func at(pointer reg.Register) operand.Mem { return operand.Mem{Base: pointer} }

func indexed(pointer, index reg.Register, scale int) operand.Mem {
	return operand.Mem{Base: pointer, Index: index, Scale: uint8(scale)}
}

func copyOf(r reg.Register) reg.Register {
	c := asm.GP64()
	asm.MOVQ(r, c)
	return c
}

func advance(bytes int, pointers ...reg.Register) {
	for _, p := range pointers {
		asm.ADDQ(operand.I32(bytes), p)
	}
}

// repeat emits a loop that runs body and takes step from count for as long as
// count is at least step. The remainder is left in count.
func repeat(label string, count reg.Register, step int, body func()) {
	asm.SUBQ(operand.U32(step), count)
	asm.JL(operand.LabelRef(label + "_done"))
	asm.Label(label)
	body()
	asm.SUBQ(operand.U32(step), count)
	asm.JGE(operand.LabelRef(label))
	asm.Label(label + "_done")
	asm.ADDQ(operand.U32(step), count)
}

// unrolled emits count rounds of a loop, most of them in groups of factor.
// Body emits the given number of rounds.
func unrolled(label string, count reg.Register, factor int, body func(rounds int)) {
	repeat(label, count, factor, func() { body(factor) })
	repeat(label+"_rest", count, 1, func() { body(1) })
}

// when emits body to run only if the named bool parameter is true.
func when(flag string, body func()) {
	set := asm.Load(asm.Param(flag), asm.GP8())
	asm.TESTB(set, set)
	asm.JZ(operand.LabelRef("not_" + flag))
	body()
	asm.Label("not_" + flag)
}
