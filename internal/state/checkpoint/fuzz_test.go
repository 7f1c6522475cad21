package checkpoint

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"testing"
)

// FuzzDecode gives each input its right checksum, so that what lies behind that test is reached.
func FuzzDecode(f *testing.F) {
	whole, err := os.ReadFile("../../../testdata/checkpoints/1/group.chk")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(whole[:len(whole)-4])
	f.Fuzz(func(t *testing.T, data []byte) {
		s := &Snapshot{data: binary.LittleEndian.AppendUint32(data[:len(data):len(data)], crc32.Checksum(data, castagnoli))}
		if s.decode() != nil {
			return
		}
		for _, op := range s.Operators {
			for _, instance := range op.Instances {
				s.State(instance)
			}
		}
		s.data[len(data)/2] ^= 1
		if s.decode() == nil {
			t.Fatal("a changed bit goes unnoticed")
		}
	})
}
