package service

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"io"
	"mime/quotedprintable"
	"net"
	"net/http/httptest"
	"net/textproto"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func onLoopback() net.Listener { return must(net.Listen("tcp", "127.0.0.1:0")) }

// mailServer takes mail from the user "sluice" with the password "planted-password", and offers STARTTLS if it has a
// configuration for that. It gives each session's commands and message.
func mailServer(t *testing.T, listener net.Listener, startTLS *tls.Config) (address string, sessions chan string) {
	t.Cleanup(func() { _ = listener.Close() })
	sessions = make(chan string, 100)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go speakSMTP(conn, startTLS, sessions)
		}
	}()
	return listener.Addr().String(), sessions
}

func speakSMTP(raw net.Conn, startTLS *tls.Config, sessions chan<- string) {
	conn := textproto.NewConn(raw)
	defer func() { _ = conn.Close() }()
	login := "AUTH PLAIN " + base64.StdEncoding.EncodeToString([]byte("\x00sluice\x00planted-password"))
	heard := ""
	for reply := "220 ready"; conn.PrintfLine("%s", reply) == nil; {
		if strings.HasSuffix(heard, "STARTTLS\n") {
			conn = textproto.NewConn(tls.Server(raw, startTLS))
		}
		line, err := conn.ReadLine()
		if err != nil {
			return
		}
		heard += line + "\n"

		switch verb, _, _ := strings.Cut(line, " "); {
		case verb == "EHLO" && startTLS != nil:
			reply = "250-hello\r\n250-STARTTLS\r\n250 AUTH PLAIN"
		case verb == "STARTTLS":
			reply = "220 go on"
		case verb == "EHLO":
			reply = "250-hello\r\n250 AUTH PLAIN"
		case line == login:
			reply = "235 welcome"
		case verb == "AUTH":
			reply = "535 wrong password in " + line
		case verb == "DATA":
			_ = conn.PrintfLine("354 go on")
			message, _ := io.ReadAll(quotedprintable.NewReader(conn.DotReader()))
			sessions <- heard + string(message)
			reply = "250 queued"
		case verb == "QUIT":
			_ = conn.PrintfLine("221 bye")
			return
		default:
			reply = "250 fine"
		}
	}
}

const mailboxes = "?from=sluice@example.com&to=ops+night@example.com,dev@example.com"

func mailHook(url, secret string) object {
	return object{"name": "mail", "format": "email", "url": url, "secret": secret}
}

func TestAFailureGoesOutByEmail(t *testing.T) {
	t.Parallel()
	s := serve(t, "jobs: {poll: 20ms}")
	address, sessions := mailServer(t, onLoopback(), nil)
	s.expect(200, "PUT secrets/mail", object{"value": "planted-password"})
	s.expect(201, "POST webhooks", mailHook("smtp://sluice@"+address+mailboxes+"&starttls=false", "${secret:mail}"))
	s.expect(201, "POST jobs", object{"name": "nightly", "sql": failing})
	contains(t, <-sessions, "AUTH PLAIN", "MAIL FROM:<sluice@example.com>", "RCPT TO:<ops+night@example.com>", "RCPT TO:<dev@example.com>",
		`Subject: Sluice: job "nightly", failed`, "), failed: ")
}

func TestEmailKeepsItsPasswordAndItsHostLimit(t *testing.T) {
	t.Parallel()
	s := serve(t)
	address, sessions := mailServer(t, onLoopback(), nil)
	failureOf := func(url, secret string) string {
		return s.expect(200, "POST webhooks/"+s.expect(201, "POST webhooks", mailHook(url, secret)).ID+"/test", nil).Error
	}
	url := "smtp://sluice@" + address + mailboxes

	contains(t, failureOf(url, "planted-password"), "does not support STARTTLS")
	contains(t, failureOf("smtps://sluice@"+address+mailboxes, "planted-password"), "TLS handshake")
	contains(t, failureOf(url+"&starttls=false", "planted-wrong"), "535", "wrong password in AUTH PLAIN ******")
	s.expect(200, "PUT secrets/mail", object{"value": "planted-password", "hosts": []string{"mail.example.com"}})
	contains(t, failureOf(url+"&starttls=false", "${secret:mail}"), "bound to other hosts")
	s = serve(t, "allowed_hosts: [mail.example.com]")
	contains(t, failureOf(url+"&starttls=false", "planted-password"), "allowed")
	equal(t, len(sessions), 0)

	for url, want := range map[string]string{
		"http://sluice@" + address + mailboxes:                           "must look like",
		"smtp://sluice@" + address + "?from=sluice@example.com":          "must look like",
		"smtp://sluice@" + address + mailboxes + "&cc=x@example.com":     "takes only",
		"smtp://sluice:planted-password@" + address + mailboxes:          "belongs in the webhook's secret",
		"smtp://" + address + mailboxes:                                  "needs both",
		"smtp://sluice@mail.example.com" + mailboxes + "&starttls=false": "without TLS",
	} {
		contains(t, s.expect(400, "POST webhooks", mailHook(url, "planted-password")).text, want)
	}
}

func TestEmailGoesOverTLSToAServerThatIsTrusted(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lets a process be told which certificates to trust")
	}
	certified := httptest.NewTLSServer(nil) // It lends its certificate, which is valid for loopback.
	defer certified.Close()
	config := &tls.Config{Certificates: certified.TLS.Certificates}
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw})

	distrustful := spawn(t)
	t.Setenv("SSL_CERT_FILE", writeFile(t, filepath.Join(t.TempDir(), "ca.pem"), string(authority)))
	trusting := spawn(t)
	for scheme, listener := range map[string]net.Listener{"smtp": onLoopback(), "smtps": tls.NewListener(onLoopback(), config)} {
		address, sessions := mailServer(t, listener, config)
		failureAt := func(s *server) string {
			hook := s.expect(201, "POST webhooks", mailHook(scheme+"://sluice@"+address+mailboxes, "planted-password"))
			return s.expect(200, "POST webhooks/"+hook.ID+"/test", nil).Error
		}
		contains(t, failureAt(distrustful), "certificate")
		equal(t, failureAt(trusting), "")
		contains(t, <-sessions, "AUTH PLAIN", "this is a test of the webhook")
	}
}
