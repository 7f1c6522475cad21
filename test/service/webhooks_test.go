package service

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// listener keeps the last request that it has had.
type listener struct {
	*httptest.Server
	last atomic.Pointer[heard]
}

type heard struct {
	*http.Request
	body string
}

func newListener(t *testing.T) *listener {
	l := &listener{}
	l.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		l.last.Store(&heard{r, string(body)})
	}))
	t.Cleanup(l.Close)
	return l
}

func mac(key, text string) []byte {
	h := hmac.New(sha256.New, []byte(key))
	h.Write([]byte(text))
	return h.Sum(nil)
}

func (h heard) isSignedWith(t *testing.T, key string) {
	t.Helper()
	equal(t, h.Header.Get("Sluice-Signature"), "sha256="+hex.EncodeToString(mac(key, h.Header.Get("Sluice-Timestamp")+"."+h.body)))
}

// receiver is a webhook that refuses its first calls.
func receiver(t *testing.T, refusals int32) (address string, calls chan heard) {
	var seen atomic.Int32
	calls = make(chan heard, 100)
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if seen.Add(1) <= refusals {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		calls <- heard{r, string(must(io.ReadAll(io.TeeReader(r.Body, watched(t, "a webhook's message", io.Discard)))))}
	}))
	t.Cleanup(hook.Close)
	return hook.URL, calls
}

func TestStoreAFailureGoesOutSignedAndIsRetried(t *testing.T) {
	s := serve(t, newStore(t), "alerts: {retry: 1ms}", "jobs: {poll: 20ms}")
	address, calls := receiver(t, 2)
	formats := []string{"json", "slack", "dingtalk", "feishu", "wecom"}
	for _, format := range formats {
		s.expect(201, "POST webhooks", object{
			"name":   format,
			"format": format,
			"url":    address + "/" + format + "?token=planted",
			"secret": "planted-key",
		})
	}
	s.expect(201, "POST jobs", object{
		"name": "<!channel>",
		"sql":  file("src", "n INT", "absent", "csv") + strings.Replace(endless, "FROM ticks", "FROM src", 1),
	})
	got := map[string]heard{}
	for range formats {
		call := <-calls
		got[call.URL.Path[1:]] = call
		call.isSignedWith(t, "planted-key")
		contains(t, call.body, "failed", "does not exist")
	}
	text := func(format string, keys ...string) string {
		return answer{text: got[format].body}.get(keys...).(string)
	}
	equal(t, text("json", "jobName"), "<!channel>")
	contains(t, text("slack", "text"), "&lt;!channel&gt;")
	contains(t, text("wecom", "text", "content"), "Sluice: job")
	query := got["dingtalk"].URL.Query()
	equal(t, query.Get("sign"), base64.StdEncoding.EncodeToString(mac("planted-key", query.Get("timestamp")+"\nplanted-key")))
	equal(t, text("feishu", "sign"), base64.StdEncoding.EncodeToString(mac(text("feishu", "timestamp")+"\nplanted-key", "")))
	if shown := s.expect(200, "GET webhooks", nil).text + s.stop(); strings.Contains(shown, "planted") {
		t.Fatal(shown)
	}
}

func TestAWebhookSignsWithANamedSecret(t *testing.T) {
	s := serve(t)
	receiver := newListener(t)
	hook := object{"name": "n", "url": receiver.URL, "secret": "${secret:key}"}
	contains(t, s.expect(400, "POST webhooks", hook).text, "there is no secret")
	s.expect(200, "PUT secrets/key", object{"value": "planted-key"})
	s.expect(400, "POST webhooks", object{"name": "n", "url": receiver.URL + "/${secret:key}", "format": "slack"})
	test := "POST webhooks/" + s.expect(201, "POST webhooks", hook).ID + "/test"
	equal(t, s.expect(200, test, nil).Error, "")
	receiver.last.Swap(nil).isSignedWith(t, "planted-key")

	s.expect(200, "PUT secrets/key", object{"hosts": []string{"db.example.com"}})
	contains(t, s.expect(200, test, nil).Error, "bound to other hosts")
	s.expect(204, "DELETE secrets/key", nil)
	contains(t, s.expect(200, test, nil).Error, "there is no secret")
	equal(t, receiver.last.Load(), nil)
}
