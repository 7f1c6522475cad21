package state

import "sluice/internal/data/vec"

// KeyGroups is the number of groups that keys fall into, and so the most instances of an operator.
const KeyGroups = 128

// Owner says which of count instances has an encoded key. Each has a range of key groups.
func Owner(key []byte, count int) int { return int(vec.Hash(key)%KeyGroups) * count / KeyGroups }
