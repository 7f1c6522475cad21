package vec

import (
	"encoding/binary"
	"math/bits"
)

// These functions write and read the same bytes as encoding/binary's varints. They work on a whole word at once,
// because a loop over the bytes ends at a point that the processor cannot predict.

// continues has the high bit of each byte, which says that another byte follows.
const continues = 0x8080808080808080

// appendField appends a tag and a uvarint. It may write past them, within dst's capacity.
func appendField(dst []byte, tag byte, x uint64) []byte {
	if x >= 1<<49 {
		return binary.AppendUvarint(append(dst, tag), x)
	}
	size := (bits.Len64(x|1) + 6) / 7
	// Spread the number over the bytes, seven bits to each.
	x = x&0xfffffff | x&^0xfffffff<<4
	x = x&0x3fff00003fff | x&^0x3fff00003fff<<2
	x = x&0x7f007f007f007f | x&^0x7f007f007f007f<<1
	x |= continues & (1<<(uint(8*size-8)&63) - 1)
	return binary.LittleEndian.AppendUint64(dst, x<<8|uint64(tag))[:len(dst)+1+size]
}

func cutUvarint(src []byte) (x uint64, rest []byte) {
	if len(src) >= 8 {
		x = binary.LittleEndian.Uint64(src)
		if ends := ^x & continues; ends != 0 {
			// Keep the bytes up to the varint's last, and pack their seven bits together.
			x &= (ends ^ (ends - 1)) &^ continues
			x = x&0x7f007f007f007f | x&^0x7f007f007f007f>>1
			x = x&0x3fff00003fff | x&^0x3fff00003fff>>2
			return x&0xfffffff | x&^0xfffffff>>4, src[bits.TrailingZeros64(ends)/8+1:]
		}
	}
	x, used := binary.Uvarint(src)
	return x, src[used:]
}

func zigzag(n int64) uint64   { return uint64(n<<1 ^ n>>63) }
func unzigzag(x uint64) int64 { return int64(x>>1) ^ -int64(x&1) }
