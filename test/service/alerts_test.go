package service

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

const failing = "CREATE TABLE p (n INT) WITH ('connector' = 'print'); INSERT INTO p SELECT CAST(s AS INT) FROM (VALUES ('x'), ('y')) t(s)"

func TestStoreAFloodOfAlertsIsGroupedAndPacedAcrossServers(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var arrivals []time.Time
	var texts []string
	robot := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		arrivals = append(arrivals, time.Now())
		texts = append(texts, answer{text: string(must(io.ReadAll(r.Body)))}.get("text", "content").(string))
	}))
	defer robot.Close()

	shared := []string{newStore(t), "jobs: {poll: 20ms, lease: 1m}"}
	s := serve(t, shared...)
	serve(t, shared...)
	hook := s.expect(201, "POST webhooks", object{"name": "n", "format": "dingtalk", "url": robot.URL}).ID
	const jobs = 30
	for i := range jobs {
		s.expect(201, "POST jobs", object{"name": fmt.Sprint("job-", i), "sql": failing})
	}
	eventually(t, func() (bool, any) {
		deliveries := s.expect(200, "GET webhooks/"+hook+"/deliveries", nil).text
		return strings.Count(deliveries, `"finished"`) == jobs, deliveries
	})

	mu.Lock()
	defer mu.Unlock()
	told := 0
	for i, text := range texts {
		alerts := 1
		_, _ = fmt.Sscanf(text, "Sluice: %d alerts", &alerts) // A message of one alert has no count.
		told += alerts
		if len(text) > 2000 {
			t.Errorf("a message has %d bytes", len(text))
		}
		if i > 0 && arrivals[i].Sub(arrivals[i-1]) < time.Minute/20 { // A slow machine only widens the gaps.
			t.Errorf("message %d comes sooner than DingTalk allows", i)
		}
	}
	equal(t, told, jobs)
	contains(t, strings.Join(texts, "\n"), " alerts (", " failed)\njob \"job-")
}

func TestADeliveryKeepsTheServicesOwnError(t *testing.T) {
	t.Parallel()
	s := serve(t)
	for _, c := range []struct {
		format     string
		status     int
		body, want string
	}{
		{"dingtalk", 200, `{"errcode": 310000, "errmsg": "sign not match"}`, "with the error code 310000: sign not match"},
		{"wecom", 200, `{"errcode": 93000, "errmsg": "invalid key planted-token"}`, "with the error code 93000: invalid key ******"},
		{"feishu", 400, `{"code": 19021, "msg": "planted-key fails"}`, "400: ****** fails"},
		{"slack", 410, "channel_is_archived", "410: channel_is_archived"},
		{"slack", 403, "<html>a private page</html>", "403"},
		{"json", 500, `{"msg": "a private page"}`, "500"},
	} {
		service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		t.Cleanup(service.Close)
		hook := object{"name": "n", "format": c.format, "url": service.URL + "/send?key=planted-token", "secret": "planted-key"}
		test := "POST webhooks/" + s.expect(201, "POST webhooks", hook).ID + "/test"
		equal(t, s.expect(200, test, nil).Error, "the webhook answered "+c.want)
	}
}
