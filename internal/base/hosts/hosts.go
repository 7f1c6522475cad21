// Package hosts limits where connections may go.
package hosts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// MaxPatterns bounds a list.
const MaxPatterns = 200

// ErrRefused is the cause of every refusal.
var ErrRefused = errors.New("may not be reached")

// pattern is a name, a domain (".example.com") or a range of addresses, on one port or on any ("").
type pattern struct {
	name      string
	addresses netip.Prefix
	port      string
}

var hostName = regexp.MustCompile(`^(\*\.)?[a-z0-9_]([a-z0-9_.-]{0,251}[a-z0-9_])?$`)

func parse(text string) (p pattern, ok bool) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host = text
	} else if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return p, false
	} else {
		p.port = strconv.FormatUint(number, 10)
	}
	if address, err := netip.ParseAddr(host); err == nil {
		p.addresses = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
		return p, true
	}
	if addresses, err := netip.ParsePrefix(host); err == nil {
		p.addresses = addresses
		return p, true
	}

	p.name = strings.TrimPrefix(canonical(host), "*")
	mistypedAddress := strings.Trim(p.name, "0123456789.") == ""
	return p, hostName.MatchString(canonical(host)) && !mistypedAddress
}

func canonical(host string) string { return strings.ToLower(strings.TrimSuffix(host, ".")) }

func (p pattern) matches(host, port string) bool {
	if p.port != "" && p.port != port {
		return false
	}
	if address, err := netip.ParseAddr(host); err == nil {
		return p.addresses.Contains(address.Unmap())
	}
	name := canonical(host)
	return p.name != "" && hostName.MatchString(name) && (name == p.name || p.name[0] == '.' && strings.HasSuffix(name, p.name))
}

// Check says what is wrong with a list of patterns.
func Check(patterns []string) error {
	if len(patterns) > MaxPatterns {
		return fmt.Errorf("a list has at most %d hosts", MaxPatterns)
	}
	for i, text := range patterns {
		if _, ok := parse(text); !ok { // It is named by its number, since it may be a URL with a password.
			return fmt.Errorf("host number %d must be like db.example.com, *.example.com, 10.0.0.5 or 10.0.0.0/8, "+
				"with or without a :port", i+1)
		}
	}
	return nil
}

// Rule allows only the hosts that match one of its patterns.
type Rule struct {
	// Why ends a refusal, as in "it is not among the workspace's allowed hosts".
	Why      string
	Patterns []string
}

func (r Rule) has(holds func(pattern) bool) bool {
	return slices.ContainsFunc(r.Patterns, func(text string) bool {
		p, ok := parse(text)
		return ok && holds(p)
	})
}

func (r Rule) allows(address string) bool {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host = address
	}
	return r.has(func(p pattern) bool { return p.matches(host, port) })
}

func (r Rule) refusal(address string) error {
	return fmt.Errorf("%s %w: %s", address, ErrRefused, r.Why)
}

// Limit allows what all its rules do, so with none it allows everything.
type Limit []Rule

// Check judges a HOST or HOST:PORT as it is written, for a connection that another machine will make.
func (l Limit) Check(address string) error {
	for _, r := range l {
		if !r.allows(address) {
			return r.refusal(address)
		}
	}
	return nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// CheckURL is Check for an address of HTTP or HTTPS.
func (l Limit) CheckURL(u *url.URL) error {
	port := cmp.Or(u.Port(), defaultPorts[u.Scheme])
	return l.Check(net.JoinHostPort(u.Hostname(), port))
}

// Dial connects, if each rule allows the name, or else the very address that the name has led to.
func (l Limit) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	var undecided Limit
	for _, r := range l {
		if r.allows(address) {
			continue
		}
		if !r.has(func(p pattern) bool { return p.name == "" }) { // Not even the name is looked up.
			return nil, r.refusal(address)
		}
		undecided = append(undecided, r)
	}
	dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		for _, r := range undecided {
			if !r.allows(resolved) {
				return r.refusal(address)
			}
		}
		return nil
	}}
	conn, err := dialer.DialContext(ctx, network, address)
	if failed, ok := errors.AsType[*net.OpError](err); ok && errors.Is(err, ErrRefused) {
		return nil, failed.Err
	}
	return conn, err
}
