package jdbcspec

import (
	"slices"
	"strings"
	"time"

	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// flinkDialects are the databases that Flink's connector speaks to, by the word in their URL.
var flinkDialects = []string{"mysql", "postgresql", "oracle", "sqlserver", "db2", "derby", "trino", "crate", "oceanbase"}

func rules(c *spec.Check) {
	c.Match.Bounded = true
	if c.Role == spec.Sink && len(c.PrimaryKey) > 0 {
		c.Match.Changelog = types.Upserts
	}
	checkDialect(c)
	checkIncrement(c)
	if share := spec.MaxErrorPercent.Get(c.Options); !(share >= 0 && share <= 100) {
		c.BadValue(spec.MaxErrorPercent.Key, "from 0 to 100")
	}

	c.Together(User.Option, Password.Option)
	c.Together(PartitionColumn.Option, PartitionCount.Option, PartitionLow.Option, PartitionHigh.Option)
	c.Together(oldCacheRows.Option, oldCacheTTL.Option)
	c.AtLeast(PartitionCount, 1)
	c.AtLeast(LookupRetries, 0)
	c.AtLeast(WriteRetries, 0)
	if high, set := PartitionHigh.Lookup(c.Options); set && PartitionLow.Get(c.Options) > high {
		c.BadValue(PartitionLow.Key, "at most '%s'", PartitionHigh.Key)
	}
	if timeout.Get(c.Options) < time.Second {
		c.BadValue(timeout.Key, "at least one second")
	}
	if cache, on := CacheOf(c.Options); on && c.Role != spec.Sink && cache == (Cache{Missing: cache.Missing}) {
		c.Fail(diag.MissingOption, spec.AtValue, lookupCache.Key, "'lookup.cache' = 'PARTIAL' needs one of %s",
			spec.QuoteAll([]string{cacheRows.Key, cacheAfterWrite.Key, cacheAfterAccess.Key}))
	}
}

func checkDialect(c *spec.Check) {
	url := URL.Get(c.Options)
	switch dialect := DialectOf(url); {
	case dialect != nil:
		dialect.Parameters.check(c)
		dialect.Rules(c)
	case slices.Contains(flinkDialects, subprotocol(url)):
		c.NeedsFlink("the embedded engine's jdbc connector speaks only to %s", titles(" and "))
	default:
		p := c.BadValue(URL.Key, "the JDBC URL of a known database")
		p.WithHint("it starts with jdbc: and one of %s", spec.QuoteAll(flinkDialects))
		if strings.Contains(url, "://") && DialectOf("jdbc:"+url) != nil && mask.Value(URL.Key, url) == url {
			p.ReplaceWith("jdbc:" + url)
		}
	}
}

func checkIncrement(c *spec.Check) {
	for _, o := range spec.Declare(Start, Reached, BelowMax, Poll) {
		if o.IsSet(c.Options) && !Increment.IsSet(c.Options) {
			c.Fail(diag.MissingOption, spec.AtKey, o.Key, "'%s' needs '%s'", o.Key, Increment.Key)
		}
	}
	for _, o := range spec.Declare(SplitColumn, Increment) {
		if o.IsSet(c.Options) && PartitionColumn.IsSet(c.Options) {
			c.Conflict(o.Key, PartitionColumn.Key)
		}
	}

	interval, polls := Poll.Lookup(c.Options)
	if !polls || c.Role != spec.Scan {
		return
	}
	c.SetBounded(false, "remove '"+Poll.Key+"'")
	if BelowMax.Get(c.Options) {
		c.Conflict(BelowMax.Key, Poll.Key)
	} else if interval < time.Millisecond {
		c.BadValue(Poll.Key, "longer than zero")
	}
}
