package state

import "iter"

// Map is keyed state whose values are byte strings, with an optional TTL.
type Map struct {
	index  Index
	values []Ref
	arena  Arena
	expiry Expiry
	now    int64
}

// NewMap returns a map whose entries expire ttl milliseconds after they were
// last written, or never if ttl is 0.
func NewMap(ttl int64) *Map { return &Map{expiry: Expiry{TTL: ttl}} }

// Len returns the number of keys.
func (m *Map) Len() int { return m.index.Len() }

// Size returns the bytes that the map holds on to.
func (m *Map) Size() int64 {
	return m.index.Size() + SizeOf(m.values) + m.arena.Size() + m.expiry.Size()
}

// Expire sets the time of the writes that follow, and drops what is too old.
func (m *Map) Expire(now int64) {
	for s := m.Expired(now); s != None; s = m.Expired(now) {
		m.Remove(s)
	}
}

// Find returns the slot of key, or None.
func (m *Map) Find(key []byte) Slot { return m.index.Find(key) }

// Insert returns the slot of key, and whether it was added. A new key's value
// is empty, and the caller must write or remove it.
func (m *Map) Insert(key []byte) (s Slot, added bool) {
	s, added = m.index.Insert(key)
	m.values = Grow(m.values, s)
	return s, added
}

// Value returns the value in s. It is valid until s is written or removed.
func (m *Map) Value(s Slot) []byte { return m.arena.Get(m.values[s]) }

// Set replaces the value in s.
func (m *Map) Set(s Slot, value []byte) {
	m.values[s] = m.arena.Replace(m.values[s], value)
	m.expiry.Touch(s, m.now)
	m.index.Touch(s)
}

// Append adds to the end of the value in s.
func (m *Map) Append(s Slot, more []byte) {
	m.values[s] = m.arena.Append(m.values[s], more)
	m.expiry.Touch(s, m.now)
	m.index.Touch(s)
}

// Remove drops the key and value in s.
func (m *Map) Remove(s Slot) {
	m.arena.Free(m.values[s])
	m.values[s] = 0
	m.expiry.Forget(s)
	m.index.Remove(s)
}

// Key returns the key in s.
func (m *Map) Key(s Slot) []byte { return m.index.Key(s) }

// Expired returns a slot that is too old, for the caller to remove, or None. It is Expire for state
// that has more to it than the map holds.
func (m *Map) Expired(now int64) Slot {
	m.now = now
	return m.expiry.Pop(now)
}

// All yields the slots in use.
func (m *Map) All() iter.Seq[Slot] { return m.index.All() }
