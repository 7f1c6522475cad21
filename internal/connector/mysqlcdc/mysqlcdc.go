// Package mysqlcdc is the connector mysql-cdc. Sluice checks its options, and it runs only on Flink.
package mysqlcdc

import (
	"sluice/internal/connector"
	mysqlcdcspec "sluice/internal/connector/mysqlcdc/spec"
)

// Connector is the registration.
var Connector = connector.Connector{Spec: mysqlcdcspec.Connector, Importer: importer}
