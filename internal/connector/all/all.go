// Package all is the one list of connectors. A program gets them by importing it.
package all

import (
	"sluice/internal/connector"
	"sluice/internal/connector/blackhole"
	"sluice/internal/connector/datagen"
	"sluice/internal/connector/filesystem"
	"sluice/internal/connector/given"
	"sluice/internal/connector/jdbc"
	"sluice/internal/connector/jdbc/mysql"
	"sluice/internal/connector/jdbc/postgres"
	"sluice/internal/connector/kafka"
	"sluice/internal/connector/mysqlcdc"
	"sluice/internal/connector/printer"
	"sluice/internal/connector/spec"
	"sluice/internal/connector/unchecked"
)

// Messages, completion and the reference list the connectors in this order.
func init() {
	connector.Register(filesystem.Connector)
	connector.Register(kafka.Connectors...)
	connector.Register(jdbc.NewConnector(mysql.Dialect, postgres.Dialect))
	connector.Register(mysqlcdc.Connector)
	connector.Register(datagen.Connector)
	connector.Register(printer.Connector)
	connector.Register(blackhole.Connector)
	connector.Register(given.Connector)

	spec.RegisterUnchecked(unchecked.Connectors...)
}
