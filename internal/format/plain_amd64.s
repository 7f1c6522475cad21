#include "textflag.h"

DATA quotes<>+0(SB)/8, $0x2222222222222222
DATA quotes<>+8(SB)/8, $0x2222222222222222
GLOBL quotes<>(SB), RODATA|NOPTR, $16

DATA backslashes<>+0(SB)/8, $0x5c5c5c5c5c5c5c5c
DATA backslashes<>+8(SB)/8, $0x5c5c5c5c5c5c5c5c
GLOBL backslashes<>(SB), RODATA|NOPTR, $16

// STOPS sets a bit of CX for each byte of X0 that ends a plain run. One that is not ASCII has its high bit set already.
#define STOPS \
	MOVOU quotes<>(SB), X1 \
	MOVOU backslashes<>(SB), X2 \
	PCMPEQB X0, X1 \
	PCMPEQB X0, X2 \
	POR X1, X0 \
	POR X2, X0 \
	PMOVMSKB X0, CX \
	TESTL CX, CX

// func plainBlocks(s []byte, i int) int
TEXT ·plainBlocks(SB), NOSPLIT, $0-40
	MOVQ s_base+0(FP), SI
	MOVQ s_len+8(FP), BX
	MOVQ i+24(FP), AX
	SUBQ $16, BX

block:
	CMPQ  AX, BX
	JGT   done
	MOVOU (SI)(AX*1), X0
	STOPS
	JNZ   found
	ADDQ  $16, AX
	JMP   block

found:
	BSFL CX, CX
	ADDQ CX, AX

done:
	MOVQ AX, ret+32(FP)
	RET

// func copyPlainBlocks(dst *byte, s []byte, i int) int
TEXT ·copyPlainBlocks(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ s_base+8(FP), SI
	MOVQ s_len+16(FP), BX
	MOVQ i+32(FP), AX
	SUBQ $16, BX
	SUBQ AX, DI

block:
	CMPQ  AX, BX
	JGT   done
	MOVOU (SI)(AX*1), X0
	MOVOU X0, (DI)(AX*1)
	STOPS
	JNZ   found
	ADDQ  $16, AX
	JMP   block

found:
	BSFL CX, CX
	ADDQ CX, AX

done:
	MOVQ AX, ret+40(FP)
	RET
