package spec

import (
	"cmp"
	"net"
	"regexp"
	"slices"
	"strings"

	"sluice/internal/mask"
	"sluice/internal/sql/plan"
)

var (
	// steeringKey matches what sends a driver elsewhere than its address says.
	steeringKey = regexp.MustCompile(
		`(?i)(?:proxy\w*|socketFactory|propertiesTransform|dnsSrv|failoverPartner|serverName|pgport|portNumber)$|%`)
	urlStart    = regexp.MustCompile(`([A-Za-z][\w:+.-]*?):(?://|@(?://)?)`)
	parameter   = regexp.MustCompile(`[?&;:]([^?&;:=]*)=`)
	hostAndPort = regexp.MustCompile(`^(?:([\w.-]+)|\[([0-9A-Fa-f:.]+)\])(?::(\d{1,5}))?$`)

	usualPorts = map[string]string{"mysql": "3306", "postgresql": "5432", "sqlserver": "1433", "http": "80", "https": "443"}
)

// AffectsAddress reports whether an option has a say in where a connector goes.
func AffectsAddress(key, value string) bool {
	return mask.AddressKey.MatchString(key) || steeringKey.MatchString(key) || strings.HasSuffix(key, "port") ||
		key == ConnectorName.Key || strings.Contains(value, "://")
}

// Addresses lists where options lead, each as HOST or HOST:PORT, for any connector. If that cannot be told for
// sure, unclear is the key of the option at fault.
func Addresses(options Options) (addresses []string, unclear string) {
	for _, key := range sortedKeys(options) {
		// A reference has a colon, and is never part of a host.
		name := mask.EffectiveKey(options, key)
		value := mask.ReplaceReferences(options[key], "x")
		var found []string
		plain := true
		switch {
		case mask.IsColumnKey(key), mask.NamesLogin(name) && !mask.IsJAAS(name), value == "", value == "false":
		case strings.Contains(value, "://") || mask.AddressKey.MatchString(name) && strings.HasPrefix(value, "jdbc:"):
			found, plain = hostsOfURLs(value)
		case steeringKey.MatchString(name):
			plain = false
		case mask.AddressKey.MatchString(name) && value != "true":
			port := cmp.Or(options[mask.AddressKey.ReplaceAllString(key, "port")], declarationOf(options).DefaultPort)
			found, plain = hostsOfList(value, port)
		}
		addresses = append(addresses, found...)
		if !plain {
			unclear = cmp.Or(unclear, key)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(addresses))), unclear
}

func hostsOfURLs(value string) (addresses []string, plain bool) {
	starts := urlStart.FindAllStringSubmatchIndex(value, -1)
	if starts == nil {
		return nil, false
	}
	// A list may begin with hosts that have no scheme.
	if before := strings.TrimSpace(value[:starts[0][0]]); strings.HasSuffix(before, ",") || strings.HasSuffix(before, ";") {
		addresses, plain = hostsOfList(before, "")
		if !plain {
			return nil, false
		}
	}
	for i, m := range starts {
		scheme := strings.TrimPrefix(strings.ToLower(value[m[2]:m[3]]), "jdbc:")
		rest := value[m[1]:]
		if i+1 < len(starts) {
			rest = value[m[1]:starts[i+1][0]]
		}
		ends := "/?#\""
		if scheme == "sqlserver" {
			ends += ";"
		}
		end := strings.IndexAny(rest+"/", ends)
		authority, tail := rest[:end], rest[end:]
		if user, host, has := strings.Cut(authority, "@"); has && !strings.ContainsAny(user, ",;()[] ") {
			authority = host
		}
		if parts := strings.Split(authority, ":"); strings.HasPrefix(scheme, "oracle") && len(parts) == 3 { // HOST:PORT:SID
			authority = parts[0] + ":" + parts[1]
		}
		if scheme == "file" {
			continue
		}
		found, plain := hostsOfList(authority, usualPorts[scheme])
		// Without a host a driver takes this machine, and after a path a list could go on.
		if !plain || found == nil && strings.HasPrefix(value, "jdbc:") ||
			strings.ContainsAny(strings.TrimRight(strings.SplitN(tail, "?", 2)[0], ", "), ",@") {
			return nil, false
		}
		for _, p := range parameter.FindAllStringSubmatch(tail, -1) {
			if name := strings.TrimSpace(p[1]); mask.AddressKey.MatchString(name) || steeringKey.MatchString(name) ||
				strings.EqualFold(name, "port") {
				return nil, false
			}
		}
		addresses = append(addresses, found...)
	}
	return addresses, true
}

func hostsOfList(list, port string) (addresses []string, plain bool) {
	for _, item := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ';' || r == ' ' }) {
		item, _, _ = strings.Cut(item, "/")
		m := hostAndPort.FindStringSubmatch(item)
		if m == nil {
			return nil, false
		}
		address := m[1] + m[2]
		if port := cmp.Or(m[3], port); port != "" {
			address = net.JoinHostPort(address, port)
		}
		addresses = append(addresses, address)
	}
	return addresses, true
}

// ReachOf says where options lead, and which secrets they name.
func ReachOf(options Options) (r plan.Reach) {
	r.Hosts, r.Unclear = Addresses(options)
	for _, value := range options {
		r.Secrets = append(r.Secrets, mask.References(value)...)
	}
	slices.Sort(r.Secrets)
	r.Secrets = slices.Compact(r.Secrets)
	return r
}
