package certs_test

import (
	"crypto/x509"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/internal/serve/certs"
)

func TestCertificateCoversLoopbackAndTheGivenHostsAlone(t *testing.T) {
	certificate, authority, err := certs.Issue([]string{" API.Bob.example. ", "*.c2c.example", "10.1.2.3", "pay_sandbox"})
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	for host, want := range map[string]bool{
		"localhost": true, "127.0.0.1": true, "::1": true,
		"api.bob.example": true, "pay.c2c.example": true, "10.1.2.3": true, "pay_sandbox": true,
		"bob.example": false, "10.1.2.4": false,
	} {
		if _, err := certificate.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host}); (err == nil) != want {
			t.Errorf("%s: trusted should be %v, but the error is %v", host, want, err)
		}
	}

	another, _, _ := certs.Issue(nil)
	if _, err := another.Leaf.Verify(x509.VerifyOptions{Roots: roots}); err == nil {
		t.Error("one run's authority vouches for another run's certificate")
	}
}

func TestWhatIsNotAHostIsRefused(t *testing.T) {
	for _, host := range []string{"", "https://api.example", "api.example:443", "api.example/v1", "a b", "pagamentos.exémplo"} {
		if _, _, err := certs.Issue([]string{host}); err == nil || !strings.Contains(err.Error(), `"`+host+`"`) {
			t.Errorf("%q: got %v, want an error that names it", host, err)
		}
	}
}
