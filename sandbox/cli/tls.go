package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"

	"github.com/paysandbox/paysandbox/sandbox/internal/serve/certs"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
)

// tlsFlags add an HTTPS port to serve.
type tlsFlags struct {
	TLSListen string   `name:"tls-listen" group:"TLS" placeholder:"ADDRESS" help:"Serve HTTPS here too, by default with a certificate from a throwaway CA."`
	TLSHost   []string `name:"tls-host" group:"TLS" placeholder:"NAME" help:"Add a name or an IP address to that certificate."`
	TLSCAOut  string   `name:"tls-ca-out" group:"TLS" placeholder:"FILE" help:"Save that CA's certificate, for clients to trust."`
	TLSCert   string   `name:"tls-cert" group:"TLS" placeholder:"FILE" help:"Use this PEM certificate instead."`
	TLSKey    string   `name:"tls-key" group:"TLS" placeholder:"FILE" help:"The PEM key of --tls-cert."`
}

func (f *tlsFlags) addTLS(config *server.Config) error {
	given, throwaway := f.TLSCert != "" || f.TLSKey != "", len(f.TLSHost) > 0 || f.TLSCAOut != ""
	config.TLSListen = f.TLSListen
	switch {
	case f.TLSListen == "" && (given || throwaway):
		return errors.New("the --tls-* flags need --tls-listen, such as --tls-listen 127.0.0.1:8443")
	case f.TLSListen == "":
		return nil
	case given && throwaway:
		return errors.New("--tls-host and --tls-ca-out are for the throwaway CA, and cannot go with --tls-cert or --tls-key")
	case given:
		return f.loadCertificate(config)
	default:
		return f.issueCertificate(config)
	}
}

func (f *tlsFlags) loadCertificate(config *server.Config) error {
	if f.TLSCert == "" || f.TLSKey == "" {
		return errors.New("--tls-cert and --tls-key go together; if one file holds both, name it twice")
	}
	certificate, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey)
	if err != nil {
		return fmt.Errorf("--tls-cert %s, --tls-key %s: %w", f.TLSCert, f.TLSKey, err)
	}
	config.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	return nil
}

func (f *tlsFlags) issueCertificate(config *server.Config) error {
	certificate, authority, err := certs.Issue(f.TLSHost)
	if err != nil {
		return fmt.Errorf("--tls-host: %w", err)
	}
	config.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	if f.TLSCAOut == "" {
		return nil
	}
	// Any sooner, a start on a taken port would spoil the file of the sandbox that has the port. Any
	// later, a client that has waited for /health might not find the file.
	config.BeforeServing = func() error {
		if err := os.WriteFile(f.TLSCAOut, authority, 0o644); err != nil {
			return fmt.Errorf("--tls-ca-out: %w", err)
		}
		return nil
	}
	return nil
}
