// Package mysql is the jdbc dialect of MySQL 5.7 and later, MariaDB and TiDB.
package mysql

import (
	"errors"
	"slices"

	"github.com/go-sql-driver/mysql"

	"sluice/internal/connector"
	"sluice/internal/connector/jdbc"
	mysqlspec "sluice/internal/connector/jdbc/mysql/spec"
)

// Dialect is the registration.
var Dialect = &jdbc.Dialect{Spec: mysqlspec.Dialect, NewServer: newServer, Pairs: pairs, ParseDDL: parseDDL}

// The servers' numbers for their errors.
const (
	wrongPassword  = 1045
	nullRefused    = 1048
	duplicateEntry = 1062
	noSuchTable    = 1146
)

var (
	outages = map[connector.OutageKind][]uint16{
		connector.Busy: {
			1040, 1203, // Too many connections.
			1205, 1213, // A lock timeout, or a deadlock.
			8028, 9007, // TiDB: a changed schema, or a write conflict.
		},
		connector.Refused:  {1053, 1927}, // The server shuts down, or the connection was killed.
		connector.ReadOnly: {1290, 1836}, // As it is during a failover.
		connector.DiskFull: {1021, 1114},
		connector.TimedOut: {9001, 9002}, // TiDB's own parts.
		connector.NoLeader: {1047, 9005}, // A Galera node outside its quorum, or a region of TiDB.
	}
	badValues      = []uint16{1265, 1300, 1366} // Truncated, no valid string, or of the wrong type.
	brokenRules    = []uint16{1644, 3819}       // A trigger's SIGNAL, or a CHECK.
	dataException  = [2]byte{'2', '2'}
	badConstraints = [2]byte{'2', '3'}
)

func (s *server) Judge(err error) jdbc.Failure {
	if errors.Is(err, mysql.ErrInvalidConn) {
		return jdbc.Failure{Outage: connector.Refused}
	}
	refusal, refused := errors.AsType[*mysql.MySQLError](err)
	if !refused {
		return jdbc.Failure{}
	}

	failure := jdbc.Failure{Message: refusal.Message, Outage: jdbc.OutageOf(outages, refusal.Number)}
	switch number, class := refusal.Number, [2]byte(refusal.SQLState[:2]); {
	case number == wrongPassword:
		failure.Kind = jdbc.WrongLogin
	case number == noSuchTable:
		failure.Kind = jdbc.NoSuchTable
	case number == nullRefused:
		failure.Dirt = connector.NullDirt
	case number == duplicateEntry:
		failure.Dirt = connector.DuplicateDirt
	case class == dataException, slices.Contains(badValues, number):
		failure.Dirt = connector.ConversionDirt
	case class == badConstraints, slices.Contains(brokenRules, number):
		failure.Dirt = connector.OtherDirt
	}
	return failure
}
