package kafka

import (
	"errors"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/connector"
)

const (
	// recordOverhead is about what a record takes in memory, besides its key and its value.
	recordOverhead = 200
	// fetchesHeld is how many a consumer has at a time: the one that it reads, the client's next, and one as garbage.
	fetchesHeld = 3

	leastFetchBytes, firstFetchBytes, mostFetchBytes = 16 << 10, 1 << 20, 8 << 20
	mostPartitionBytes                               = 1 << 20
)

// errFetchFull leaves the rest of a fetch to be fetched again.
var errFetchFull = errors.New("the fetch has taken its share of memory")

// fetchBudget bounds the memory of a consumer's fetches, which can be hundreds of times what the brokers have sent.
// It asks for less of what expands much, and stops decompressing where a fetch turns out to expand more.
type fetchBudget struct {
	kgo.Decompressor
	memory connector.Memory
	// consumers share the memory, and held is what this one has been charged.
	consumers, held int64
	// sent and expanded count the bytes of the fetches since the last poll.
	sent, expanded atomic.Int64
}

func newFetchBudget(memory connector.Memory, consumers int) *fetchBudget {
	return &fetchBudget{Decompressor: kgo.DefaultDecompressor(), memory: memory, consumers: int64(consumers)}
}

// room is what one fetch should take.
func (f *fetchBudget) room() int64 { return f.memory.BufferBytes() / f.consumers / fetchesHeld }

func (f *fetchBudget) options() []kgo.Opt {
	first := int32(max(min(f.room(), firstFetchBytes), leastFetchBytes))
	return []kgo.Opt{kgo.WithDecompressor(f), kgo.WithHooks(f), kgo.FetchMaxBytes(first), kgo.FetchMaxPartitionBytes(first)}
}

// Decompress takes at least one batch for each poll, however large.
func (f *fetchBudget) Decompress(compressed []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if f.expanded.Load() > 2*f.room() {
		return nil, errFetchFull
	}
	return f.Decompressor.Decompress(compressed, codec)
}

// OnFetchBatchRead implements kgo.HookFetchBatchRead.
func (f *fetchBudget) OnFetchBatchRead(_ kgo.BrokerMetadata, _ string, _ int32, batch kgo.FetchBatchMetrics) {
	if batch.NumRecords > 0 {
		f.sent.Add(int64(batch.CompressedBytes))
		f.expanded.Add(int64(batch.UncompressedBytes + batch.NumRecords*recordOverhead))
	}
}

// polled charges the records that a poll has given in place of those before, and sizes the next fetches by them.
func (f *fetchBudget) polled(client *kgo.Client) error {
	sent := f.sent.Swap(0)
	expanded := f.expanded.Swap(0)
	if sent > 0 && expanded > 0 {
		size := int32(max(min(f.room()*sent/expanded, mostFetchBytes), leastFetchBytes))
		client.UpdateFetchMaxBytes(size, min(size, mostPartitionBytes))
	}
	return f.hold(2 * expanded) // The client fetches as much again meanwhile.
}

func (f *fetchBudget) hold(bytes int64) error {
	delta := bytes - f.held
	f.held = bytes
	return f.memory.Hold(delta)
}

// batchOf counts the first records that make a batch.
func batchOf(records []*kgo.Record, limit int) (count int) {
	for size := 0; count < min(len(records), limit) && size < connector.MaxBatchBytes; count++ {
		size += len(records[count].Key) + len(records[count].Value)
	}
	return count
}
