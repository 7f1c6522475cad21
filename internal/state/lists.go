package state

// Lists threads slots (members) into doubly linked lists, one for each owner.
// A member is in at most one list.
type Lists struct {
	// Links hold a slot+1, so that zero values are empty.
	owners  []listEnds
	members []listLinks
}

type (
	listEnds  struct{ first, last Slot }
	listLinks struct{ prev, next Slot }
)

// Size returns the bytes that the lists hold on to.
func (l *Lists) Size() int64 { return SizeOf(l.owners) + SizeOf(l.members) }

// First returns the first member of owner's list, or None.
func (l *Lists) First(owner Slot) Slot {
	if int(owner) >= len(l.owners) {
		return None
	}
	return l.owners[owner].first - 1
}

// Last returns the last member of owner's list, or None.
func (l *Lists) Last(owner Slot) Slot {
	if int(owner) >= len(l.owners) {
		return None
	}
	return l.owners[owner].last - 1
}

// Next returns the member after m, or None.
func (l *Lists) Next(m Slot) Slot { return l.members[m].next - 1 }

// Prev returns the member before m, or None.
func (l *Lists) Prev(m Slot) Slot { return l.members[m].prev - 1 }

// PushBack adds m to the end of owner's list.
func (l *Lists) PushBack(owner, m Slot) { l.InsertAfter(owner, l.Last(owner), m) }

// InsertAfter adds m to owner's list after prev, or at the front if prev is None.
func (l *Lists) InsertAfter(owner, prev, m Slot) {
	l.owners = Grow(l.owners, owner)
	l.members = Grow(l.members, m)
	forward := l.forwardLink(owner, prev)
	l.members[m] = listLinks{prev: prev + 1, next: *forward}
	*l.backLink(owner, *forward-1) = m + 1
	*forward = m + 1
}

// Unlink takes m out of owner's list.
func (l *Lists) Unlink(owner, m Slot) {
	links := l.members[m]
	*l.forwardLink(owner, links.prev-1) = links.next
	*l.backLink(owner, links.next-1) = links.prev
}

func (l *Lists) forwardLink(owner, m Slot) *Slot {
	if m == None {
		return &l.owners[owner].first
	}
	return &l.members[m].next
}

func (l *Lists) backLink(owner, m Slot) *Slot {
	if m == None {
		return &l.owners[owner].last
	}
	return &l.members[m].prev
}
