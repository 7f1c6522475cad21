package checkpoint

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"
)

// FuzzLoad gives each input its right checksum, so that what lies behind that test is reached.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{"1/group.chk", "2/group.chk/chk-3"} {
		whole, err := os.ReadFile("../../../testdata/checkpoints/" + seed)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(whole[:len(whole)-4])
	}
	path := filepath.Join(f.TempDir(), "chk-1")
	f.Fuzz(func(t *testing.T, data []byte) {
		data = binary.LittleEndian.AppendUint32(data[:len(data):len(data)], crc32.Checksum(data, castagnoli))
		loads := func() bool {
			if err := os.WriteFile(path, data, 0o600); err != nil {
				t.Fatal(err)
			}
			_, err := Load(Disk{}, path)
			return err == nil
		}
		if !loads() {
			return
		}
		data[len(data)/2] ^= 1
		if loads() {
			t.Fatal("a changed bit goes unnoticed")
		}
	})
}
