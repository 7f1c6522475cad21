package jdbc

import (
	"context"
	"math"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"sluice/internal/connector"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
)

type lookup struct {
	*table
	*fetcher
	encoder
	// query lacks only the conditions on the keys, which are places among the fetcher's columns.
	query string
	keys  []int
	found *vec.Batch
}

func newLookup(ctx context.Context, scan *plan.Scan, keys []int, env connector.Env) (connector.Lookup, error) {
	t, err := openTable(ctx, env, scan.Table, ReadOnly)
	if err != nil {
		return nil, err
	}
	rows, err := newFetcher(t, scan.Fields, 0)
	if err == nil {
		err = t.tryQuery(ctx, rows.selectList())
	}
	if err != nil {
		t.close()
		return nil, err
	}

	l := &lookup{
		table:   t,
		fetcher: rows,
		query:   "SELECT " + rows.selectList() + " FROM " + t.relation() + " WHERE " + always,
		keys:    keys,
		found:   vec.NewBatch(typesOf(rows.columns)),
	}
	if limits, caches := jdbcspec.CacheOf(t.Options); caches {
		return newCache(l, limits), nil
	}
	return l, nil
}

func (l *lookup) Find(ctx context.Context, key []*vec.Vector, row int) (encoded [][]byte, err error) {
	query := []byte(l.query)
	for k, v := range key {
		c := l.columns[l.keys[k]]
		query = l.appendEqual(append(query, " AND "...), c, l.Quote(c.stored.Name), v, row)
	}
	l.env.Count("lookups", 1)
	if err := l.retry(ctx, jdbcspec.LookupRetries, func() error { return l.fetch(ctx, string(query)) }); err != nil {
		return nil, err
	}

	for i := range l.found.Len() {
		if l.hasKey(i, key, row) {
			encoded = append(encoded, vec.EncodeRow(nil, l.found.Cols, i))
		}
	}
	return encoded, nil
}

func (l *lookup) fetch(ctx context.Context, query string) error {
	l.found.Reset()
	rows, err := l.pool.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(l.targets...); err != nil {
			return err
		}
		if err := l.appendRow(l.found); err != nil {
			return err
		}
	}
	return rows.Err()
}

// hasKey guards against a database that finds a key equal only after converting it. Text is compared with text by
// the column's collation, as it is for Flink.
func (l *lookup) hasKey(found int, key []*vec.Vector, row int) bool {
	for k, v := range key {
		c := l.columns[l.keys[k]]
		byCollation := c.family == Text && (c.stored.Class == TextColumn || c.stored.Class == OtherColumn)
		own := l.found.Cols[l.keys[k]]
		if !byCollation && (own.IsNull(found) || vec.Compare(own, found, v, row) != 0) {
			return false
		}
	}
	return true
}

func (l *lookup) Close() error {
	l.close()
	return nil
}

// cache keeps what a lookup has found. It is bounded by the rows that it holds, where a missing key counts as one.
type cache struct {
	connector.Lookup
	limits  jdbcspec.Cache
	entries *simplelru.LRU[string, *cached]
	weight  int64
	key     []byte
}

type cached struct {
	rows          [][]byte
	written, read time.Time
}

func (e *cached) weight() int64 { return int64(max(len(e.rows), 1)) }

func newCache(of connector.Lookup, limits jdbcspec.Cache) *cache {
	c := &cache{Lookup: of, limits: limits}
	evicted := func(_ string, e *cached) { c.weight -= e.weight() }
	c.entries, _ = simplelru.NewLRU(math.MaxInt, evicted) // Only a size below 1 fails.
	return c
}

func (c *cache) isFresh(e *cached, now time.Time) bool {
	within := func(limit time.Duration, since time.Time) bool { return limit == 0 || now.Sub(since) < limit }
	return within(c.limits.AfterWrite, e.written) && within(c.limits.AfterAccess, e.read)
}

func (c *cache) Find(ctx context.Context, key []*vec.Vector, row int) ([][]byte, error) {
	now := time.Now()
	c.key = vec.EncodeRow(c.key[:0], key, row)
	if e, known := c.entries.Get(string(c.key)); known && c.isFresh(e, now) {
		e.read = now
		return e.rows, nil
	}

	rows, err := c.Lookup.Find(ctx, key, row)
	c.entries.Remove(string(c.key))
	if err == nil && (rows != nil || c.limits.Missing) {
		e := &cached{rows: rows, written: now, read: now}
		c.entries.Add(string(c.key), e)
		c.weight += e.weight()
	}
	c.evict(now)
	return rows, err
}

func (c *cache) evict(now time.Time) {
	for {
		_, oldest, exists := c.entries.GetOldest()
		tooMany := c.limits.Rows > 0 && c.weight > c.limits.Rows
		if !exists || !tooMany && c.isFresh(oldest, now) {
			return
		}
		c.entries.RemoveOldest()
	}
}
