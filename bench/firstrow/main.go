// Command firstrow times a debug run's first row beside a warm Flink's. Run it from the project's root.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"sluice/control/config"
	"sluice/executor/debug"
	"sluice/server"
	"sluice/sqlgateway"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/debugging"
	"sluice/test/support/oracle"
)

const query = "SELECT customer, COUNT(*), SUM(amount) FROM orders WHERE amount > 1 GROUP BY customer"

func main() {
	rounds := flag.Int("rounds", 30, "timed rounds, after as many untimed ones")
	flag.Parse()
	if err := race(*rounds); err != nil {
		log.Fatal(err)
	}
}

func race(rounds int) error {
	dir, err := os.MkdirTemp("", "sluice-firstrow-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var orders []byte
	for id := range 1000 {
		orders = fmt.Appendf(orders, `{"id": %d, "customer": "c%d", "amount": %d.25}`+"\n", id, id%37, id%90)
	}
	path := filepath.Join(dir, "orders.json")
	if err := os.WriteFile(path, orders, 0o600); err != nil {
		return err
	}
	table := "CREATE TABLE orders (id INT, customer STRING, amount DECIMAL(8, 2)) WITH ('connector' = 'filesystem', 'path' = '" + path +
		"', 'format' = 'json')"
	address, stop, err := serve(dir)
	if err != nil {
		return err
	}
	defer stop()
	// Each engine has the machine to itself: a JVM is still busy long after its first row.
	ours := make([]float64, 2*rounds)
	theirs := make([]float64, 2*rounds)
	var row debug.Row
	for round := range ours {
		ours[round], row, err = firstRow(address, table+";"+query)
		if err != nil {
			return err
		}
	}
	flink, err := oracle.Start("256m")
	if err != nil {
		return err
	}
	defer flink.Close()
	for round := range theirs {
		answer, err := flink.Ask([]string{table, query}, 1)
		if err != nil {
			return err
		}
		theirs[round] = answer.Millis
		if len(answer.Rows) == 0 || !reflect.DeepEqual(append([]*string{&row.Kind}, row.Fields...), answer.Rows[0]) {
			return fmt.Errorf("the first rows differ: Flink's answer is %+v", answer)
		}
	}
	median := func(times []float64) float64 { return slices.Sorted(slices.Values(times[rounds:]))[rounds/2] }
	fmt.Printf("first row: Sluice %.2f ms, Flink %.0f ms, %.0f times as soon\n", median(ours), median(theirs), median(theirs)/median(ours))
	return nil
}

func serve(dir string) (address string, stop func(), err error) {
	cfg := config.Default()
	cfg.Data = filepath.Join(dir, "data")
	cfg.Files = []string{dir}
	quiet := slog.New(slog.DiscardHandler)
	gateway, err := sqlgateway.Open(context.Background(), cfg, quiet)
	if err != nil {
		return "", nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		cancel()
		return "", nil, err
	}
	service, err := server.New(gateway, cfg, quiet)
	if err != nil {
		cancel()
		return "", nil, err
	}
	go func() { _ = service.Serve(ctx, listener) }() // A failure shows in the requests.
	return listener.Addr().String(), func() {
		cancel()
		gateway.Close()
	}, nil
}

// firstRow does what the console does: it posts the script, and opens the stream.
func firstRow(address, sql string) (millis float64, row debug.Row, err error) {
	began := time.Now()
	body, _ := json.Marshal(api.Script{SQL: sql}) // It is plain data.
	//nolint:noctx // It ends with the process.
	response, err := http.Post("http://"+address+"/api/v1/debug", "application/json", bytes.NewReader(body))
	if err != nil {
		return 0, row, err
	}
	var session debugging.DebugSession
	if err := errors.Join(json.NewDecoder(response.Body).Decode(&session), response.Body.Close()); err != nil {
		return 0, row, err
	}
	conn, upgrade, err := websocket.DefaultDialer.Dial("ws://"+address+session.Stream, nil)
	if err != nil {
		return 0, row, err
	}
	defer func() { _, _ = upgrade.Body.Close(), conn.Close() }()
	var event debug.Event
	for len(event.Rows) == 0 {
		if err := conn.ReadJSON(&event); err != nil {
			return 0, row, err
		}
	}
	return float64(time.Since(began).Microseconds()) / 1000, event.Rows[0], nil
}
