// Package certs issues a server certificate from a throwaway certificate authority.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	// backdating allows for a client, such as one in a VM, whose clock is behind.
	backdating = 24 * time.Hour
	lifetime   = 365 * 24 * time.Hour
)

// hostName takes underscores, which Compose service names may have.
var hostName = regexp.MustCompile(`^(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// Issue returns a certificate for loopback and the given names and addresses, and the PEM of the
// authority that signed it. The authority's key is forgotten, so it can vouch for nothing else.
func Issue(hosts []string) (certificate tls.Certificate, authorityPEM []byte, err error) {
	server := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "paysandbox"},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range append([]string{"localhost", "127.0.0.1", "::1"}, hosts...) {
		name := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(host)), ".")
		if address := net.ParseIP(name); address != nil {
			server.IPAddresses = append(server.IPAddresses, address)
		} else if hostName.MatchString(name) {
			server.DNSNames = append(server.DNSNames, name)
		} else {
			return certificate, nil, fmt.Errorf("%q is not an IP address or an ASCII host name with no scheme, port or path", text.Clip(host, 100))
		}
	}

	// The tag keeps the authorities of two runs apart in one trust store.
	authority, err := sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "paysandbox throwaway CA " + rand.Text()[:8]},
		IsCA:    true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil)
	if err != nil {
		return certificate, nil, err
	}
	certificate, err = sign(server, &authority)
	return certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Leaf.Raw}), err
}

// sign makes a key and its certificate. Without an issuer, the certificate signs itself.
func sign(template *x509.Certificate, issuer *tls.Certificate) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-backdating), time.Now().Add(lifetime)
	template.BasicConstraintsValid = true
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}
