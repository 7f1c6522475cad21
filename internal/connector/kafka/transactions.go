package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"sluice/internal/base/failpoint"
	"sluice/internal/connector"
	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/data/vec"
)

// transactionalSink commits a transaction for each task with each checkpoint.
//
// A task has two producers, and changes over at every checkpoint. So the id whose transaction the newest
// checkpoint holds has begun no other, and after a crash that commit can be repeated, whether it was made or not.
type transactionalSink struct {
	*sink
	mu      sync.Mutex
	writers []*alternating
	// earlier is the number of tasks that the restored run had.
	earlier int
}

// transactions is what a checkpoint holds for the sink. It is a stored format.
type transactions struct {
	Tasks int           `json:"tasks"`
	Open  []transaction `json:"open,omitempty"`
}

type transaction struct {
	ID       string `json:"id"`
	Producer int64  `json:"producer"`
	Epoch    int16  `json:"epoch"`
}

// alternating writes with the first of its producers.
type alternating struct {
	producers [2]*writer
	// open is nil until a row is written, which is when it has begun.
	open  *transaction
	begun time.Time
}

// firstProtocol keeps to transactions whose epoch a commit leaves as it is, on any broker.
func firstProtocol() kgo.Opt {
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.Produce.Int16(), 11)
	versions.SetMaxKeyVersion(kmsg.EndTxn.Int16(), 4)
	return kgo.MaxVersions(versions)
}

func (s *transactionalSink) timeout() time.Duration {
	return time.Duration(kafkaspec.TransactionTimeout.Get(kafkaspec.ClientProperties(s.op.Table.Options))) * time.Millisecond
}

// producer takes an id over, which aborts what it has open and fences out whoever had it.
func (s *transactionalSink) producer(ctx context.Context, task, turn int) (*writer, error) {
	options := s.op.Table.Options
	id := fmt.Sprintf("%s-%s-%d-%d", kafkaspec.TransactionPrefix.Get(options), s.op.Output, task, turn)
	w, err := s.newWriter(ctx, task, kgo.TransactionalID(id),
		kgo.TransactionTimeout(s.timeout()), firstProtocol())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, w.patience)
	defer cancel()
	_, _, err = w.ProducerID(ctx)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the transactional id %q (see also 'properties.transaction.timeout.ms'): %w", id,
			w.explain(err)), w.Close())
	}
	return w, nil
}

func (s *transactionalSink) Open(ctx context.Context, task connector.Task) (_ connector.Writer, err error) {
	a := &alternating{}
	s.mu.Lock()
	s.writers = append(s.writers, a)
	s.mu.Unlock()
	for turn := range a.producers {
		a.producers[turn], err = s.producer(ctx, task.Index, turn)
		if err != nil {
			return nil, err
		}
		// What a task that is gone has left open would hold up every reader until it times out.
		for gone := task.Index + task.Count; gone < s.earlier; gone += task.Count {
			w, err := s.producer(ctx, gone, turn)
			if err != nil {
				return nil, err
			}
			_ = w.Close()
		}
	}
	return s.buffered(a), nil
}

func (a *alternating) Write(ctx context.Context, b *vec.Batch) error {
	w := a.producers[0]
	if a.open == nil {
		producer, epoch, err := w.ProducerID(ctx)
		if err == nil {
			err = w.BeginTransaction()
		}
		if err != nil {
			return w.explain(err)
		}
		a.begun = time.Now()
		a.open = &transaction{w.OptValue(kgo.TransactionalID).(string), producer, epoch}
	}
	return w.Write(ctx, b)
}

func (a *alternating) Flush(ctx context.Context, final bool) error {
	w := a.producers[0]
	if err := w.Flush(ctx, final); err != nil || !final || a.open == nil {
		return err
	}
	// The client may have been given a new epoch, and the transaction's earlier rows been aborted.
	producer, epoch, err := w.ProducerID(ctx)
	if explained := w.explain(err); connector.AsOutage(explained) != nil {
		return explained
	}
	if err != nil || producer != a.open.Producer || epoch != a.open.Epoch {
		return fmt.Errorf(
			"the Kafka transaction %q has been aborted; is 'properties.transaction.timeout.ms' longer than the time between checkpoints?",
			a.open.ID)
	}
	return nil
}

// Prepare fails rather than let a checkpoint count on a transaction that is about to expire, as one is that has waited
// out a long outage of another system. The rows are then written again from the checkpoint before.
func (s *transactionalSink) Prepare(bool) ([]byte, error) {
	prepared := transactions{Tasks: len(s.writers)}
	for _, a := range s.writers {
		if a.open == nil {
			continue
		}
		if age := time.Since(a.begun); age > s.timeout()*9/10 {
			const message = "the Kafka transaction %q has been open for %v, which is too long for 'properties.transaction.timeout.ms'"
			return nil, fmt.Errorf(message, a.open.ID, age.Round(time.Second))
		}
		prepared.Open = append(prepared.Open, *a.open)
	}
	return json.Marshal(prepared)
}

func (s *transactionalSink) Commit(ctx context.Context) error {
	for _, a := range s.writers {
		if a.open == nil {
			continue
		}
		w := a.producers[0]
		if err := w.EndTransaction(ctx, kgo.TryCommit); err != nil {
			return w.commitFailure(*a.open, err)
		}
		a.open, a.producers = nil, [2]*writer{a.producers[1], w}
		failpoint.SinkPartCommitted.Reach()
	}
	return nil
}

func (c *cluster) commitFailure(t transaction, err error) error {
	for _, gone := range []error{kerr.ProducerFenced, kerr.InvalidProducerEpoch, kerr.InvalidTxnState, kerr.InvalidProducerIDMapping} {
		if errors.Is(err, gone) {
			return connector.Final{Cause: fmt.Errorf("rows are lost: the Kafka transaction %q has expired "+
				"('properties.transaction.timeout.ms') or been "+
				"taken over before it was committed (%w); a restore of the checkpoint before would write them again", t.ID, err)}
		}
	}
	return fmt.Errorf("committing the Kafka transaction %q: %w", t.ID, c.explain(err))
}

func (s *transactionalSink) Recover(ctx context.Context, prepared []byte, committed bool) error {
	var pending transactions
	if err := json.Unmarshal(prepared, &pending); err != nil {
		return err
	}
	s.earlier = pending.Tasks
	if committed || len(pending.Open) == 0 {
		return nil
	}
	c, err := connect(ctx, s.op.Table.Options, s.env, firstProtocol())
	if err != nil {
		return err
	}
	defer c.Close()
	for _, t := range pending.Open {
		if err := c.commitAgain(ctx, t); err != nil {
			return c.commitFailure(t, err)
		}
		failpoint.SinkPartCommitted.Reach()
	}
	return nil
}

func (c *cluster) commitAgain(ctx context.Context, t transaction) error {
	ctx, cancel := context.WithTimeout(ctx, 3*answerTimeout)
	defer cancel()
	request := kmsg.NewPtrEndTxnRequest()
	request.TransactionalID = t.ID
	request.ProducerID = t.Producer
	request.ProducerEpoch = t.Epoch
	request.Commit = true
	for {
		response, err := request.RequestWith(ctx, c.Client)
		if err == nil {
			err = kerr.ErrorForCode(response.ErrorCode)
		}
		if !kerr.IsRetriable(err) && !errors.Is(err, kerr.ConcurrentTransactions) || ctx.Err() != nil {
			return err
		}
		connector.Pause(ctx, connector.PollInterval)
	}
}

func (s *transactionalSink) Close(discard bool) {
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout/2)
	defer cancel()
	for _, a := range s.writers {
		if w := a.producers[0]; discard && a.open != nil && w.AbortBufferedRecords(ctx) == nil {
			_ = w.EndTransaction(ctx, kgo.TryAbort) // Failing that, the next run or the timeout aborts it.
		}
		for _, w := range a.producers {
			if w != nil {
				_ = w.Close()
			}
		}
	}
}
