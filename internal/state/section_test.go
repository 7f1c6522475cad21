package state

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestLayersAddUpToTheState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := NewMap(0)
		var timers Timers
		values := map[string][]byte{}
		set := func(key string, value []byte) {
			s, _ := m.Insert([]byte(key))
			m.Set(s, value)
			values[key] = value
		}
		for n := range 20 { // So that a few changes are worth a layer.
			set(fmt.Sprint(n), nil)
			timers.Set([]byte("same"), int64(n))
		}
		d := &disk{}
		var saved []Section
		save := func(w *Writer) {
			m.Save(w, nil)
			timers.Save(w)
		}
		drain := func(timers *Timers) (order []string) {
			for key, at, ok := timers.Pop(1 << 60); ok; key, at, ok = timers.Pop(1 << 60) {
				order = append(order, fmt.Sprint(string(key), at))
			}
			return order
		}

		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) { set(anyKey.Draw(t, "key"), anyString.Draw(t, "value")) },
			"remove": func(t *rapid.T) {
				key := pickKey(t, values)
				m.Remove(m.Find([]byte(key)))
				delete(values, key)
			},
			"set a timer": func(t *rapid.T) { timers.Set([]byte(anyKey.Draw(t, "key")), rapid.Int64Range(-3, 30).Draw(t, "time")) },
			"pop a timer": func(*rapid.T) { timers.Pop(1 << 60) },
			"compact": func(t *rapid.T) {
				for i, section := range saved {
					layer, _ := section.Compact(d.read, d.put)
					saved[i].Layers = []Layer{layer}
				}
			},
			"checkpoint": func(t *rapid.T) {
				saved = d.save(save, saved)
				r := d.reader(saved, 0)
				loaded := NewMap(0)
				loaded.Load(r, nil)
				got := map[string][]byte{}
				for s := range loaded.All() {
					got[string(loaded.Key(s))] = loaded.Value(s)
				}
				if !maps.EqualFunc(got, values, bytes.Equal) {
					t.Fatalf("the layers leave %q, and the map has %q", got, values)
				}

				var layered, whole Timers
				layered.Load(r)
				other := &disk{}
				whole.Load(other.reader(other.save(timers.Save, nil), 0))
				if a, b := drain(&layered), drain(&whole); !slices.Equal(a, b) {
					t.Fatalf("the layers leave the timers %v, and not %v", a, b)
				}
			},
		})
	})
}

func TestALayerHasOnlyWhatChanged(t *testing.T) {
	m := NewMap(0)
	write := func(from, to int) {
		for n := from; n < to; n++ {
			s, _ := m.Insert(fmt.Append(nil, n))
			m.Set(s, make([]byte, 100))
		}
	}
	save := func(w *Writer) { m.Save(w, nil) }
	d := &disk{}
	write(0, 10_000)
	saved := d.save(save, nil)
	whole := len(d.data)

	write(500, 600)
	write(20_000, 20_001)
	m.Remove(m.Find([]byte("20000"))) // It was never saved, so nothing need be said of it.
	m.Remove(m.Find([]byte("7")))
	saved = d.save(save, d.save(save, saved))
	if layers := saved[0].Layers; len(layers) != 2 || layers[1].Count != 101 || len(d.data)-whole > whole/50 {
		t.Fatalf("after %d bytes, %d more are written, in %+v", whole, len(d.data)-whole, layers)
	}
}
