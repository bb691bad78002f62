package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPS and VCMPPD.
const (
	less     = operand.U8(1)
	notEqual = operand.U8(4)
	notLess  = operand.U8(5)
)

// A folder emits a kernel that combines one term for each pair of elements of two float64 vectors.
type folder struct {
	*registers
	table   operand.Mem    // of constants
	offsets map[uint64]int // of each constant in the table
	spare   reg.VecPhysical
	mask    reg.VecPhysical // AVX2's stand-in for a mask register
}

func (t target) folder(name, extra string) *folder {
	return t.withConstants(name, "func(x, y []T"+extra+") T")
}

// withConstants opens a kernel of any signature that has a folder's table and masks.
func (t target) withConstants(name, signature string) *folder {
	r := t.function(name, signature)
	f := &folder{registers: r, offsets: map[uint64]int{}, spare: r.one(), mask: r.one()}
	f.table = asm.GLOBL(name+"Constants"+t.name, asm.RODATA|asm.NOPTR)
	for i := range 8 { // four words from here on mask the tail of a vector in AVX2
		asm.DATA(8*i, operand.I64(int64(i/4-1)))
	}
	return f
}

// bits loads a constant, which lasts until the next one is loaded.
func (f *folder) bits(b uint64) reg.VecPhysical {
	if _, ok := f.offsets[b]; !ok {
		f.offsets[b] = line + 8*len(f.offsets)
		asm.DATA(f.offsets[b], operand.U64(b))
	}
	f.broadcast(f.table.Offset(f.offsets[b]), f.spare)
	return f.spare
}

func (f *folder) constant(v float64) reg.VecPhysical { return f.bits(math.Float64bits(v)) }

func (f *folder) abs(v reg.VecPhysical) { asm.VANDPD(f.bits(math.MaxInt64), v, v) }

// gap sets to to |x − y|.
func (f *folder) gap(x, y, to reg.VecPhysical) {
	asm.VSUBPD(y, x, to)
	f.abs(to)
}

// test compares v with a constant, for keep.
func (f *folder) test(v reg.VecPhysical, predicate operand.U8, limit float64) {
	if f.width == 64 {
		asm.VCMPPD(predicate, f.constant(limit), v, reg.K1)
	} else {
		asm.VCMPPD(predicate, f.constant(limit), v, f.mask)
	}
}

// keep copies the elements for which the last test held, and clears the others.
func (f *folder) keep(from, to reg.VecPhysical) {
	if f.width == 64 {
		asm.VMOVAPD_Z(from, reg.K1, to)
	} else {
		asm.VANDPD(f.mask, from, to)
	}
}

// loop emits the body of the kernel. Term may overwrite x and y, and merge joins two sums.
func (f *folder) loop(unroll int, merge func(...operand.Op), term func(x, y, sum reg.VecPhysical)) {
	sums, a, b := f.take(unroll), f.one(), f.one()
	x, y, count := base("x"), base("y"), length("x")
	f.zero(sums)
	for i, rounds := range []int{unroll, 1}[:min(unroll, 2)] {
		repeat(fmt.Sprint("vectors", i), count, rounds*f.width/8, func() {
			for round := range rounds {
				f.move(f.vector(at(x), round), a)
				f.move(f.vector(at(y), round), b)
				term(a, b, sums[round])
			}
			advance(rounds*f.width, x, y)
		})
	}
	asm.TESTQ(count, count)
	asm.JZ(operand.LabelRef("total"))
	if word := asm.GP64(); f.width == 64 {
		asm.XORL(word.As32(), word.As32())
		asm.BTSQ(count, word)
		asm.DECQ(word)
		asm.KMOVW(word.As32(), reg.K1)
		asm.VMOVUPD_Z(at(x), reg.K1, a)
		asm.VMOVUPD_Z(at(y), reg.K1, b)
	} else {
		asm.LEAQ(f.table.Offset(32), word)
		asm.NEGQ(count)
		f.move(indexed(word, count, 8), f.mask)
		asm.VMASKMOVPD(at(x), f.mask, a)
		asm.VMASKMOVPD(at(y), f.mask, b)
	}
	term(a, b, sums[unroll-1])
	asm.Label("total")
	sum := sums[0]
	for _, s := range sums[1:] {
		merge(s, sum, sum)
	}
	if f.width == 64 {
		asm.VEXTRACTF64X4(operand.U8(1), sum, a.AsY())
		merge(a.AsY(), sum.AsY(), sum.AsY())
	}
	asm.VEXTRACTF128(operand.U8(1), sum.AsY(), a.AsX())
	merge(a.AsX(), sum.AsX(), sum.AsX())
	asm.VUNPCKHPD(sum.AsX(), sum.AsX(), a.AsX())
	merge(a.AsX(), sum.AsX(), sum.AsX())
	asm.Store(sum.AsX(), asm.ReturnIndex(0))
	finish()
}

// folds emits the kernels behind Fold and PowerGap.
func (t target) folds() {
	t.folder("foldProduct", "").loop(4, asm.VADDPD, func(x, y, sum reg.VecPhysical) { t.mulAdd(x, y, sum) })
	t.folder("foldSquaredGap", "").loop(4, asm.VADDPD, func(x, y, sum reg.VecPhysical) {
		asm.VSUBPD(y, x, x)
		t.mulAdd(x, x, sum)
	})
	t.foldGap("foldGap", asm.VADDPD)
	t.foldGap("foldLargestGap", asm.VMAXPD)
	t.foldChoice("foldLesser", asm.VMINPD)
	t.foldChoice("foldGreater", asm.VMAXPD)
	t.foldRelativeGap()
	t.foldDivergence()
	t.wholePowerGap()
	t.powerGap()
}

func (t target) foldGap(name string, merge func(...operand.Op)) {
	f := t.folder(name, "")
	magnitude := f.bits(math.MaxInt64)
	f.loop(4, merge, func(x, y, sum reg.VecPhysical) {
		asm.VSUBPD(y, x, x)
		asm.VANDPD(magnitude, x, x)
		merge(x, sum, sum)
	})
}

func (t target) foldChoice(name string, choose func(...operand.Op)) {
	t.folder(name, "").loop(4, asm.VADDPD, func(x, y, sum reg.VecPhysical) {
		choose(y, x, x)
		t.add(x, sum)
	})
}

func (t target) foldRelativeGap() {
	f := t.folder("foldRelativeGap", "")
	gap := f.one()
	f.loop(1, asm.VADDPD, func(x, y, sum reg.VecPhysical) {
		f.gap(x, y, gap)
		f.abs(x)
		f.abs(y)
		t.add(y, x)
		f.test(x, notEqual, 0)
		asm.VDIVPD(x, gap, gap)
		f.keep(gap, gap)
		t.add(gap, sum)
	})
}

func (t target) foldDivergence() {
	f := t.folder("foldDivergence", "")
	total, share, scratch := f.one(), f.one(), f.take(6)
	f.loop(1, asm.VADDPD, func(x, y, sum reg.VecPhysical) {
		asm.VADDPD(x, y, total)
		asm.VMAXPD(f.constant(0x1p-1022), total, total)
		for _, v := range []reg.VecPhysical{x, y} {
			asm.VADDPD(v, v, share)
			asm.VDIVPD(total, share, share)
			f.log(share, scratch)
			t.mul(share, v, v)
		}
		t.add(y, x)
		t.add(x, sum)
	})
}

// wholePowerGap emits Σ (scale·|x − y|)ᵖ for a whole p ≥ 1, by multiplication.
func (t target) wholePowerGap() {
	f := t.folder("wholePowerGap", ", scale T, p int")
	scale, p, uses := f.one(), integer("p"), 0
	t.scalar("scale", scale)
	asm.DECQ(p)
	f.loop(1, asm.VADDPD, func(x, y, sum reg.VecPhysical) {
		f.gap(x, y, x)
		t.mul(scale, x, x)
		t.move(x, y)
		uses++
		repeat(fmt.Sprint("power", uses), copyOf(p), 1, func() { t.mul(x, y, y) })
		t.add(y, sum)
	})
}

// powerGap emits Σ (scale·|x − y|)ᵖ as exp(p·ln).
func (t target) powerGap() {
	const lift = 0x1p54 // makes a subnormal number normal
	f := t.folder("powerGap", ", scale, p T")
	scale, p, gap, scratch := f.one(), f.one(), f.one(), f.take(6)
	t.scalar("scale", scale)
	t.scalar("p", p)
	f.loop(1, asm.VADDPD, func(x, y, sum reg.VecPhysical) {
		f.gap(x, y, gap)
		t.mul(scale, gap, gap)
		f.test(gap, less, 0x1p-1022)
		f.keep(f.constant(lift), x)
		asm.VFMADD213PD(gap, gap, x)
		f.keep(f.constant(-math.Log(lift)), y)
		f.log(x, scratch)
		t.add(y, x)
		t.mul(p, x, x)
		f.exp(x, scratch)
		f.test(gap, notEqual, 0)
		f.keep(x, x)
		t.add(x, sum)
	})
}

// polynomial returns the register in which it leaves Σ coefficient(i)·xⁱ for i up
// to degree. It sums three interleaved parts, whose latencies overlap.
func (f *folder) polynomial(x reg.VecPhysical, scratch []reg.VecPhysical, degree int, coefficient func(i int) float64) reg.VecPhysical {
	cube, parts := scratch[0], scratch[1:4]
	f.mul(x, x, cube)
	f.mul(x, cube, cube)
	for i := degree; i >= 0; i-- {
		if c := f.constant(coefficient(i)); i > degree-len(parts) {
			f.move(c, parts[i%3])
		} else {
			asm.VFMADD213PD(c, cube, parts[i%3])
		}
	}
	f.mulAdd(x, parts[2], parts[1])
	f.mulAdd(x, parts[1], parts[0])
	return parts[0]
}

// log replaces a normal v > 0 by its logarithm, and a smaller one by about −709.
// With v = 2ᵏ·m for m near 1, ln v = k·ln 2 + 2·artanh((m − 1)/(m + 1)).
func (f *folder) log(v reg.VecPhysical, scratch []reg.VecPhysical) {
	k, z := scratch[0], scratch[1]
	least := math.Float64bits(math.Sqrt2 / 2)
	asm.VPADDQ(f.bits(math.Float64bits(1)-least), v, v)
	asm.VPSRLQ(operand.U8(52), v, k)
	asm.VORPD(f.constant(0x1p52), k, k)
	asm.VSUBPD(f.constant(0x1p52+1023), k, k)
	asm.VANDPD(f.bits(1<<52-1), v, v)
	asm.VPADDQ(f.bits(least), v, v)
	one := f.constant(1)
	asm.VADDPD(one, v, z)
	asm.VSUBPD(one, v, v)
	asm.VDIVPD(z, v, v)
	f.mul(v, v, z)
	series := f.polynomial(z, scratch[2:], 9, func(i int) float64 { return 2 / float64(2*i+1) })
	f.mul(series, v, v)
	f.mulAdd(f.constant(math.Ln2), k, v)
}

// exp replaces v by its exponential. With v = n·ln 2 + r for a whole n, that is
// 2ⁿ·exp r. The power of two comes in two halves, to overflow and underflow properly.
func (f *folder) exp(v reg.VecPhysical, scratch []reg.VecPhysical) {
	n, half := scratch[0], scratch[1]
	round := func(from reg.VecPhysical, factor float64, to reg.VecPhysical) {
		f.mul(f.constant(factor), from, to)
		magic := f.constant(0x1.8p52)
		f.add(magic, to)
		asm.VSUBPD(magic, to, to)
	}
	asm.VMAXPD(f.constant(-760), v, v)
	asm.VMINPD(f.constant(720), v, v)
	round(v, math.Log2E, n)
	f.mulSub(f.constant(math.Ln2), n, v)
	series := f.polynomial(v, scratch[2:], 12, func(i int) float64 { return 1 / math.Gamma(float64(i+1)) })
	round(n, 0.5, half)
	asm.VSUBPD(half, n, n)
	for _, exponent := range []reg.VecPhysical{half, n} {
		f.add(f.constant(0x1p52+1023), exponent)
		asm.VPSLLQ(operand.U8(52), exponent, exponent)
	}
	f.mul(half, series, v)
	f.mul(n, v, v)
}
