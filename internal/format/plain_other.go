//go:build !amd64

package format

func plainBlocks(_ []byte, i int) int { return i }

func copyPlainBlocks(_ *byte, _ []byte, i int) int { return i }
