// Command validate times validation beside a warm Flink, and as scripts grow. Run it from the
// project's root.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"sluice/planner"
)

//go:embed script.sql
var pipeline string

func main() {
	rounds := flag.Int("rounds", 500, "timed rounds of the short script, after as many untimed ones")
	flag.Parse()
	script := pipelines(50)
	ours := sluiceTime(script, *rounds)
	theirs := flinkTime(script, *rounds)
	fmt.Printf("50 lines: Sluice %v, Flink %v, %.0f times as fast\n", ours, theirs, float64(theirs)/float64(ours))
	for _, shape := range []struct {
		name  string
		write func(lines int) string
	}{{"pipelines", pipelines}, {"stacked views", stackedViews}} {
		for _, lines := range []int{1000, 2000, 5000, 10000} {
			took := sluiceTime(shape.write(lines), max(*rounds/100, 1))
			fmt.Printf("%s, %d lines: %v, %v a line\n", shape.name, lines, took, took/time.Duration(lines))
		}
	}
}

// pipelines repeats the 50-line script under new names.
func pipelines(lines int) string {
	var b strings.Builder
	for i := range lines / strings.Count(pipeline, "\n") {
		b.WriteString(strings.ReplaceAll(pipeline, "_0", "_"+strconv.Itoa(i)))
	}
	return b.String()
}

// stackedViews has each view read the one before, in four lines.
func stackedViews(lines int) string {
	var b strings.Builder
	b.WriteString("CREATE TABLE v0 (id BIGINT, n INT, s STRING) WITH ('connector' = 'datagen');\n")
	for i := range lines / 4 {
		fmt.Fprintf(&b, "CREATE VIEW v%d AS\nSELECT id, n + 1 AS n, TRIM(s) AS s\nFROM v%d\nWHERE id <> %[2]d;\n", i+1, i)
	}
	return b.String() + fmt.Sprintf("SELECT s, SUM(n) FROM v%d GROUP BY s", lines/4)
}

func sluiceTime(script string, rounds int) time.Duration {
	times := make([]time.Duration, rounds)
	for round := range 2 * rounds {
		start := time.Now()
		result, err := planner.Plan(planner.Request{SQL: script})
		times[round%rounds] = time.Since(start)
		if err != nil || len(result.Dataflows) == 0 {
			log.Fatalf("Sluice does not plan the script: %v %+v", err, result)
		}
	}
	slices.Sort(times)
	return times[rounds/2]
}

func flinkTime(script string, rounds int) time.Duration {
	home := output("", "scripts/install.sh", "flink-2.2")
	classPath := filepath.Join(home, "lib", "*")
	nanos, err := strconv.Atoi(output(script, "java", "-cp", classPath, "bench/validate/Plan.java", strconv.Itoa(rounds)))
	if err != nil {
		log.Fatal(err)
	}
	return time.Duration(nanos)
}

func output(stdin, name string, args ...string) string {
	command := exec.Command(name, args...)
	command.Stdin = strings.NewReader(stdin)
	command.Stderr = os.Stderr
	text, err := command.Output()
	if err != nil {
		log.Fatalf("%s: %v", name, err)
	}
	return strings.TrimSpace(string(text))
}
