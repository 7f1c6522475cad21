package mysqlcdc

import (
	"context"
	"maps"
	"net"
	"regexp"
	"strconv"

	"sluice/internal/connector"
	"sluice/internal/connector/jdbc"
	mysqlspec "sluice/internal/connector/jdbc/mysql/spec"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	mysqlcdcspec "sluice/internal/connector/mysqlcdc/spec"
	"sluice/internal/connector/spec"
)

// importer has no form: it answers an import that names this connector.
var importer = &connector.Importer{
	Accepts: func(options spec.Options) bool {
		return spec.ConnectorName.Get(options) == mysqlcdcspec.Connector.Name
	},
	Discover: discover,
}

// discover finds tables as the jdbc connector does, at a url or at this connector's hostname, port and database-name.
func discover(ctx context.Context, request connector.ImportRequest, env connector.Env) ([]*connector.Definition, error) {
	given := request.Options
	request.Options = maps.Clone(given)
	if !jdbcspec.URL.IsSet(given) {
		host := net.JoinHostPort(mysqlcdcspec.Hostname.Get(given), strconv.FormatInt(mysqlcdcspec.Port.Get(given), 10))
		request.Options[jdbcspec.URL.Key] = "jdbc:mysql://" + host + "/" + mysqlcdcspec.Database.Get(given)
	}
	tables, err := jdbc.Discover(ctx, request, env)
	if err != nil {
		return nil, err
	}

	for _, table := range tables {
		address, err := mysqlspec.Dialect.ParseAddress(table.Options)
		if err != nil {
			return nil, err
		}
		delete(table.Options, jdbcspec.URL.Key)
		host, port, _ := net.SplitHostPort(address.Host)
		maps.Copy(table.Options, spec.Options{
			mysqlcdcspec.Hostname.Key: host,
			mysqlcdcspec.Port.Key:     port,
			mysqlcdcspec.Database.Key: regexp.QuoteMeta(address.Database),
			mysqlcdcspec.Table.Key:    regexp.QuoteMeta(table.Name),
			jdbcspec.User.Key:         address.User,
			jdbcspec.Password.Key:     address.Password,
		})
		if table.PrimaryKey == nil {
			table.Warnf("it has no primary key, so name a column in 'scan.incremental.snapshot.chunk.key-column'")
		}
	}
	return tables, nil
}
