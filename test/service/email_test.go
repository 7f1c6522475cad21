package service

import (
	"encoding/base64"
	"io"
	"mime/quotedprintable"
	"net"
	"net/textproto"
	"strings"
	"testing"
)

// mailServer takes mail from the user "sluice" with one password. It gives each session's commands and message.
func mailServer(t *testing.T, password string) (address string, sessions chan string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	sessions = make(chan string, 100)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go speakSMTP(textproto.NewConn(conn), password, sessions)
		}
	}()
	return listener.Addr().String(), sessions
}

func speakSMTP(conn *textproto.Conn, password string, sessions chan<- string) {
	defer func() { _ = conn.Close() }()
	login := "AUTH PLAIN " + base64.StdEncoding.EncodeToString([]byte("\x00sluice\x00"+password))
	heard := ""
	for reply := "220 ready"; conn.PrintfLine("%s", reply) == nil; {
		line, err := conn.ReadLine()
		if err != nil {
			return
		}
		heard += line + "\n"

		switch verb, _, _ := strings.Cut(line, " "); {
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
	address, sessions := mailServer(t, "planted-password")
	s.expect(200, "PUT secrets/mail", object{"value": "planted-password"})
	s.expect(201, "POST webhooks", mailHook("smtp://sluice@"+address+mailboxes+"&starttls=false", "${secret:mail}"))
	s.expect(201, "POST jobs", object{"name": "nightly", "sql": failing})
	contains(t, <-sessions, "AUTH PLAIN", "MAIL FROM:<sluice@example.com>", "RCPT TO:<ops+night@example.com>", "RCPT TO:<dev@example.com>",
		`Subject: Sluice: job "nightly", failed`, "), failed: ")
}

func TestEmailKeepsItsPasswordAndItsHostLimit(t *testing.T) {
	t.Parallel()
	s := serve(t)
	address, sessions := mailServer(t, "planted-password")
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
