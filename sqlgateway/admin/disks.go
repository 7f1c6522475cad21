package admin

import (
	"crypto/rand"
	"errors"
	"os"

	"sluice/control/store"
)

// probeSize is more than a file system keeps in an inode, or in the slack of a block.
const probeSize = 64 << 10

// Disks says which of the server's folders have no room left.
type Disks struct{ DataFull, StateFull bool }

func (m *Monitor) probeDisks() Disks {
	m.probing.Lock()
	defer m.probing.Unlock()
	return Disks{DataFull: isFull(m.DataFolder), StateFull: isFull(m.StateFolder)}
}

// isFull tries a write, since a count of free bytes knows nothing of quotas and inodes. A folder that is absent or
// read-only is not full: a server may have no use for it.
func isFull(folder string) bool {
	if folder == "" {
		return false
	}
	file, err := os.CreateTemp(folder, ".probe-")
	if err != nil {
		return store.IsFull(err)
	}
	defer func() { _ = os.Remove(file.Name()) }()

	content := make([]byte, probeSize)
	_, _ = rand.Read(content) // It never fails. Zeros would take no room on a disk that compresses.
	_, err = file.Write(content)
	return store.IsFull(errors.Join(err, file.Close()))
}
