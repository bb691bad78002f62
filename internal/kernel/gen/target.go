package main

import (
	"fmt"
	"strings"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// line is the size of a cache line, and of one row of a block, in bytes.
const line = 64

type instructionSet struct {
	name      string
	width     int // bytes in a vector register
	registers int
	tileLines int // lines in the widest tile whose sums fit the registers
}

var (
	avx2   = instructionSet{name: "AVX2", width: 32, registers: 16, tileLines: 1}
	avx512 = instructionSet{name: "AVX512", width: 64, registers: 32, tileLines: 4}
)

// A target is an instruction set and the size of an element in bytes.
type target struct {
	instructionSet
	size int
}

func (t target) lanes() int   { return line / t.size }
func (t target) perLine() int { return line / t.width }

// function opens a kernel; T in the signature stands for the element type. It
// returns the vector registers, which kernels share out by hand because avo's
// allocator would give AVX2 code registers that only AVX-512 has.
func (t target) function(name, signature string) *registers {
	bits := t.size * 8
	asm.TEXT(fmt.Sprintf("%sF%d%s", name, bits, t.name), asm.NOSPLIT, strings.ReplaceAll(signature, "T", fmt.Sprint("float", bits)))
	asm.Pragma("noescape")
	return &registers{target: t}
}

func finish() {
	asm.VZEROUPPER()
	asm.RET()
}

type registers struct {
	target
	used int
}

func (r *registers) one() reg.VecPhysical {
	if r.used == r.registers {
		panic("out of vector registers")
	}
	spec := reg.S256
	if r.width == 64 {
		spec = reg.S512
	}
	r.used++
	return reg.Vector.Lookup(reg.Index(r.used-1), spec).(reg.VecPhysical)
}

func (r *registers) take(n int) []reg.VecPhysical {
	taken := make([]reg.VecPhysical, n)
	for i := range taken {
		taken[i] = r.one()
	}
	return taken
}

func (r *registers) grid(rows, cols int) [][]reg.VecPhysical {
	grid := make([][]reg.VecPhysical, rows)
	for i := range grid {
		grid[i] = r.take(cols)
	}
	return grid
}

// pick emits the form of an instruction that suits the element type.
func (t target) pick(single, double func(...operand.Op), ops ...operand.Op) {
	if t.size == 4 {
		single(ops...)
	} else {
		double(ops...)
	}
}

func (t target) move(from, to operand.Op)      { t.pick(asm.VMOVUPS, asm.VMOVUPD, from, to) }
func (t target) broadcast(from, to operand.Op) { t.pick(asm.VBROADCASTSS, asm.VBROADCASTSD, from, to) }
func (t target) add(x, sum operand.Op)         { t.pick(asm.VADDPS, asm.VADDPD, x, sum, sum) }
func (t target) mul(x, y, to operand.Op)       { t.pick(asm.VMULPS, asm.VMULPD, x, y, to) }
func (t target) mulAdd(x, y, sum operand.Op)   { t.pick(asm.VFMADD231PS, asm.VFMADD231PD, x, y, sum) }
func (t target) mulSub(x, y, sum operand.Op)   { t.pick(asm.VFNMADD231PS, asm.VFNMADD231PD, x, y, sum) }

func (t target) zero(rows ...[]reg.VecPhysical) {
	for _, row := range rows {
		for _, r := range row {
			asm.VXORPS(r, r, r)
		}
	}
}

// vector returns the address of the i-th vector from m.
func (t target) vector(m operand.Mem, i int) operand.Mem { return m.Offset(i * t.width) }

func (t target) load(from operand.Mem, row []reg.VecPhysical) {
	for i, r := range row {
		t.move(t.vector(from, i), r)
	}
}

func (t target) store(row []reg.VecPhysical, to operand.Mem) {
	for i, r := range row {
		t.move(r, t.vector(to, i))
	}
}

// total leaves the sum of the elements of sum in its lowest one. Both registers
// must be among the first sixteen.
func (t target) total(sum, scratch reg.VecPhysical) {
	if t.width == 64 {
		asm.VEXTRACTF64X4(operand.U8(1), sum, scratch.AsY())
		t.add(scratch.AsY(), sum.AsY())
	}
	asm.VEXTRACTF128(operand.U8(1), sum.AsY(), scratch.AsX())
	t.add(scratch.AsX(), sum.AsX())
	if t.size == 4 {
		asm.VHADDPS(sum.AsX(), sum.AsX(), sum.AsX())
		asm.VHADDPS(sum.AsX(), sum.AsX(), sum.AsX())
	} else {
		asm.VHADDPD(sum.AsX(), sum.AsX(), sum.AsX())
	}
}

// scalar broadcasts a parameter.
func (t target) scalar(name string, to reg.VecPhysical) {
	asm.Load(asm.Param(name), to.AsX())
	t.broadcast(to.AsX(), to)
}
