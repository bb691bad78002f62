//go:build amd64 && !purego

package kernel

import "golang.org/x/sys/cpu"

// accelerated honours GODEBUG=cpu.avx512f=off and the like, through x/sys/cpu.
func accelerated() []*implementation {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return nil
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL:
		return []*implementation{&avx512, &avx2}
	}
	return []*implementation{&avx2}
}

var avx512 = implementation{
	name: "AVX-512",
	single: Set[float32]{
		gather: gatherF32AVX512, scatter: scatterF32AVX512, gram: gramF32AVX512,
		tiles: []tileFunc[float32]{tile1F32AVX512, tile2F32AVX512, tile3F32AVX512, tile4F32AVX512},
		inner: innerF32AVX512, combine: combineF32AVX512,
		dot: dotF32AVX512, axpy: axpyF32AVX512, rotate: rotateF32AVX512, copyLines: copyLinesF32AVX512,
	},
	double: Set[float64]{
		gather: gatherF64AVX512, scatter: scatterF64AVX512, gram: gramF64AVX512,
		tiles: []tileFunc[float64]{tile1F64AVX512, tile2F64AVX512, tile3F64AVX512, tile4F64AVX512},
		inner: innerF64AVX512, combine: combineF64AVX512,
		dot: dotF64AVX512, axpy: axpyF64AVX512, rotate: rotateF64AVX512, copyLines: copyLinesF64AVX512,
	},
	narrow: convertF32AVX512, widen: convertF64AVX512,
	symmetricStep: symmetricStepF64AVX512, rotateStrip: rotateStripF64AVX512, reflectStrip: reflectStripF64AVX512,
}

var avx2 = implementation{
	name: "AVX2",
	single: Set[float32]{
		gather: gatherF32AVX2, scatter: scatterF32AVX2, gram: gramF32AVX2,
		tiles: []tileFunc[float32]{tile1F32AVX2},
		inner: innerF32AVX2, combine: combineF32AVX2,
		dot: dotF32AVX2, axpy: axpyF32AVX2, rotate: rotateF32AVX2, copyLines: copyLinesF32AVX2,
	},
	double: Set[float64]{
		gather: gatherF64AVX2, scatter: scatterF64AVX2, gram: gramF64AVX2,
		tiles: []tileFunc[float64]{tile1F64AVX2},
		inner: innerF64AVX2, combine: combineF64AVX2,
		dot: dotF64AVX2, axpy: axpyF64AVX2, rotate: rotateF64AVX2, copyLines: copyLinesF64AVX2,
	},
	narrow: convertF32AVX2, widen: convertF64AVX2,
	symmetricStep: symmetricStepF64AVX2, rotateStrip: rotateStripF64AVX2, reflectStrip: reflectStripF64AVX2,
}
