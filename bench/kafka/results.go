package main

import (
	"context"
	"hash/crc64"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/bench/internal/race"
)

// digest stands for a table of results, in any order.
type digest struct {
	rows int
	hash uint64
}

var polynomial = crc64.MakeTable(crc64.ECMA)

func (d *digest) add(r *kgo.Record) {
	d.rows++
	d.hash += crc64.Update(crc64.Checksum(r.Key, polynomial), polynomial, r.Value)
}

// readBack digests the bytes of a topic's final table: every message without a key, and the last of each key.
func readBack(broker, topic string) (d digest) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	client := race.Must(kgo.NewClient(kgo.SeedBrokers(broker), kgo.ConsumeTopics(topic), kgo.FetchMaxWait(100*time.Millisecond)))
	defer client.Close()
	ends := race.Must(kadm.NewClient(client).ListEndOffsets(ctx, topic))
	race.Check(ends.Error())
	var left int64
	ends.Each(func(end kadm.ListedOffset) { left += end.Offset })
	latest := map[string]*kgo.Record{}
	for left > 0 {
		fetches := client.PollFetches(ctx)
		race.Check(fetches.Err())
		fetches.EachRecord(func(r *kgo.Record) {
			left--
			if r.Key == nil {
				d.add(r)
			} else {
				latest[string(r.Key)] = r
			}
		})
	}
	for _, r := range latest {
		d.add(r)
	}
	return d
}
