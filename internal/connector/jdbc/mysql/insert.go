package mysql

import (
	"strings"

	"sluice/internal/connector/jdbc"
	jdbcspec "sluice/internal/connector/jdbc/spec"
)

// packetOverhead is more than a packet needs beside its statement.
const packetOverhead = 64

// pinZone moves a session to the offset that its own zone has now. There every instant has a wall clock of its own,
// and a column's DEFAULT CURRENT_TIMESTAMP is what it would have been.
const pinZone = "SET time_zone = (SELECT CONCAT(IF(s < 0, '-', '+'), TIME_FORMAT(SEC_TO_TIME(ABS(s)), '%H:%i')) FROM " +
	"(SELECT TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', " + homeZone + ")) AS s) AS zone)"

func (s *server) Insert(in jdbc.Insertion) (jdbc.Loading, error) {
	loading := jdbc.Loading{MaxBytes: s.facts.maxPacket - packetOverhead, Limit: "max_allowed_packet"}
	var names, updates []string
	for i, c := range in.Columns {
		name := s.Quote(c.Name)
		value := "VALUES(" + name + ")"
		if in.Mode == jdbcspec.WriteMerge {
			value = "IFNULL(" + value + ", " + name + ")"
		}
		names = append(names, name)
		updates = append(updates, name+" = "+value)
		if c.Class == jdbc.InstantColumn && in.Families[i] == jdbc.Instant {
			s.pinsZone = true
			loading.Begin = pinZone
		}
	}

	verb := "INSERT"
	switch in.Mode {
	case jdbcspec.WriteReplace:
		verb = "REPLACE"
	case jdbcspec.WriteUpdate, jdbcspec.WriteMerge:
		loading.Tail = " ON DUPLICATE KEY UPDATE " + strings.Join(updates, ", ")
	case jdbc.SkipStored: // INSERT IGNORE would also cut values short.
		loading.Tail = " ON DUPLICATE KEY UPDATE " + names[0] + " = " + names[0]
	}
	loading.Head = verb + " INTO " + in.Table + " (" + strings.Join(names, ", ") + ") VALUES "
	return loading, nil
}
