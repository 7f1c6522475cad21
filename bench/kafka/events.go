package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/bench/internal/race"
)

const (
	products = 10_000
	// Event time moves on by a second for so many events, and an event lags it by less than disorder.
	eventsPerSecond = 10_000
	disorder        = time.Second
)

var (
	firstTime = time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	countries = []string{"BR", "CN", "DE", "FR", "IN", "JP", "NG", "US"}
	payments  = []string{"card", "invoice", "transfer", "wallet"}
	agents    = []string{
		"Mozilla/5.0 (X11; Linux x86_64; rv:124.0) Gecko/20100101 Firefox/124.0",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) Mobile/15E148",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/123.0.0.0 Safari/537.36",
	}
)

func order(random *rand.Rand, n int) []byte {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	product := random.IntN(products)
	placed := firstTime.Add(time.Duration(n)*time.Second/eventsPerSecond - time.Duration(random.Int64N(int64(disorder))))
	return fmt.Appendf(make([]byte, 0, 320),
		`{"id":%d,"customer":%d,"product":"sku-%05d","quantity":%d,"cents":%d,"country":"%s","payment":"%s",`+
			`"visit":"%016x","page":"https://shop.example/p/%d","agent":"%s","placed":"%s"}`,
		n, random.IntN(1_000_000), product, 1+random.IntN(9), 100+random.IntN(100_000), pick(countries), pick(payments),
		random.Uint64(), product, pick(agents), placed.Format("2006-01-02 15:04:05.000"))
}

// produce deals seeded orders out to a topic's partitions, and gives their size in bytes.
func produce(client *kgo.Client, topic string, events, partitions int) (size int) {
	random := rand.New(rand.NewPCG(1, 1))
	var failure atomic.Pointer[error]
	settle := func(_ *kgo.Record, err error) {
		if err != nil {
			failure.Store(new(err))
		}
	}
	for n := range events {
		value := order(random, n)
		size += len(value)
		client.Produce(context.Background(), &kgo.Record{
			Topic:     topic,
			Partition: int32(n % partitions),
			Value:     value,
		}, settle)
	}
	race.Check(client.Flush(context.Background()))
	if err := failure.Load(); err != nil {
		race.Check(*err)
	}
	return size
}
