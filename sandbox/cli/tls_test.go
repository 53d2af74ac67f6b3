package cli

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/certs"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

const anyPort = "127.0.0.1:0"

func startTLS(t *testing.T, flags tlsFlags) (*server.Server, error) {
	var config server.Config
	if err := flags.addTLS(&config); err != nil {
		return nil, err
	}
	running, err := server.Start(config)
	if err == nil {
		t.Cleanup(running.Close)
	}
	return running, err
}

// payOverTLS makes a create on loopback, as a client would whose DNS gave that address for the host.
func payOverTLS(t *testing.T, running *server.Server, host string, authority []byte) harness.Reply {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: host}}}
	return harness.Bob("key", fixtures.New(1).BobTransaction().JSON()).With("Host", host).Send(t.Context(), client, running.TLSURL)
}

func TestTheSavedAuthorityVouchesForTheGivenHost(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "ca.pem")
	running, err := startTLS(t, tlsFlags{TLSListen: anyPort, TLSHost: []string{"api.bob.example"}, TLSCAOut: file})
	if err != nil {
		t.Fatal(err)
	}
	authority, _ := os.ReadFile(file)
	if reply := payOverTLS(t, running, "api.bob.example", authority); reply.Status != http.StatusCreated {
		t.Errorf("got %d, %v", reply.Status, reply.Err)
	}
	if reply := payOverTLS(t, running, "other.example", authority); !errors.As(reply.Err, &x509.HostnameError{}) {
		t.Errorf("under another name, got %d, %v", reply.Status, reply.Err)
	}
}

func TestCurlTrustsTheSavedAuthority(t *testing.T) {
	t.Parallel()
	curl, file := need.Tool(t, "curl"), filepath.Join(t.TempDir(), "ca.pem")
	running, err := startTLS(t, tlsFlags{TLSListen: anyPort, TLSCAOut: file})
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(curl, "--fail", "--noproxy", "*", "--cacert", file, running.TLSURL+"/_sandbox/health").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestAGivenCertificateIsServed(t *testing.T) {
	t.Parallel()
	certificate, authority, err := certs.Issue([]string{"mine.example"})
	key, keyErr := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	flags := tlsFlags{TLSListen: anyPort, TLSCert: filepath.Join(t.TempDir(), "cert.pem"), TLSKey: filepath.Join(t.TempDir(), "key.pem")}
	if err := errors.Join(err, keyErr,
		os.WriteFile(flags.TLSCert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Leaf.Raw}), 0o600),
		os.WriteFile(flags.TLSKey, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	running, err := startTLS(t, flags)
	if err != nil {
		t.Fatal(err)
	}
	if reply := payOverTLS(t, running, "mine.example", authority); reply.Status != http.StatusCreated {
		t.Errorf("got %d, %v", reply.Status, reply.Err)
	}
}

func TestAFailedStartSavesNoAuthority(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "ca.pem")
	_, err := startTLS(t, tlsFlags{TLSListen: strings.TrimPrefix(harness.Start(t).URL, "http://"), TLSCAOut: file})
	if listen, ok := errors.AsType[*server.ListenError](err); !ok || !listen.TLS {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("looking for the file gave %v", err)
	}
}
