// Command sync races a sync job against "mysqldump | mysql" on one server, and checks both copies. It needs Linux.
package main

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sluice/bench/internal/race"
	"sluice/test/support/testservice"
)

var (
	rows     = flag.Int("rows", 500_000, "how many rows each table has")
	runs     = flag.Int("runs", 3, "the runs of each copy, of which the median counts")
	channels = flag.Int("channels", 1, "the sync job's channels")
)

func main() { race.Main(run) }

func run(dir string) {
	if min(*rows, *runs, *channels) < 1 {
		race.Check(errors.New("-rows, -runs and -channels must be at least 1"))
	}
	services := new(race.Services)
	defer services.Stop()
	server := testservice.MySQL(services)
	c := copying{
		from:    server.NewDatabase(services),
		to:      server.NewDatabase(services),
		sluice:  race.Build(dir),
		clients: filepath.Join(testservice.Install(services, "mysql"), "bin"),
	}
	fmt.Printf("%d rows\n\n", *rows)
	race.PrintHeader("Table", "Columns", "Sluice s", "mysqldump s", "Ratio", "Sluice CPU s", "mysqldump CPU s",
		"Sluice MiB", "Checksums")
	for _, t := range tables {
		race.Must(c.from.Exec(t.create(*rows)))
		want := checksum(c.from, t)
		// The two take turns, so that both meet the server and the machine in the same state.
		var dumps []race.Cost
		mine := race.Median(*runs, func() race.Cost {
			dumps = append(dumps, c.measure(t, want, c.dump(t)))
			return c.measure(t, want, c.sync(t))
		})
		theirs := slices.SortedFunc(slices.Values(dumps), race.ByWall)[*runs/2]
		fmt.Printf("| %s | %d | %.2f | %.2f | %.2f | %.1f | %.1f | %d | equal |\n", t.name, len(t.columns),
			mine.Wall.Seconds(), theirs.Wall.Seconds(), theirs.Over(mine), mine.CPU.Seconds(), theirs.CPU.Seconds(), mine.Peak)
	}
}

// copying is from one database of a server to another.
type copying struct {
	from, to *testservice.Database
	// sluice is the binary, and clients the folder of MySQL's.
	sluice, clients string
}

// measure times a command that fills an empty table.
func (c copying) measure(t table, want int64, command *exec.Cmd) race.Cost {
	race.Must(c.to.Exec(fmt.Sprintf("CREATE TABLE %s LIKE %s.%[1]s", t.name, c.from.Name)))
	cost := race.Measure(command)
	if got := checksum(c.to, t); got != want {
		race.Check(fmt.Errorf("%s gave table %s the checksum %d, not %d", command, t.name, got, want))
	}
	race.Must(c.to.Exec("DROP TABLE " + t.name))
	return cost
}

func checksum(db *testservice.Database, t table) (sum int64) {
	race.Check(db.QueryRow("CHECKSUM TABLE "+t.name).Scan(new(string), &sum))
	return sum
}

func (c copying) dump(t table) *exec.Cmd {
	host, port, err := net.SplitHostPort(c.from.Addr)
	race.Check(err)
	login := fmt.Sprintf("--no-defaults --host=%s --port=%s --user=%s", host, port, c.from.User)
	pipeline := fmt.Sprintf(`"$0/mysqldump" %[1]s --no-create-info %[2]s %[3]s | "$0/mysql" %[1]s %[4]s`,
		login, c.from.Name, t.name, c.to.Name)
	command := exec.Command("bash", "-o", "pipefail", "-c", pipeline, c.clients)
	command.Env = append(os.Environ(), "MYSQL_PWD="+c.from.Password)
	return command
}

func (c copying) sync(t table) *exec.Cmd {
	parameters := func(db *testservice.Database) string {
		return fmt.Sprintf(`"username": %q, "password": %q, "column": ["*"], `+
			`"connection": [{"jdbcUrl": ["jdbc:mysql://%s/%s"], "table": [%q]}]`,
			db.User, db.Password, db.Addr, db.Name, t.name)
	}
	command := exec.Command(c.sluice, "run", "-")
	command.Stdin = strings.NewReader(fmt.Sprintf(`{"job": {"setting": {"speed": {"channel": %d}}, "content": [{
		"reader": {"name": "mysqlreader", "parameter": {%s, "splitPk": "id"}},
		"writer": {"name": "mysqlwriter", "parameter": {%s}}}]}}`, *channels, parameters(c.from), parameters(c.to)))
	return command
}
