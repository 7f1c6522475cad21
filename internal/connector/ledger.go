package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"sluice/internal/connector/spec"
)

// What a run keeps of its dirty records.
const (
	MaxDirtyRecords = 1000
	maxDirtyWidth   = 2000
)

// minRowsForShare is how many rows must be read before a share of errors is judged while a run goes on.
const minRowsForShare = 100_000

// Transfer is what a run has moved, and what it could not.
type Transfer struct {
	BytesRead        int64  `json:"bytesRead" doc:"The size of the rows in the engine's memory."`
	BytesWritten     int64  `json:"bytesWritten"`
	ExpectedRows     int64  `json:"expectedRows,omitempty" doc:"An estimate of the rows to read, where the source can give one."`
	Errors           int64  `json:"errors" doc:"The dirty records: the sum of the four kinds."`
	NullErrors       int64  `json:"nullErrors"`
	DuplicateErrors  int64  `json:"duplicateErrors"`
	ConversionErrors int64  `json:"conversionErrors"`
	OtherErrors      int64  `json:"otherErrors"`
	ReadErrors       int64  `json:"readErrors,omitempty" doc:"Those of the errors that the source met, and so gave no row for."`
	StartLocation    string `json:"startLocation,omitempty" doc:"Where an incremental read began."`
	EndLocation      string `json:"endLocation,omitempty" doc:"Where it ends, and the job's next run begins if this one finishes."`
}

// DirtKind says why a record is dirty.
type DirtKind string

// The kinds.
const (
	NullDirt       DirtKind = "null"
	DuplicateDirt  DirtKind = "duplicate"
	ConversionDirt DirtKind = "conversion"
	OtherDirt      DirtKind = "other"
)

// Values lists the kinds.
func (DirtKind) Values() []DirtKind {
	return []DirtKind{NullDirt, DuplicateDirt, ConversionDirt, OtherDirt}
}

// DirtyRecord is a row that could not be read or written.
type DirtyRecord struct {
	Side  string   `json:"side" enum:"reader,writer"`
	Kind  DirtKind `json:"kind"`
	Error string   `json:"error"`
	Row   string   `json:"row" doc:"Its values as a MySQL tuple, or its line or message, cut at 2,000 bytes."`
}

// The sides of a DirtyRecord.
const (
	ReaderSide = "reader"
	WriterSide = "writer"
)

// Ledger keeps a run's Transfer and dirty records, and holds the run to its limits of rate and errors.
// The zero value is ready, and it is safe for concurrent use.
type Ledger struct {
	mu       sync.Mutex
	transfer Transfer
	rows     int64
	dirty    []DirtyRecord
	// due is when the bytes read so far are within the rate.
	due time.Time
}

// Note changes the figures.
func (l *Ledger) Note(change func(*Transfer)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.transfer)
}

// Snapshot gives the figures, and the first dirty records.
func (l *Ledger) Snapshot() (*Transfer, []DirtyRecord) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return new(l.transfer), slices.Clone(l.dirty)
}

// Read counts what a source has given, which takes its time at a rate of bytes a second, unless that is zero.
func (l *Ledger) Read(rows, bytes int, rate int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rows, l.transfer.BytesRead = l.rows+int64(rows), l.transfer.BytesRead+int64(bytes)
	if rate > 0 {
		if earliest := time.Now().Add(-PollInterval); l.due.Before(earliest) {
			l.due = earliest
		}
		l.due = l.due.Add(time.Duration(float64(bytes) / float64(rate) * float64(time.Second)))
	}
}

// Wrote counts what a sink has taken.
func (l *Ledger) Wrote(bytes int) { l.Note(func(t *Transfer) { t.BytesWritten += int64(bytes) }) }

// Allowance gives how many of the wanted rows a source may read now at a rate. It pauses before it gives none.
func (l *Ledger) Allowance(ctx context.Context, want int, rate int64) int {
	if rate <= 0 {
		return want
	}
	l.mu.Lock()
	wait := time.Until(l.due)
	rows := l.rows
	bytes := l.transfer.BytesRead
	l.mu.Unlock()
	if wait > 0 {
		Pause(ctx, wait)
		return 0
	}
	fit := float64(rate) * PollInterval.Seconds() * float64(rows) / float64(max(bytes, 1))
	return int(min(float64(want), fit+1))
}

// Reject keeps a dirty record. It fails if that takes the run past the limits in a table's options.
func (l *Ledger) Reject(options spec.Options, record DirtyRecord) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := &l.transfer
	t.Errors++
	switch record.Kind {
	case NullDirt:
		t.NullErrors++
	case DuplicateDirt:
		t.DuplicateErrors++
	case ConversionDirt:
		t.ConversionErrors++
	default:
		t.OtherErrors++
	}
	record.Row = strings.ToValidUTF8(strings.Clone(record.Row[:min(len(record.Row), maxDirtyWidth)]), "\uFFFD")
	if len(l.dirty) < MaxDirtyRecords {
		l.dirty = append(l.dirty, record)
	}
	most, counted := spec.MaxErrors.Lookup(options)
	_, shared := spec.MaxErrorPercent.Lookup(options)
	switch {
	case !counted && !shared && record.Kind == OtherDirt: // A foreign key, say, may yet be met.
		return errors.New(record.Error)
	case !counted && !shared:
		return Final{errors.New(record.Error)}
	case counted && most >= 0 && t.Errors > most:
		return Final{fmt.Errorf("the dirty records are more than the limit of %d; the last: %s", most, record.Error)}
	case l.rows >= minRowsForShare:
		return l.checkShare(options)
	}
	return nil
}

// CheckShare fails if more of the rows read were dirty than a table's options allow.
func (l *Ledger) CheckShare(options spec.Options) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.checkShare(options)
}

func (l *Ledger) checkShare(options spec.Options) error {
	read := l.rows + l.transfer.ReadErrors
	if most, set := spec.MaxErrorPercent.Lookup(options); set && float64(l.transfer.Errors)*100 > most*float64(read) {
		return Final{
			fmt.Errorf("%d of the %d rows read are dirty, which is more than the limit of %v%%; the first: %s", l.transfer.Errors, read,
				most, l.dirty[0].Error),
		}
	}
	return nil
}
