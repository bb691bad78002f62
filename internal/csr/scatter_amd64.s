//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

// PLACE is the loop of placeRow for values of the given size. Nearly every store
// would miss the cache, so it fetches the places of the cell const_lookAhead on,
// and a little past them, where the next cell of that column will go.
#define PLACE(MOVE, size) \
	MOVQ cursors+0(FP), AX \
	MOVQ toColumns+8(FP), BX \
	MOVQ toValues+16(FP), CX \
	MOVQ columns+24(FP), SI \
	MOVQ values+32(FP), DI \
	MOVQ n+40(FP), R8 \
	MOVQ row+48(FP), R9 \
	XORQ DX, DX \
cell: \
	MOVL (4*const_lookAhead)(SI)(DX*4), R10 \
	MOVQ (AX)(R10*8), R11 \
	PREFETCHT0 8(BX)(R11*4) \
	PREFETCHT0 (2*size)(CX)(R11*size) \
	MOVL (SI)(DX*4), R10 \
	MOVE (DI)(DX*size), R12 \
	MOVQ (AX)(R10*8), R11 \
	LEAQ 1(R11), R13 \
	MOVQ R13, (AX)(R10*8) \
	MOVL R9, (BX)(R11*4) \
	MOVE R12, (CX)(R11*size) \
	INCQ DX \
	CMPQ DX, R8 \
	JLT  cell

// func place32(cursors *int, toColumns *int32, toValues unsafe.Pointer, columns *int32, values unsafe.Pointer, n, row int)
TEXT ·place32(SB), NOSPLIT, $0-56
	PLACE(MOVL, 4)
	RET

// func place64(cursors *int, toColumns *int32, toValues unsafe.Pointer, columns *int32, values unsafe.Pointer, n, row int)
TEXT ·place64(SB), NOSPLIT, $0-56
	PLACE(MOVQ, 8)
	RET

// func compress(toColumns *int32, toValues *float64, columns *int32, values *float64, n int) (kept int)
TEXT ·compress(SB), NOSPLIT, $0-48
	MOVQ   toColumns+0(FP), BX
	MOVQ   toValues+8(FP), CX
	MOVQ   columns+16(FP), SI
	MOVQ   values+24(FP), DI
	MOVQ   n+32(FP), R8
	XORQ   AX, AX
	XORQ   DX, DX
	VPXORQ Z2, Z2, Z2

eight:
	VMOVUPD       (DI)(DX*8), Z0
	VMOVDQU       (SI)(DX*4), Y1
	VCMPPD        $4, Z2, Z0, K1 // not equal to zero
	VCOMPRESSPD.Z Z0, K1, Z0
	VPCOMPRESSD.Z Y1, K1, Y1
	VMOVUPD       Z0, (CX)(AX*8)
	VMOVDQU       Y1, (BX)(AX*4)
	KMOVW         K1, R9
	POPCNTL       R9, R9
	ADDQ          R9, AX
	ADDQ          $8, DX
	CMPQ          DX, R8
	JLT           eight

	VZEROUPPER
	MOVQ AX, kept+40(FP)
	RET
