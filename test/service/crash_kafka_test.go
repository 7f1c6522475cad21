//go:build services

package service

import (
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
)

func TestRealKafkaSurvivesKills(t *testing.T) {
	k, topic := realTopics(t, 3, 2)
	countsSurviveKills(k, topic[0], topic[1], *kills)
}

func TestRealKafkaWithAnExpiredTransactionFailsTheRestore(t *testing.T) {
	k, topic := realTopics(t, 1, 1)
	k.send(topic[0], 0, "a", "a")
	job := countingJob(k, topic[0], topic[1], []string{untilLatest}, "properties.transaction.timeout.ms=5000")
	folder := t.TempDir()
	crash(t, afterStoring(2), job, "--checkpoints", folder)
	eventually(t, func() (bool, any) {
		described := must(k.admin.DescribeTransactions(t.Context(), topic[1]+"-dst-0-0"))
		aborted := func(d kadm.DescribedTransaction) bool { return d.State == "CompleteAbort" }
		return slices.ContainsFunc(described.Sorted(), aborted), described
	})
	contains(t, sluice(t, 1, job, "run", "-", "--checkpoints", folder), "rows are lost", "has expired")
	sluice(t, 0, job, "run", "-", "--checkpoints", t.TempDir(), "--savepoint", folder+"/chk-1")
	equal(t, len(k.committed(topic[1])), 2)
}
