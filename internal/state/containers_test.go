package state

import (
	"bytes"
	"cmp"
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// These tests run random operations on a container and on a plain model of it, and compare the two after each.

// TestMain fixes the seed, so that a failure repeats. -rapid.seed and -rapid.checks on the command line explore further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.steps": "80", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// anyKey gives keys on both sides of the inline limit. They are mostly zeros, so that they repeat, and differ from each
// other only in their length or in one byte.
var anyKey = rapid.Custom(func(t *rapid.T) string {
	key := make([]byte, rapid.IntRange(0, maxInline+5).Draw(t, "length"))
	if len(key) > 0 {
		at := rapid.IntRange(0, len(key)-1).Draw(t, "at")
		key[at] = rapid.SampledFrom([]byte{0, 1, longKey, noKey}).Draw(t, "byte")
	}
	return string(key)
})

// anyString gives strings of every size class, and around the length from which one has a chunk to itself.
var anyString = rapid.Custom(func(t *rapid.T) []byte {
	lengths := rapid.OneOf(rapid.IntRange(0, 80), rapid.IntRange(0, 2000), rapid.IntRange(maxSmall-2, maxSmall+2))
	length := lengths.Draw(t, "length")
	pattern := rapid.SliceOfN(rapid.Byte(), 3, 3).Draw(t, "pattern")
	return bytes.Repeat(pattern, length/len(pattern)+1)[:length]
})

// pick draws an index into a model, and skips the operation if that is empty.
func pick(t *rapid.T, length int) int {
	if length == 0 {
		t.Skip("it is empty")
	}
	return rapid.IntRange(0, length-1).Draw(t, "which")
}

func pickKey[V any](t *rapid.T, model map[string]V) string {
	return slices.Sorted(maps.Keys(model))[pick(t, len(model))]
}

// disk holds chunks in memory.
type disk struct{ data []byte }

func (d *disk) put(chunk []byte) Chunk {
	d.data = append(d.data, chunk...)
	return Chunk{Offset: int64(len(d.data) - len(chunk)), Length: int64(len(chunk))}
}

func (d *disk) read(c Chunk, buffer []byte) ([]byte, error) {
	return append(buffer[:0], d.data[c.Offset:][:c.Length]...), nil
}

func (d *disk) save(save func(*Writer), earlier []Section) []Section {
	w := NewWriter(Saving{Put: d.put, Track: true, Earlier: earlier})
	save(w)
	return w.Sections()
}

func (d *disk) reader(sections []Section, now int64) *Reader {
	return NewReader([][]Section{sections}, d.read, func([]byte) bool { return true }, now)
}

// reload saves state, and gives a reader of all of it.
func reload(save func(*Writer), now int64) *Reader {
	d := &disk{}
	return d.reader(d.save(save, nil), now)
}

func TestIndexIsAMapToDenseSlots(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var index Index
		model := map[string]Slot{}
		mostKeys := 0
		t.Repeat(map[string]func(*rapid.T){
			"insert": func(t *rapid.T) {
				for _, key := range rapid.SliceOfN(anyKey, 1, 4).Draw(t, "keys") {
					old, known := model[key]
					s, added := index.Insert([]byte(key))
					if added == known || known && s != old {
						t.Fatalf("Insert(%q) = %d, %v; the model has %d, %v", key, s, added, old, known)
					}
					model[key] = s
					mostKeys = max(mostKeys, len(model))
					if int(s) >= mostKeys {
						t.Fatalf("slot %d is given out, though there were never more than %d keys", s, mostKeys)
					}
				}
			},
			"remove": func(t *rapid.T) {
				key := pickKey(t, model)
				index.Remove(model[key])
				if index.Holds(model[key]) || index.Find([]byte(key)) != None {
					t.Fatalf("%q is still there", key)
				}
				delete(model, key)
			},
			"": func(t *rapid.T) {
				for key, s := range model {
					if index.Find([]byte(key)) != s || string(index.Key(s)) != key {
						t.Fatalf("%q is not in slot %d", key, s)
					}
				}
				got := slices.Collect(index.All())
				want := slices.Sorted(maps.Values(model))
				if !slices.Equal(got, want) || index.Len() != len(want) {
					t.Fatalf("the %d slots are %v, want %v", index.Len(), got, want)
				}
			},
		})
	})
}

func TestArenaKeepsEveryStringApart(t *testing.T) {
	type stored struct {
		ref  Ref
		want []byte
	}
	rapid.Check(t, func(t *rapid.T) {
		var arena Arena
		var model []stored
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				b := anyString.Draw(t, "string")
				model = append(model, stored{ref: arena.Put(b), want: b})
			},
			"replace": func(t *rapid.T) {
				s := &model[pick(t, len(model))]
				s.want = anyString.Draw(t, "string")
				s.ref = arena.Replace(s.ref, s.want)
			},
			"replace by its own tail": func(t *rapid.T) {
				s := &model[pick(t, len(model))]
				from := rapid.IntRange(0, len(s.want)).Draw(t, "from")
				s.want = s.want[from:]
				s.ref = arena.Replace(s.ref, arena.Get(s.ref)[from:])
			},
			"append": func(t *rapid.T) {
				s := &model[pick(t, len(model))]
				more := anyString.Draw(t, "string")
				s.want = slices.Concat(s.want, more)
				s.ref = arena.Append(s.ref, more)
			},
			"free": func(t *rapid.T) {
				i := pick(t, len(model))
				arena.Free(model[i].ref)
				model = slices.Delete(model, i, i+1)
			},
			"": func(t *rapid.T) {
				for i, s := range model {
					if !bytes.Equal(arena.Get(s.ref), s.want) {
						t.Fatalf("string %d, of %d bytes, has changed", i, len(s.want))
					}
				}
				var held int64
				for _, chunk := range arena.chunks {
					held += int64(cap(chunk))
				}
				if arena.Size() != held {
					t.Fatalf("Size is %d, and the chunks hold %d", arena.Size(), held)
				}
			},
		})
	})
}

func TestArenaReusesFreedRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var arena Arena
		all := rapid.SliceOfN(anyString, 1, 20).Draw(t, "strings")
		fillAndEmpty := func() int64 {
			var refs []Ref
			for _, b := range all {
				refs = append(refs, arena.Put(b))
			}
			for _, r := range refs {
				arena.Free(r)
			}
			return arena.Size()
		}
		first := fillAndEmpty()
		if second := fillAndEmpty(); second != first {
			t.Fatalf("the arena has grown from %d to %d bytes", first, second)
		}
	})
}

func TestMapExpiresWhatWasNotWritten(t *testing.T) {
	type entry struct {
		value   string
		written int64
	}
	rapid.Check(t, func(t *rapid.T) {
		anyTTL := rapid.SampledFrom([]int64{3, 10, 1000})
		ttl := anyTTL.Draw(t, "ttl")
		now := int64(1)
		m := NewMap(ttl)
		model := map[string]entry{}
		passTime := func(millis int64) {
			now += millis
			m.Expire(now)
			maps.DeleteFunc(model, func(_ string, e entry) bool { return now-e.written >= ttl })
		}
		passTime(0)
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				key := anyKey.Draw(t, "key")
				value := anyKey.Draw(t, "value")
				s, _ := m.Insert([]byte(key))
				m.Set(s, []byte(value))
				model[key] = entry{value: value, written: now}
			},
			"append": func(t *rapid.T) {
				key := anyKey.Draw(t, "key")
				more := anyKey.Draw(t, "value")
				s, _ := m.Insert([]byte(key))
				m.Append(s, []byte(more))
				model[key] = entry{value: model[key].value + more, written: now}
			},
			"remove": func(t *rapid.T) {
				key := pickKey(t, model)
				m.Remove(m.Find([]byte(key)))
				delete(model, key)
			},
			"wait": func(t *rapid.T) { passTime(rapid.Int64Range(0, 3).Draw(t, "millis")) },
			"restore under another TTL": func(t *rapid.T) {
				r := reload(func(w *Writer) { m.Save(w, nil) }, now)
				ttl = anyTTL.Draw(t, "ttl")
				m = NewMap(ttl)
				m.Load(r, nil)
				passTime(0)
			},
			"": func(t *rapid.T) {
				if m.Len() != len(model) {
					t.Fatalf("it has %d keys, want %d", m.Len(), len(model))
				}
				for key, e := range model {
					if s := m.Find([]byte(key)); s == None || string(m.Value(s)) != e.value {
						t.Fatalf("%q has lost its value %q", key, e.value)
					}
				}
			},
		})
	})
}

const owners = 3

var anyOwner = rapid.Map(rapid.IntRange(0, owners-1), func(n int) Slot { return Slot(n) })

func TestListsKeepTheirOrderBothWays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lists Lists
		var model [owners][]Slot
		t.Repeat(map[string]func(*rapid.T){
			"insert": func(t *rapid.T) {
				member := Slot(0)
				for used := slices.Concat(model[:]...); slices.Contains(used, member); {
					member++
				}
				owner := anyOwner.Draw(t, "owner")
				at := pick(t, len(model[owner])+1)
				prev := None
				if at > 0 {
					prev = model[owner][at-1]
				}
				lists.InsertAfter(owner, prev, member)
				model[owner] = slices.Insert(model[owner], at, member)
			},
			"unlink": func(t *rapid.T) {
				owner := anyOwner.Draw(t, "owner")
				at := pick(t, len(model[owner]))
				lists.Unlink(owner, model[owner][at])
				model[owner] = slices.Delete(model[owner], at, at+1)
			},
			"": func(t *rapid.T) {
				for owner, want := range model {
					var forward, backward []Slot
					for m := lists.First(Slot(owner)); m != None; m = lists.Next(m) {
						forward = append(forward, m)
					}
					for m := lists.Last(Slot(owner)); m != None; m = lists.Prev(m) {
						backward = slices.Insert(backward, 0, m)
					}
					if !slices.Equal(forward, want) || !slices.Equal(backward, want) {
						t.Fatalf("list %d is %v forward and %v backward, want %v", owner, forward, backward, want)
					}
				}
			},
		})
	})
}

type counted struct {
	item  string
	count int64
}

func contentsOf(b *Bags, owner Slot) (all []counted) {
	for e := b.First(owner); e != None; e = b.Next(e) {
		all = append(all, counted{item: string(b.Item(e)), count: b.Count(e)})
	}
	return all
}

func TestBagsCountItemsInOrderOfArrival(t *testing.T) {
	anyItem := rapid.SampledFrom([]string{"", "a", "b", "an item that is too long to be inline"})
	rapid.Check(t, func(t *rapid.T) {
		bags := &Bags{}
		var model [owners][]counted
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				owner := anyOwner.Draw(t, "owner")
				for _, item := range rapid.SliceOfN(anyItem, 1, 5).Draw(t, "items") {
					delta := rapid.SampledFrom([]int64{1, -1, 2}).Draw(t, "delta")
					bag := model[owner]
					at := slices.IndexFunc(bag, func(c counted) bool { return c.item == item })
					if found := bags.Find(owner, []byte(item)) != None; found != (at >= 0) {
						t.Fatalf("Find(%q) says %v of %v", item, found, bag)
					}
					if at < 0 {
						at = len(bag)
						bag = append(bag, counted{item: item})
					}
					bag[at].count += delta
					if _, count := bags.Add(owner, []byte(item), delta); count != bag[at].count {
						t.Fatalf("Add(%q) counts %d, want %d", item, count, bag[at].count)
					}
					model[owner] = slices.DeleteFunc(bag, func(c counted) bool { return c.count == 0 })
				}
			},
			"clear": func(t *rapid.T) {
				owner := anyOwner.Draw(t, "owner")
				bags.Clear(owner)
				model[owner] = nil
			},
			"restore": func(*rapid.T) {
				r := reload(func(w *Writer) {
					for owner := range Slot(owners) {
						w.Entry([]byte{byte(owner)})
						bags.Save(w, owner, nil)
					}
					w.EndSection()
				}, 0)
				bags = &Bags{}
				for key := range r.Section() {
					bags.Load(r, Slot(key[0]), nil)
				}
			},
			"": func(t *rapid.T) {
				for owner, want := range model {
					if got := contentsOf(bags, Slot(owner)); !slices.Equal(got, want) {
						t.Fatalf("bag %d holds %v, want %v", owner, got, want)
					}
				}
			},
		})
	})
}

func TestBagsThatOnlyGrowLoseNoRepeat(t *testing.T) {
	var bags Bags
	bags.OnlyGrow()
	items := 2 * bags.indexLimit
	for n := range 3 * items {
		item := n % items
		bags.Add(0, []byte{byte(item), byte(item >> 8)}, 1)
	}
	totals := map[string]int64{}
	for _, c := range contentsOf(&bags, 0) {
		totals[c.item] += c.count
	}
	counts := slices.Compact(slices.Sorted(maps.Values(totals)))
	if len(totals) != items || !slices.Equal(counts, []int64{3}) {
		t.Fatalf("%d items have the counts %v, want %d with 3 each", len(totals), counts, items)
	}
}

func TestTimersFireByTimeThenInOrderOfSetting(t *testing.T) {
	type timer struct {
		key  string
		time int64
	}
	anyTime := rapid.Int64Range(-4, 4)
	rapid.Check(t, func(t *rapid.T) {
		timers := &Timers{}
		var model []timer
		pop := func(t *rapid.T, now int64) {
			key, time, ok := timers.Pop(now)
			due := len(model) > 0 && model[0].time <= now
			if ok != due || ok && model[0] != (timer{key: string(key), time: time}) {
				t.Fatalf("Pop(%d) = %q, %d, %v; the timers are %v", now, key, time, ok, model)
			}
			if ok {
				model = model[1:]
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				for _, key := range rapid.SliceOfN(anyKey, 1, 6).Draw(t, "keys") {
					x := timer{key: key, time: anyTime.Draw(t, "time")}
					timers.Set([]byte(x.key), x.time)
					if !slices.Contains(model, x) {
						model = append(model, x)
					}
				}
				slices.SortStableFunc(model, func(a, b timer) int { return cmp.Compare(a.time, b.time) })
			},
			"cancel": func(t *rapid.T) {
				i := pick(t, len(model))
				timers.Cancel([]byte(model[i].key), model[i].time)
				model = slices.Delete(model, i, i+1)
			},
			"pop": func(t *rapid.T) { pop(t, anyTime.Draw(t, "now")) },
			"restore": func(*rapid.T) {
				r := reload(timers.Save, 0)
				timers = &Timers{}
				timers.Load(r)
			},
		})
		for range len(model) + 1 {
			pop(t, 4)
		}
	})
}

func TestSavedStateIsDealtOutAtAnyParallelism(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(anyKey, anyString).Draw(t, "state")
		before := rapid.IntRange(1, 3).Draw(t, "instances before")
		after := rapid.IntRange(1, 3).Draw(t, "instances after")

		d := &disk{}
		var saved [][]Section
		for instance := range before {
			m := NewMap(0)
			for key, value := range want {
				if Owner([]byte(key), before) == instance {
					s, _ := m.Insert([]byte(key))
					m.Set(s, value)
				}
			}
			saved = append(saved, d.save(func(w *Writer) {
				m.Save(w, nil)
				m.Save(w, nil) // A second section shows that the first ends where it should.
			}, nil))
		}

		sections := [2]map[string][]byte{{}, {}}
		for instance := range after {
			r := NewReader(saved, d.read, func(key []byte) bool { return Owner(key, after) == instance }, 0)
			for _, got := range sections {
				m := NewMap(0)
				m.Load(r, nil)
				for s := range m.All() {
					if _, repeated := got[string(m.Key(s))]; repeated {
						t.Fatalf("two instances have %q", m.Key(s))
					}
					got[string(m.Key(s))] = m.Value(s)
				}
			}
		}
		for i, got := range sections {
			if !maps.EqualFunc(got, want, bytes.Equal) {
				t.Fatalf("section %d has %d keys that differ from the %d saved", i, len(got), len(want))
			}
		}
	})
}
