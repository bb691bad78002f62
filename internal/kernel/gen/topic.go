package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// drawTopics emits the Gibbs draw of each token of a batch. One pass forms the odds
// and their running sums down each lane. A prefix sum across the lanes picks the
// lane, and that lane's running sums pick the topic, so no branch depends on chance.
func (t target) drawTopics() {
	r := t.function("drawTopics", "func(drawn []int32, odds, totals, uniform []T, docs, words []int32, topics []uint16, weights []T, "+
		"docCounts, wordCounts, alpha, scale, spike, running []T, eta T, ahead int)")
	lanes := t.width / t.size
	eta, zero, weight, sum, own, x, y := r.one(), r.one(), r.one(), r.one(), r.one(), r.one(), r.one()
	constant := func(element func(lane int) operand.Constant) reg.VecPhysical {
		v := r.one()
		table := asm.GLOBL(fmt.Sprint("drawTopics", t.name, "Table", r.used), asm.RODATA|asm.NOPTR)
		for lane := range lanes {
			asm.DATA(4*lane, element(lane))
		}
		t.move(table, v)
		return v
	}
	var shifts, masks []reg.VecPhysical
	for by := 1; by < lanes; by *= 2 {
		shifts = append(shifts, constant(func(lane int) operand.Constant { return operand.U32(max(0, lane-by)) }))
		masks = append(masks, constant(func(lane int) operand.Constant { return operand.F32(min(1, max(0, lane-by+1))) }))
	}
	last := constant(func(int) operand.Constant { return operand.U32(lanes - 1) })
	t.scalar("eta", eta)
	t.zero([]reg.VecPhysical{zero})

	// Pointers stand at the ends of their rows, and offsets rise from −width to 0.
	token, width := asm.GP64(), length("alpha")
	asm.XORQ(token, token)
	asm.SHLQ(operand.U8(2), width)
	end := func(slice string) reg.Register {
		p := base(slice)
		asm.ADDQ(width, p)
		return p
	}
	row := func(counts, list string, token reg.Register) reg.Register {
		p := base(list)
		asm.MOVL(indexed(p, token, 4), p.(reg.GPVirtual).As32())
		asm.IMULQ(width, p)
		asm.ADDQ(end(counts), p)
		return p
	}
	across := func(label string, body func(of func(reg.Register) operand.Mem)) {
		offset := copyOf(width)
		asm.NEGQ(offset)
		asm.Label(label)
		body(func(p reg.Register) operand.Mem { return indexed(p, offset, 1) })
		advance(t.width, offset)
		asm.JL(operand.LabelRef(label))
	}
	odds, running := base("odds"), end("running")

	asm.Label("token")
	upcoming := integer("ahead")
	asm.ADDQ(token, upcoming)
	nextDoc, nextWord := row("docCounts", "docs", upcoming), row("wordCounts", "words", upcoming)
	doc, word := row("docCounts", "docs", token), row("wordCounts", "words", token)
	spike, topic := end("spike"), asm.GP64()
	asm.MOVWQZX(indexed(base("topics"), token, 2), topic)
	asm.NEGQ(topic)
	asm.ADDQ(width, spike)
	asm.LEAQ(indexed(spike, topic, 4), spike)
	t.broadcast(indexed(base("weights"), token, 4), weight)
	asm.ADDQ(width, odds)
	alpha, scale := end("alpha"), end("scale")
	t.zero([]reg.VecPhysical{sum})
	across("odds", func(of func(reg.Register) operand.Mem) {
		asm.PREFETCHT0(of(nextDoc))
		asm.PREFETCHT0(of(nextWord))
		t.mul(of(spike), weight, own)
		t.move(of(doc), x)
		t.move(of(word), y)
		for _, count := range []reg.VecPhysical{x, y} {
			asm.VSUBPS(own, count, count)
			asm.VMAXPS(zero, count, count)
		}
		t.add(of(alpha), x)
		t.add(eta, y)
		t.mul(of(scale), y, y)
		t.mul(x, y, y)
		t.move(y, of(odds))
		t.add(y, sum)
		t.move(sum, of(running))
	})

	prefix, threshold := x, y
	t.move(sum, prefix)
	for step, shift := range shifts {
		asm.VPERMPS(prefix, shift, own)
		t.mulAdd(own, masks[step], prefix)
	}
	asm.VPERMPS(prefix, last, threshold)
	asm.VMOVSS(threshold.AsX(), indexed(base("totals"), token, 4))
	t.broadcast(indexed(base("uniform"), token, 4), own)
	t.mul(own, threshold, threshold)
	const atMost = operand.U8(2)
	lane := asm.GP64()
	if t.width == 64 {
		asm.VCMPPS(atMost, threshold, prefix, reg.K1)
		asm.KMOVW(reg.K1, lane.As32())
	} else {
		asm.VCMPPS(atMost, threshold, prefix, own)
		asm.VMOVMSKPS(own, lane.As32())
	}
	asm.POPCNTL(lane.As32(), lane.As32())
	asm.ANDL(operand.U8(lanes-1), lane.As32())
	asm.VSUBPS(sum, prefix, prefix)
	asm.VSUBPS(prefix, threshold, threshold)
	asm.VMAXPS(zero, threshold, threshold)
	t.move(threshold, at(running))

	// Numbers that are not negative compare as their bits do.
	column, rest, passed := asm.GP64(), asm.GP32(), asm.GP64()
	asm.LEAQ(indexed(running, lane, 4), column)
	asm.MOVL(at(column), rest)
	asm.XORL(passed.As32(), passed.As32())
	across("pick", func(of func(reg.Register) operand.Mem) {
		asm.CMPL(rest, of(column))
		asm.SBBQ(operand.I8(-1), passed)
	})
	asm.IMUL3Q(operand.U8(lanes), passed, passed)
	asm.ADDQ(lane, passed)
	asm.MOVL(passed.As32(), indexed(base("drawn"), token, 4))
	asm.INCQ(token)
	asm.CMPQ(token, length("drawn"))
	asm.JL(operand.LabelRef("token"))
	finish()
}
