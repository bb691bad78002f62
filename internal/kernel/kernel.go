// Package kernel holds the innermost loops of the library, in generated AVX2
// and AVX-512 assembly chosen at run time. Each has a twin in plain Go, which
// runs on other processors or with the build tag purego, and is the oracle in
// tests. Kernels run on one goroutine; package linalg tiles and threads them.
//
// Most kernels work on blocks. A block is a row-major matrix whose rows are one
// cache line long: 16 float32 or 8 float64 values. Alignment only affects speed.
package kernel

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg kernel

import (
	"unsafe"

	"github.com/semspace/semspace/internal/mem"
)

// Float is the type of an element.
type Float interface{ float32 | float64 }

// Lanes returns the number of columns in a block.
func Lanes[T Float]() int { return mem.Line / int(unsafe.Sizeof(T(0))) }

// A Set is the kernels for one element type and instruction set. Its methods
// check lengths, so that the routines behind them need not.
type Set[T Float] struct {
	gather, scatter, gram sparseFunc[T]

	tiles   []tileFunc[T] // tiles[i] is i+1 lines wide
	inner   func(c, q, w []T, rows int)
	combine func(w, q, c []T, rows int, add bool)

	dot       func(x, y []T) T
	axpy      func(alpha T, x, y []T)
	rotate    func(x, y []T, c, s T)
	copyLines func(dst []T, dstRow int, src []T, srcRow, rows int)
}

// An implementation is every kernel for one instruction set.
type implementation struct {
	name   string
	single Set[float32]
	double Set[float64]

	narrow func(dst []float32, src []float64, factor float64)
	widen  func(dst []float64, src []float32, factor float64)

	symmetricStep func(a []float64, stride, n int, v, w, x, y []float64)
	rotateStrip   func(strip, rotations []float64)
	reflectStrip  func(strip, x []float64)
}

var (
	portable = implementation{
		name: "Go", single: portableSet[float32](), double: portableSet[float64](),
		narrow: scaleGo[float32, float64], widen: scaleGo[float64, float32],
		symmetricStep: symmetricStepGo, rotateStrip: rotateStripGo, reflectStrip: reflectStripGo,
	}
	// available lists what this processor can run, the fastest first.
	available = append(accelerated(), &portable)
	best      = available[0]
)

func portableSet[T Float]() Set[T] {
	return Set[T]{
		gather: gatherGo[T], scatter: scatterGo[T], gram: gramGo[T],
		tiles: []tileFunc[T]{tileGo[T]}, inner: innerGo[T], combine: combineGo[T],
		dot: dotGo[T], axpy: axpyGo[T], rotate: rotateGo[T], copyLines: copyLinesGo[T],
	}
}

// For returns the fastest kernels for T that this processor can run.
func For[T Float]() *Set[T] { return setOf[T](best) }

func setOf[T Float](impl *implementation) *Set[T] {
	if set, ok := any(&impl.single).(*Set[T]); ok {
		return set
	}
	return any(&impl.double).(*Set[T])
}

// Name returns the instruction set in use: "AVX-512", "AVX2" or "Go".
func Name() string { return best.name }

// need panics unless s has n elements.
func need[E int8 | uint8 | int32 | Float](s []E, n int) {
	if len(s) < n {
		panic("kernel: slice too short")
	}
}
