package vec

import (
	"encoding/binary"
	"math/bits"
)

// Odd constants with well-mixed bits.
const (
	hashSeed = 0x9e3779b97f4a7c15
	hashMulA = 0xbf58476d1ce4e5b9
	hashMulB = 0x94d049bb133111eb
)

// Hash returns the stored hash of an encoded key.
func Hash(key []byte) uint64 {
	h := hashSeed ^ uint64(len(key))
	for len(key) > 16 {
		h += fold(binary.LittleEndian.Uint64(key)^hashMulA, binary.LittleEndian.Uint64(key[8:])^h)
		key = key[16:]
	}
	var a, b uint64
	switch n := len(key); {
	case n >= 8:
		a = binary.LittleEndian.Uint64(key)
		b = binary.LittleEndian.Uint64(key[n-8:])
	case n >= 4:
		a = uint64(binary.LittleEndian.Uint32(key))
		b = uint64(binary.LittleEndian.Uint32(key[n-4:]))
	case n > 0:
		a = uint64(key[0]) | uint64(key[n/2])<<8 | uint64(key[n-1])<<16
	}
	return fold(fold(a^hashMulA, b^h)^hashMulB, hashSeed)
}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}
