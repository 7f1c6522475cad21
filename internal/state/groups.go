package state

import "sluice/internal/data/vec"

// KeyGroups is the number of groups that keys fall into, and so the most instances of an operator.
const KeyGroups = 128

// Owner says which of count instances has an encoded key. Each has a range of key groups.
func Owner(key []byte, count int) int { return int(vec.Hash(key)%KeyGroups) * count / KeyGroups }

// ShareKeys reports whether instance a of countA and instance b of countB have a key group in common.
func ShareKeys(a, countA, b, countB int) bool {
	for group := range KeyGroups {
		if group*countA/KeyGroups == a && group*countB/KeyGroups == b {
			return true
		}
	}
	return false
}
