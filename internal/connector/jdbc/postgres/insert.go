package postgres

import (
	"errors"
	"slices"
	"strings"

	"sluice/internal/connector/jdbc"
	jdbcspec "sluice/internal/connector/jdbc/spec"
)

// maxStatement is a little less than the largest message that a server takes.
const maxStatement = 1<<30 - 1<<10

func (s *server) Insert(in jdbc.Insertion) (jdbc.Loading, error) {
	// An identity column gets the value that is written, as any other does.
	head := "INSERT INTO " + in.Table + " AS stored (" + s.list(in.Columns) + ") OVERRIDING SYSTEM VALUE VALUES "
	tail, err := s.onConflict(in)
	return jdbc.Loading{Head: head, Tail: tail, NeedsSavepoint: true, MaxBytes: maxStatement, Limit: "limit of 1 GiB"}, err
}

func (s *server) list(columns []*jdbc.Column) string {
	var names []string
	for _, c := range columns {
		names = append(names, s.Quote(c.Name))
	}
	return strings.Join(names, ", ")
}

func (s *server) onConflict(in jdbc.Insertion) (string, error) {
	key := in.Key
	if key == nil {
		for _, name := range in.Stored.Key {
			key = append(key, in.Stored.Column(name))
		}
	}
	switch {
	case in.Mode == jdbcspec.WriteInsert:
		return "", nil
	case in.Mode == jdbc.SkipStored, key == nil && s.copying:
		return " ON CONFLICT DO NOTHING", nil
	case key == nil:
		return "", errors.New("rows can be updated only by a key; give the table a primary key, or declare a unique one as its key")
	}

	var updates []string
	for _, c := range in.Stored.Columns {
		name := s.Quote(c.Name)
		switch written := slices.Contains(in.Columns, c); {
		case slices.Contains(key, c) || c.Generated:
		case written && in.Mode == jdbcspec.WriteMerge:
			updates = append(updates, name+" = COALESCE(excluded."+name+", stored."+name+")")
		case written:
			updates = append(updates, name+" = excluded."+name)
		case in.Mode == jdbcspec.WriteReplace:
			updates = append(updates, name+" = DEFAULT")
		}
	}
	if updates == nil {
		return " ON CONFLICT (" + s.list(key) + ") DO NOTHING", nil
	}
	return " ON CONFLICT (" + s.list(key) + ") DO UPDATE SET " + strings.Join(updates, ", "), nil
}
