package vec

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

// Stored state holds these bytes.
func TestVarintsAreThoseOfTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 100_000 {
		n := int64(random.Uint64()) >> random.IntN(64)
		got := appendField([]byte{9}, tagOther, zigzag(n))
		if want := binary.AppendVarint([]byte{9, tagOther}, n); !bytes.Equal(got, want) {
			t.Fatalf("%d is written as %x, not %x", n, got, want)
		}
		after := binary.LittleEndian.AppendUint64(nil, random.Uint64())[:random.IntN(9)]
		if x, rest := cutUvarint(append(got[2:], after...)); unzigzag(x) != n || !bytes.Equal(rest, after) {
			t.Fatalf("%d before %x is read as %d before %x", n, after, unzigzag(x), rest)
		}
	}
}
