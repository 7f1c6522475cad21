package aggregate

import (
	"bytes"

	"sluice/internal/state"
)

// heaps threads the entries of bags into pairing heaps, each of which has its least item at its root. A heap is known by
// that root, and None is an empty one. Adding an entry takes constant time, and removing one amortised logarithmic time.
type heaps struct{ nodes []heapNode }

// heapNode links an entry to its first child and its next sibling. prev is the sibling before it, or else its parent.
type heapNode struct{ child, next, prev state.Slot }

func (h *heaps) size() int64 { return state.SizeOf(h.nodes) }

// add gives the new root.
func (h *heaps) add(items *state.Bags, root, entry state.Slot) state.Slot {
	h.nodes = state.Grow(h.nodes, entry)
	h.nodes[entry].child = state.None
	return h.meld(items, root, entry)
}

// remove gives the new root. It does not read the entry's item, which may have gone.
func (h *heaps) remove(items *state.Bags, root, entry state.Slot) state.Slot {
	node := h.nodes[entry]
	children := h.meldSiblings(items, node.child)
	if entry == root {
		return children
	}
	if before := &h.nodes[node.prev]; before.child == entry {
		before.child = node.next
	} else {
		before.next = node.next
	}
	if node.next != state.None {
		h.nodes[node.next].prev = node.prev
	}
	return h.meld(items, root, children)
}

// meld joins two heaps. The next and prev of a root mean nothing.
func (h *heaps) meld(items *state.Bags, a, b state.Slot) state.Slot {
	if a == state.None {
		return b
	}
	if b == state.None {
		return a
	}
	if bytes.Compare(items.Item(b), items.Item(a)) < 0 {
		a, b = b, a
	}
	sibling := h.nodes[a].child
	if sibling != state.None {
		h.nodes[sibling].prev = b
	}
	h.nodes[b].next = sibling
	h.nodes[b].prev = a
	h.nodes[a].child = b
	return a
}

// meldSiblings joins neighbours in pairs, and then the pairs from the last to the first. That order keeps the heap shallow.
func (h *heaps) meldSiblings(items *state.Bags, first state.Slot) state.Slot {
	pairs := state.None
	for first != state.None {
		second := h.nodes[first].next
		rest := state.None
		if second != state.None {
			rest = h.nodes[second].next
		}
		pair := h.meld(items, first, second)
		h.nodes[pair].next = pairs
		pairs = pair
		first = rest
	}

	root := state.None
	for pairs != state.None {
		rest := h.nodes[pairs].next
		root = h.meld(items, root, pairs)
		pairs = rest
	}
	return root
}
