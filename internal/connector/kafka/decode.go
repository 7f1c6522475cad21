package kafka

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/connector"
	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/format"
	"sluice/internal/sql/plan"
)

// decoder turns records into the rows of a scan.
type decoder struct {
	scan   *plan.Scan
	upsert bool
	// valueFormat names the format of values, which answers some metadata.
	valueFormat  string
	key, value   format.Decoder
	keys, values vec.Batch
	// inKey and inValue are the columns of a batch that each half gives.
	inKey, inValue []int
	current        *kgo.Record
	// empty is nil for a format of changes, where a tombstone follows each delete.
	empty *connector.Losses
}

func newDecoder(scan *plan.Scan, env connector.Env) (_ *decoder, err error) {
	d := &decoder{scan: scan, upsert: scan.Table.Connector == kafkaspec.UpsertName}
	if scan.Table.Changelog.InsertOnly() {
		d.empty = &connector.Losses{Env: env, Kind: spec.EmptyRecords}
	}
	key, value := halves(scan.Table)
	for k, column := range scan.Fields {
		if at := slices.Index(value.columns, column); at >= 0 {
			value.Read = append(value.Read, at)
			d.inValue = append(d.inValue, k)
		}
		if at := slices.Index(key.columns, column); at >= 0 {
			key.Read = append(key.Read, at)
			d.inKey = append(d.inKey, k)
			d.keys.Cols = append(d.keys.Cols, vec.New(scan.Table.Columns[column].Type))
		}
	}
	warn := func(message string) { env.Warn(d.place() + ": " + message) }
	key.Warn, value.Warn = warn, warn
	key.Count, value.Count = env.Count, env.Count
	d.valueFormat = value.Name
	if key.columns != nil {
		d.key, err = format.NewDecoder(key.Config)
		if err != nil {
			return nil, err
		}
	}
	d.value, err = format.NewDecoder(value.Config)
	return d, err
}

func (d *decoder) place() string {
	return fmt.Sprintf("%v, offset %d", partition{d.current.Topic, d.current.Partition}, d.current.Offset)
}

// decode appends the rows of records. After an error, b has those of the records before it.
func (d *decoder) decode(records []*kgo.Record, b *vec.Batch) error {
	d.values.Cols = b.Pick(d.values.Cols[:0], d.inValue)
	d.values.Kinds = b.Kinds
	defer func() { b.Kinds = d.values.Kinds }()
	for _, d.current = range records {
		if err := d.record(d.current, b); err != nil {
			return fmt.Errorf("%s: %w", d.place(), err)
		}
	}
	return nil
}

func (d *decoder) record(r *kgo.Record, b *vec.Batch) error {
	d.keys.Reset()
	if d.key != nil && r.Key != nil {
		if err := d.key.Decode(r.Key, &d.keys); err != nil {
			return fmt.Errorf("its key: %w", err)
		}
	}
	first := d.values.Len()
	switch {
	case r.Value != nil:
		if err := d.value.Decode(r.Value, &d.values); err != nil {
			return err
		}
	case d.upsert && d.keys.Len() == 0:
		return errors.New("it has neither a key nor a value")
	case d.upsert || d.valueFormat == "raw":
		for _, k := range d.inValue {
			if !d.upsert || !slices.Contains(d.inKey, k) {
				b.Cols[k].AppendNull()
			}
		}
		if d.upsert {
			d.values.EndRow(vec.Delete)
		} else {
			d.values.EndRow(vec.Insert)
		}
	}
	if d.values.Len() == first && d.empty != nil && len(bytes.TrimSpace(r.Value)) == 0 {
		d.empty.Add(1, func() string { return d.place() + ": the message has no value, so it gives no row" })
	}
	for row := first; row < d.values.Len(); row++ {
		if d.upsert && r.Value != nil {
			d.values.Kinds[row] = vec.UpdateAfter
		}
		for n, k := range d.inKey { // What the value repeats of the key stands.
			if v := b.Cols[k]; v.Len() == row && d.keys.Len() > 0 {
				v.AppendFrom(d.keys.Cols[n], 0)
			} else if v.Len() == row {
				v.AppendNull()
			}
		}
		for n, key := range d.scan.Metadata {
			d.metadata(b.Cols[len(d.scan.Fields)+n], key, r)
		}
	}
	return nil
}

func (d *decoder) metadata(v *vec.Vector, key string, r *kgo.Record) {
	switch key {
	case "topic":
		v.AppendString(r.Topic)
	case "partition":
		vec.Append(v, int64(r.Partition))
	case "offset":
		vec.Append(v, r.Offset)
	case "timestamp":
		vec.Append(v, vec.Timestamp{Millis: r.Timestamp.UnixMilli()})
	case "timestamp-type":
		v.AppendString([...]string{"NoTimestampType", "CreateTime", "LogAppendTime"}[r.Attrs.TimestampType()+1])
	case "leader-epoch":
		vec.Append(v, int64(r.LeaderEpoch))
		if r.LeaderEpoch < 0 {
			v.SetNull(v.Len() - 1)
		}
	case "headers":
		for i, h := range r.Headers {
			if slices.ContainsFunc(r.Headers[i+1:], func(later kgo.RecordHeader) bool { return later.Key == h.Key }) {
				continue
			}
			v.Child(0).AppendString(h.Key)
			v.Child(1).AppendBytes(h.Value)
			if h.Value == nil {
				v.Child(1).SetNull(v.Child(1).Len() - 1)
			}
		}
		v.EndNested()
	default:
		format.AppendMetadata(v, d.valueFormat, strings.TrimPrefix(key, "value."), r.Value)
	}
}
