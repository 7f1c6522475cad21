//go:build linux

package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// settleLimit is how long the job has to catch up once nothing is broken.
const settleLimit = 4 * time.Minute

type total struct{ orders, amount int }

func (t *total) add(amount int) {
	t.orders++
	t.amount += amount
}

// totals are by region.
type totals [regions]total

func (t totals) events() (count int) {
	for _, region := range t {
		count += region.orders
	}
	return count
}

// awaitTotals ends the command unless the job runs, and every sink comes to have the totals.
func (p *pipeline) awaitTotals(want totals) {
	consumer := p.broker.Client(p, kgo.ConsumeTopics(p.totalsTopic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	defer consumer.Close()
	var sent totals
	for deadline := time.Now().Add(settleLimit); ; {
		p.followSent(consumer, &sent)
		j := jobIn(must(http.Get(p.jobURL))) //nolint:bodyclose // jobIn does.
		stored := p.storedTotals()
		filed := p.filedTotals()
		if j.State == "running" && stored == want && sent == want && filed == want {
			return
		}
		if time.Now().After(deadline) {
			log.Printf("the server's log:\n%s", must(os.ReadFile(p.sluice.Log())))
			log.Panicf("the job is %+v\nwant  %v\nMySQL %v\nKafka %v\nfiles %v", j, want, stored, sent, filed)
		}
	}
}

// followSent reads for a second. Each message of a region must count one order more than the one before.
func (p *pipeline) followSent(consumer *kgo.Client, sent *totals) {
	ctx, cancel := context.WithTimeout(p.Context(), time.Second)
	defer cancel()
	for ctx.Err() == nil {
		for _, message := range consumer.PollFetches(ctx).Records() {
			var region int
			var t total
			must(fmt.Sscanf(string(message.Value), "%d,%d,%d", &region, &t.orders, &t.amount))
			if t.orders != sent[region].orders+1 {
				log.Panicf("in Kafka, region %d goes from %d orders to %d", region, sent[region].orders, t.orders)
			}
			sent[region] = t
		}
	}
}

func (p *pipeline) storedTotals() (stored totals) {
	rows := must(p.database.Query("SELECT region, orders, amount FROM totals"))
	defer func() { check(rows.Close()) }()
	for rows.Next() {
		var region int
		var t total
		check(rows.Scan(&region, &t.orders, &t.amount))
		stored[region] = t
	}
	check(rows.Err())
	return stored
}

// filedTotals sums the published files, in which no order may be twice.
func (p *pipeline) filedTotals() (filed totals) {
	seen := map[int]bool{}
	check(filepath.WalkDir(filepath.Join(p.disk, "files"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasPrefix(entry.Name(), "part-") {
			return err
		}
		for line := range strings.Lines(string(must(os.ReadFile(path)))) {
			var id, region, amount int
			must(fmt.Sscanf(line, "%d,%d,%d", &id, &region, &amount))
			if seen[id] {
				return fmt.Errorf("order %d is in the files twice", id)
			}
			seen[id] = true
			filed[region].add(amount)
		}
		return nil
	}))
	return filed
}
