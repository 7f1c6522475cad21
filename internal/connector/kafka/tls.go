package kafka

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"

	keystore "github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"sluice/internal/connector"
	"sluice/internal/connector/spec"
)

// tlsConfig reads the Java client's ssl properties.
func tlsConfig(properties spec.Options, files connector.Files) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	trusted, err := readStore(properties, "truststore", files)
	trusted = append(trusted, properties["ssl.truststore.certificates"]...)
	if len(trusted) > 0 {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(trusted) {
			err = errors.New("the truststore holds no certificate")
		}
	}
	if err != nil {
		return nil, err
	}
	own, err := readStore(properties, "keystore", files)
	own = append(own, properties["ssl.keystore.certificate.chain"]+"\n"+properties["ssl.keystore.key"]...)
	if len(own) > 1 && err == nil {
		config.Certificates = make([]tls.Certificate, 1)
		config.Certificates[0], err = tls.X509KeyPair(own, own)
	}
	// The chain is checked, and not the name.
	if algorithm, set := properties["ssl.endpoint.identification.algorithm"]; set && algorithm == "" {
		config.InsecureSkipVerify, config.VerifyConnection = true, func(s tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, c := range s.PeerCertificates[1:] {
				options.Intermediates.AddCert(c)
			}
			if _, err := s.PeerCertificates[0].Verify(options); err != nil {
				return &tls.CertificateVerificationError{UnverifiedCertificates: s.PeerCertificates, Err: err}
			}
			return nil
		}
	}
	return config, err
}

// readStore gives a keystore or a truststore as PEM, whether it is that, JKS or PKCS12.
func readStore(properties spec.Options, store string, files connector.Files) (text []byte, err error) {
	path := properties["ssl."+store+".location"]
	password := properties["ssl."+store+".password"]
	if path == "" {
		return nil, nil
	}
	resolved, err := files.Resolve(path)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(resolved)
	add := func(kind string, der []byte) {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})...)
	}
	switch {
	case err != nil || bytes.Contains(content, []byte("-----BEGIN")):
		return content, err
	case bytes.HasPrefix(content, []byte{0xfe, 0xed, 0xfe, 0xed}):
		err = readJKS(content, password, cmp.Or(properties["ssl.key.password"], password), add)
	default:
		key, own, others, failed := pkcs12.DecodeChain(content, password)
		if failed == nil {
			der, _ := x509.MarshalPKCS8PrivateKey(key) // The pair is checked when it is used.
			add("PRIVATE KEY", der)
			others = append([]*x509.Certificate{own}, others...)
		} else {
			others, err = pkcs12.DecodeTrustStore(content, password)
		}
		for _, c := range others {
			add("CERTIFICATE", c.Raw)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the %s %s cannot be read; is its password right? %w", store, path, err)
	}
	return text, nil
}

func readJKS(content []byte, password, keyPassword string, add func(kind string, der []byte)) error {
	store := keystore.New()
	err := store.Load(bytes.NewReader(content), []byte(password))
	for _, alias := range store.Aliases() {
		if trusted, err := store.GetTrustedCertificateEntry(alias); err == nil {
			add("CERTIFICATE", trusted.Certificate.Content)
		} else if own, err := store.GetPrivateKeyEntry(alias, []byte(keyPassword)); err == nil {
			add("PRIVATE KEY", own.PrivateKey)
			for _, c := range own.CertificateChain {
				add("CERTIFICATE", c.Content)
			}
		}
	}
	return err
}
