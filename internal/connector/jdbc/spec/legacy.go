package jdbcspec

import "sluice/internal/connector/spec"

var legacy = &spec.Legacy{
	Keys: map[string]string{
		"url":                        URL.Key,
		"driver":                     "driver",
		"username":                   User.Key,
		"password":                   Password.Key,
		"table":                      Table.Key,
		"read.partition.column":      PartitionColumn.Key,
		"read.partition.num":         PartitionCount.Key,
		"read.partition.lower-bound": PartitionLow.Key,
		"read.partition.upper-bound": PartitionHigh.Key,
		"read.fetch-size":            "scan.fetch-size",
		"lookup.cache.max-rows":      cacheRows.Key,
		"lookup.cache.ttl":           cacheAfterWrite.Key,
		"lookup.max-retries":         LookupRetries.Key,
		"write.flush.max-rows":       FlushRows.Key,
		"write.flush.interval":       FlushInterval.Key,
		"write.max-retries":          WriteRetries.Key,
	},
	AnyUpdateMode: true,
	Translate: func(t *spec.Translation) {
		if User.IsSet(t.Modern) && !Password.IsSet(t.Modern) {
			t.Modern[Password.Key] = ""
		}
		// The legacy cache needed both limits, and -1 turned either off.
		if cacheRows.IsSet(t.Modern) && cacheAfterWrite.IsSet(t.Modern) && t.Modern[cacheRows.Key] != "-1" {
			t.Modern[lookupCache.Key] = "PARTIAL"
		} else {
			delete(t.Modern, cacheRows.Key)
			delete(t.Modern, cacheAfterWrite.Key)
		}
		for key, legacyDefault := range map[string]string{FlushRows.Key: "5000", FlushInterval.Key: "0s"} {
			if _, set := t.Modern[key]; !set {
				t.Modern[key] = legacyDefault
			}
		}
	},
}
