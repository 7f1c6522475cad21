package format

// plainBlocks is plainWords with SSE2, which every amd64 processor has. It may stop up to 15 bytes short.
//
//go:noescape
func plainBlocks(s []byte, i int) int

// copyPlainBlocks also copies what it passes, and the rest of the last block. dst has room for s[i:].
//
//go:noescape
func copyPlainBlocks(dst *byte, s []byte, i int) int
