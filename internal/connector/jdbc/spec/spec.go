// Package jdbcspec declares the connector jdbc. What depends on the database is declared by its Dialect.
package jdbcspec

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"sluice/internal/connector/spec"
)

// Name is the connector's.
const Name = "jdbc"

// Declare gives the declaration, for an embedded engine that has these dialects. It is called once, as the program starts.
func Declare(embedded []*Dialect) *spec.Connector {
	dialects = embedded
	return &spec.Connector{
		Name: Name,
		Doc: "A database table: scanned once, looked up by key, appended to, or upserted by its primary key. " +
			"The embedded engine speaks to " + titles(" and ") + ".",
		Roles:      spec.Scan | spec.Lookup | spec.Sink,
		Options:    options,
		Rules:      rules,
		Aliases:    []string{"mysql", "postgres", "postgresql"},
		DebugInput: spec.DebugFirstRows,
		Sampled:    true,
		Twin:       twin,
		TwinDoc:    "a " + titles(" or ") + " table",
		Location:   location,
		Place:      func(o spec.Options) string { return "table " + Table.Get(o) },
		Increment:  &spec.Increment{ID: incrementID, Reached: Reached.Option},
		Jars:       jars,
		Artifact:   artifact,
		Pushdown:   pushdown,
		Legacy:     legacy,
	}
}

func twin(options spec.Options, request spec.TwinRequest) *spec.TwinTable {
	dialect := DialectOf(URL.Get(options))
	if dialect == nil || Query.IsSet(options) {
		return nil
	}
	name, possible := dialect.TwinName(Table.Get(options))
	if !possible {
		return nil
	}

	// A sink's statements are about the table itself.
	options = spec.WithoutPrefixes(options, "scan.partition.", spec.EmbeddedPrefix+"sink.", Poll.Key)
	options[Table.Key] = name
	if database := request.Servers[dialect.Name]; database != "" {
		options = spec.WithoutPrefixes(options, User.Key, Password.Key)
		options[URL.Key] = database
	}
	return &spec.TwinTable{Options: options, Bounded: true}
}

func location(options spec.Options) string {
	url := URL.Get(options)
	scheme, rest, hasHost := strings.Cut(strings.TrimPrefix(url, "jdbc:"), "://")
	if !hasHost {
		return ""
	}
	rest = rest[:strings.IndexAny(rest+"?", "?;")]
	host, database, _ := strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "/")
	if dialect := DialectOf(url); dialect != nil && !strings.Contains(host, ":") {
		host += ":" + dialect.Port
	}
	return scheme + "://" + host + "/" + database + "/" + Table.Get(options)
}

// incrementID names an incremental read, so that one read's end is never another's start. It is stored.
func incrementID(o spec.Options) string {
	if !Increment.IsSet(o) {
		return ""
	}
	database, _, _ := strings.Cut(URL.Get(o), "?")
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{database, Table.Get(o), Increment.Get(o), Start.Get(o)}))
	return hex.EncodeToString(sum[:8])
}

func pushdown(options spec.Options) *spec.Pushdown {
	dialect := DialectOf(URL.Get(options))
	if dialect == nil || FilterPolicy.Get(options) == "never" {
		return nil
	}
	p := &spec.Pushdown{
		CollatedOperators: []string{"<", "<=", ">", ">="},
		Cure:              "for the same result on both engines, give the table '" + FilterPolicy.Key + "' = 'never'",
	}
	if !dialect.ExactEquality {
		p.CollatedOperators = append(p.CollatedOperators, "=", "<>", "IN", "LIKE")
	}
	return p
}
