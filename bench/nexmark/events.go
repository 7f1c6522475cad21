package main

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// Of every 50 events, one is a person, three are auctions and the rest are bids. They are a millisecond apart.
const (
	round       = 50
	newAuctions = 3
)

type generator struct{ *rand.Rand }

func (g generator) word(least, most int) []byte {
	word := make([]byte, least+g.IntN(most-least+1))
	for i := range word {
		word[i] = byte('a' + g.IntN(26))
	}
	return word
}

func (g generator) one(choices ...string) string { return choices[g.IntN(len(choices))] }

// recent picks among the newest ids up to last: half of the time a hot one, and otherwise any of the last thousand.
func (g generator) recent(last int) int {
	if g.IntN(2) == 0 {
		return last / 100 * 100
	}
	return max(last-g.IntN(1000), 0)
}

func (g generator) price() int { return int(math.Pow(10, 2+6*g.Float64())) }

func spell(millis int) string {
	return time.UnixMilli(1_700_000_000_000 + int64(millis)).UTC().Format("2006-01-02 15:04:05.000")
}

// The three kinds of event, each up to its timestamp.
const (
	personJSON = `{"kind":0,"person":{"id":%d,"name":"%s %s","email":"%s@example.com","card":"%016d",` +
		`"city":%q,"state":%q,"extra":"%s"}`
	auctionJSON = `{"kind":1,"auction":{"id":%d,"item":"%s","description":"%s","opening":%d,"reserve":%d,` +
		`"expires":%q,"seller":%d,"category":%d,"extra":"%s"}`
	bidJSON = `{"kind":2,"bid":{"auction":%d,"bidder":%d,"price":%d,"channel":%q,` +
		`"url":"https://example.com/%s/%s/%s/item?query=1%s","extra":"%s"}`
)

func (g generator) event(dst []byte, n int) []byte {
	person := n / round
	auction := n/round*newAuctions + min(n%round, newAuctions) - 1
	switch {
	case n%round == 0:
		dst = fmt.Appendf(dst, personJSON, person,
			g.word(3, 8), g.word(4, 10), g.word(5, 12), g.Int64N(1e16),
			g.one("Bend", "Boise", "Fresno", "Reno", "Tacoma"), g.one("OR", "ID", "CA", "NV", "WA", "AZ"),
			g.word(100, 160))
	case n%round <= newAuctions:
		dst = fmt.Appendf(dst, auctionJSON, auction,
			g.word(5, 20), g.word(30, 100), g.price(), g.price(),
			spell(n+1000+g.IntN(20_000)), g.recent(person), 10+g.IntN(5),
			g.word(150, 250))
	default:
		channel := g.one("web", "app", "mail", "phone")
		suffix := ""
		if id := g.IntN(20_000); id < 10_000 {
			channel = fmt.Sprint("channel-", id)
			suffix = fmt.Sprint("&channel_id=", id)
		}
		dst = fmt.Appendf(dst, bidJSON, g.recent(auction), g.recent(person), g.price(), channel,
			g.word(3, 6), g.word(3, 6), g.word(3, 6), suffix,
			g.word(60, 120))
	}
	return fmt.Appendf(dst, ",\"ts\":%q}\n", spell(n))
}

// generate deals events out to files, each in the order of time, and gives their size.
func generate(dir string, seed uint64, events, files int) (size int, err error) {
	var labels []byte
	for id := range 10_000 {
		labels = fmt.Appendf(labels, "%d,label-%[1]d\n", id)
	}
	if err := os.WriteFile(filepath.Join(dir, "labels.csv"), labels, 0o600); err != nil {
		return 0, err
	}
	if err := os.Mkdir(filepath.Join(dir, "events"), 0o750); err != nil {
		return 0, err
	}
	writers := make([]*bufio.Writer, files)
	for i := range writers {
		file, failed := os.Create(filepath.Join(dir, "events", fmt.Sprint(i, ".json")))
		if failed != nil {
			return 0, failed
		}
		writers[i] = bufio.NewWriterSize(file, 1<<20)
		defer func() { err = cmp.Or(err, writers[i].Flush(), file.Close()) }()
	}
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	var line []byte
	for n := range events {
		line = g.event(line[:0], n)
		_, _ = writers[g.IntN(files)].Write(line) // Flush reports a failure.
		size += len(line)
	}
	return size, nil
}
