package fn

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// HashOrder sorts entries into the order in which a Java HashMap gives them, by their string keys.
func HashOrder[T any](list []T, key func(T) string) []T {
	return bucketOrder(list, func(entry T) int32 { return javaHash(key(entry)) })
}

// BinaryHashOrder is HashOrder for keys in Flink's own string class, as its formats build them.
func BinaryHashOrder[T any](list []T, key func(T) string) []T {
	return bucketOrder(list, func(entry T) int32 { return binaryHash(key(entry)) })
}

// KeyOrder lists the rows of keys, which are not NULL, in the order of a Java HashMap if they are
// strings or integers, and otherwise as they are.
func KeyOrder(keys *vec.Vector, t types.Type) []int {
	rows := make([]int, keys.Len())
	for i := range rows {
		rows[i] = i
	}
	return bucketOrder(rows, func(i int) int32 {
		switch {
		case t.IsText():
			return binaryHash(view(keys.BytesAt(i)))
		case t.Kind == types.KindBigInt:
			return int32(keys.Int64s()[i] ^ keys.Int64s()[i]>>32)
		case t.IsInteger():
			return int32(keys.Int64s()[i])
		}
		return 0
	})
}

func bucketOrder[T any](list []T, hash func(T) int32) []T {
	buckets := uint32(16)
	for len(list) > int(buckets)*3/4 {
		buckets *= 2
	}
	bucket := func(entry T) uint32 {
		h := uint32(hash(entry))
		return (h ^ h>>16) % buckets
	}
	slices.SortStableFunc(list, func(a, b T) int { return cmp.Compare(bucket(a), bucket(b)) })
	return list
}

// binaryHash is Murmur3 with the seed 42, in the variant that mixes each trailing byte as a word.
func binaryHash(s string) int32 {
	h := uint32(42)
	for rest := []byte(s); len(rest) > 0; {
		word := uint32(int8(rest[0]))
		size := 1
		if len(rest) >= 4 {
			word = binary.LittleEndian.Uint32(rest)
			size = 4
		}
		h = bits.RotateLeft32(h^bits.RotateLeft32(word*0xcc9e2d51, 15)*0x1b873593, 13)*5 + 0xe6546b64
		rest = rest[size:]
	}
	h ^= uint32(len(s))
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return int32(h ^ h>>16)
}
