package jdbc

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

type finder struct {
	*database
	*fetcher
	env     connector.Env
	query   string
	keys    []types.Field
	retries int64
	found   *vec.Batch
	// cache is nil without one. It is bounded by the rows that it holds, where a missing key counts as one.
	cache  *simplelru.LRU[string, *cached]
	limits spec.Cache
	weight int64
	key    []byte
}

type cached struct {
	rows          [][]byte
	written, read time.Time
}

// NewFinder prepares lookups in a table by some of a scan's columns.
func NewFinder(ctx context.Context, scan *plan.Scan, keys []int, env connector.Env) (_ connector.Lookup, err error) {
	t := scan.Table
	f := &finder{fetcher: newFetcher(scan, 0), env: env, retries: spec.JDBCLookupRetries.Get(t.Options)}
	f.found = vec.NewBatch(types.Of(f.columns))
	for _, k := range keys {
		f.keys = append(f.keys, f.columns[k])
	}
	f.query = selection(t, scan.Fields) + " WHERE TRUE"
	if limits, caches := spec.JDBCCache(t.Options); caches {
		f.limits = limits
		f.cache, _ = simplelru.NewLRU(math.MaxInt, func(_ string, c *cached) { f.weight -= int64(max(len(c.rows), 1)) }) // Only a size below 1 fails.
	}
	f.database, err = open(ctx, env, t, scan.Fields, true)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (f *finder) fresh(c *cached, now time.Time) bool {
	return (f.limits.AfterWrite == 0 || now.Sub(c.written) < f.limits.AfterWrite) && (f.limits.AfterAccess == 0 || now.Sub(c.read) < f.limits.AfterAccess)
}

func (f *finder) Find(ctx context.Context, key []*vec.Vector, row int) ([][]byte, error) {
	if f.cache == nil {
		return f.ask(ctx, key, row)
	}
	now := time.Now()
	f.key = vec.EncodeRow(f.key[:0], key, row)
	if c, known := f.cache.Get(string(f.key)); known && f.fresh(c, now) {
		c.read = now
		return c.rows, nil
	}
	rows, err := f.ask(ctx, key, row)
	f.cache.Remove(string(f.key))
	if err == nil && (rows != nil || f.limits.Missing) {
		f.cache.Add(string(f.key), &cached{rows, now, now})
		f.weight += int64(max(len(rows), 1))
	}
	for _, oldest, ok := f.cache.GetOldest(); ok && (f.limits.Rows > 0 && f.weight > f.limits.Rows || !f.fresh(oldest, now)); _, oldest, ok = f.cache.GetOldest() {
		f.cache.RemoveOldest()
	}
	return rows, err
}

func (f *finder) ask(ctx context.Context, key []*vec.Vector, row int) (encoded [][]byte, err error) {
	query := []byte(f.query)
	for k, v := range key {
		query = appendLiteral(append(query, " AND "+ast.Backtick(f.keys[k].Name)+" = "...), v, &f.keys[k].Type, row)
	}
	f.env.Count("lookups", 1)
	err = f.retry(ctx, f.retries, func() error {
		f.found.Reset()
		rows, err := f.QueryContext(ctx, string(query))
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }()
		for err == nil && rows.Next() {
			err = rows.Scan(f.targets...)
			if err == nil {
				err = f.appendRow(f.found)
			}
		}
		return cmp.Or(err, rows.Err())
	})
	for i := range f.found.Len() {
		encoded = append(encoded, vec.EncodeRow(nil, f.found.Cols, i))
	}
	return encoded, err
}
