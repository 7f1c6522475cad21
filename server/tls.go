package server

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"sluice/control/config"
)

// Secure makes a listener speak TLS, if that is configured.
func Secure(listener net.Listener, files config.TLS) (net.Listener, error) {
	if files.Cert == "" {
		return listener, nil
	}
	pair := &keyPair{files: files}
	if _, err := pair.current(nil); err != nil {
		return nil, fmt.Errorf("tls.cert and tls.key: %w", err)
	}
	// Only HTTP/1.1, over which a WebSocket can be forwarded.
	return tls.NewListener(listener, &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: pair.current,
		NextProtos:     []string{"http/1.1"},
	}), nil
}

// keyPair follows its files, so that a renewed certificate needs no restart.
type keyPair struct {
	files   config.TLS
	mu      sync.Mutex
	loaded  *tls.Certificate
	written time.Time
}

func (k *keyPair) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	info, err := os.Stat(k.files.Cert)
	if err == nil && (k.loaded == nil || !info.ModTime().Equal(k.written)) {
		var pair tls.Certificate
		pair, err = tls.LoadX509KeyPair(k.files.Cert, k.files.Key)
		if err == nil {
			k.loaded = &pair
			k.written = info.ModTime()
		}
	}
	if k.loaded == nil {
		return nil, err
	}
	return k.loaded, nil // While only one of the files is new, the old pair serves.
}

// Trusting returns a transport that trusts the certificates in these PEM files beside the system's. It skips empty names.
func Trusting(files ...string) (*http.Transport, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	files = slices.DeleteFunc(files, func(name string) bool { return name == "" })
	if len(files) == 0 {
		return transport, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, name := range files {
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if !roots.AppendCertsFromPEM(content) {
			return nil, fmt.Errorf("%s holds no certificate in the PEM format", name)
		}
	}
	transport.TLSClientConfig = &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots}
	transport.ForceAttemptHTTP2 = false
	return transport, nil
}
