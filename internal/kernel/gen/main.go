// Command gen writes the assembly kernels of package kernel. Each kernel is
// described once, against a [target], and emitted for every instruction set and
// precision. It is a module of its own so that avo never reaches a library user.
package main

import asm "github.com/mmcloughlin/avo/build"

func main() {
	asm.ConstraintExpr("amd64,!purego")
	for _, set := range []instructionSet{avx2, avx512} {
		for _, size := range []int{4, 8} {
			t := target{set, size}
			t.sparse("gather", true, false)
			t.sparse("scatter", false, true)
			t.sparse("gram", true, true)
			for lines := 1; lines <= set.tileLines; lines++ {
				t.tile(lines)
			}
			t.inner()
			t.combine()
			t.dot()
			t.axpy()
			t.rotate()
			t.copyLines()
			t.convert()
		}
		t := target{set, 8}
		t.symmetricStep()
		t.rotateStrip()
		t.reflectStrip()
		set.cells()
		set.search()
		set.factor()
		target{set, 4}.drawTopics()
	}
	asm.Generate()
}
