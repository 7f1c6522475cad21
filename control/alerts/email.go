package alerts

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"sluice/control/store"
	"sluice/internal/base/hosts"
	"sluice/internal/mask"
)

// Email is the format of a webhook whose URL names a mail server, and whose secret is the password for that.
const Email = "email"

var (
	errMailAddress = errors.New("an address for e-mail must look like smtp://user@host:587?from=a@example.com&to=b@example.com")
	mailPorts      = map[string]string{"smtp": "587", "smtps": "465"}
)

// mailRoute is what the URL of such a webhook says.
type mailRoute struct {
	host, user string
	port       int
	// implicitTLS begins with TLS, and plain never asks for it.
	implicitTLS, plain bool
	// message has the sender and the recipients.
	message *mail.Msg
}

// CheckEmail says what is wrong with the URL and the secret of a webhook for e-mail, without quoting either.
func CheckEmail(hook *store.Webhook) error {
	_, err := mailRouteOf(hook)
	return err
}

func mailRouteOf(hook *store.Webhook) (*mailRoute, error) {
	address, err := url.Parse(hook.URL)
	if err != nil || address.Hostname() == "" || mailPorts[address.Scheme] == "" {
		return nil, errMailAddress
	}
	port, err := strconv.ParseUint(cmp.Or(address.Port(), mailPorts[address.Scheme]), 10, 16)
	if err != nil || port == 0 {
		return nil, errMailAddress
	}
	query, err := url.ParseQuery(strings.ReplaceAll(address.RawQuery, "+", "%2B")) // In a mailbox, a plus is no space.
	if err != nil {
		return nil, errMailAddress
	}

	route := &mailRoute{
		host:        address.Hostname(),
		user:        address.User.Username(),
		port:        int(port),
		implicitTLS: address.Scheme == "smtps",
		plain:       query.Get("starttls") == "false",
		message:     mail.NewMsg(),
	}
	recipients := strings.Split(strings.Join(query["to"], ","), ",")
	if route.message.From(query.Get("from")) != nil || route.message.To(recipients...) != nil || query.Get("to") == "" {
		return nil, errMailAddress
	}
	for key := range query {
		if key != "from" && key != "to" && key != "starttls" {
			return nil, errors.New("an address for e-mail takes only from, to and starttls")
		}
	}

	_, hasPassword := address.User.Password()
	switch {
	case hasPassword:
		return nil, errors.New("the mail server's password belongs in the webhook's secret, not in its address")
	case (route.user == "") != (hook.Secret == ""):
		return nil, errors.New("a login to a mail server needs both a user in the address and a password as the secret")
	case route.plain && route.user != "" && !hosts.IsLoopback(route.host):
		return nil, errors.New("a password is not sent to another machine without TLS")
	}
	return route, nil
}

func (r *mailRoute) options(password string, limit hosts.Limit) []mail.Option {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := limit.Dial(ctx, network, address)
		if err != nil || !r.implicitTLS {
			return conn, err
		}
		return tls.Client(conn, &tls.Config{ServerName: r.host, MinVersion: tls.VersionTLS12}), nil
	}
	policy := mail.TLSMandatory
	if r.plain || r.implicitTLS {
		policy = mail.NoTLS
	}

	options := []mail.Option{
		mail.WithPort(r.port),
		mail.WithTLSPolicy(policy),
		mail.WithTimeout(sendTimeout),
		mail.WithDialContextFunc(dial),
	}
	if r.user == "" {
		return options
	}
	return append(options,
		mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin, mail.SMTPAuthCramMD5),
		mail.WithUsername(r.user),
		mail.WithPassword(password))
}

func sendMail(ctx context.Context, hook *store.Webhook, deliveries []*store.Delivery, limit hosts.Limit) error {
	route, err := mailRouteOf(hook)
	if err != nil {
		return err
	}
	route.message.Subject(headline(deliveries))
	route.message.SetGenHeader("Sluice-Delivery", deliveries[0].ID)
	route.message.SetBodyString(mail.TypeTextPlain, mailText(deliveries))

	client, err := mail.NewClient(route.host, route.options(hook.Secret, limit)...)
	if err == nil {
		err = client.DialAndSendWithContext(ctx, route.message)
	}
	if err == nil {
		return nil
	}

	// A server may quote a login as it was sent.
	encode := base64.StdEncoding.EncodeToString
	logins := []string{hook.Secret, encode([]byte(hook.Secret)), encode([]byte("\x00" + route.user + "\x00" + hook.Secret))}
	return fmt.Errorf("the e-mail was not sent: %s", shorten(mask.Scrub(err.Error(), logins), maxReason))
}
