package gateway

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"time"

	"github.com/holdfast-dev/holdfast/internal/kube/pki"
)

const (
	// Nothing can give a new CA to an agent that is cut off, so it is never renewed.
	authorityLife = 30 * 365 * 24 * time.Hour
	// backdate allows for an edge device whose clock has fallen behind.
	backdate = 30 * 24 * time.Hour
)

var loopback = net.IPv4(127, 0, 0, 1)

// authority is the CA that agents trust, and the certificate from it that this replica serves.
type authority struct {
	certPEM, keyPEM []byte
	serving         *tls.Certificate
}

// newAuthority returns the certificate and key of a new CA.
func newAuthority(now time.Time) (certPEM, keyPEM []byte, err error) {
	ca, err := pki.NewAuthority("holdfast-agent-ca", pki.Validity{NotBefore: now.Add(-backdate), NotAfter: now.Add(authorityLife)})
	if err != nil {
		return nil, nil, err
	}
	return pki.Encode(ca)
}

// loadAuthority reads a stored CA, and issues from it a certificate for host. That
// certificate lasts as long as the CA, and its key is never stored.
func loadAuthority(certPEM, keyPEM []byte, host string, now time.Time) (*authority, error) {
	ca, err := tls.X509KeyPair(certPEM, keyPEM)
	switch {
	case err != nil:
		return nil, err
	case !ca.Leaf.IsCA:
		return nil, errors.New("its certificate is not a CA's")
	case now.After(ca.Leaf.NotAfter):
		return nil, errors.New("its certificate has expired")
	}
	// Loopback is always included, so that agents which were enrolled before the hub had an outside name go on working.
	hosts := []string{loopback.String()}
	if !net.ParseIP(host).Equal(loopback) {
		hosts = append(hosts, host)
	}
	serving, err := pki.Issue(ca, pki.Request{
		Subject: pkix.Name{CommonName: "holdfast-operator"}, Hosts: hosts,
		Usages:   []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		Validity: pki.Validity{NotBefore: ca.Leaf.NotBefore, NotAfter: ca.Leaf.NotAfter},
	})
	if err != nil {
		return nil, err
	}
	return &authority{certPEM: certPEM, keyPEM: keyPEM, serving: &serving}, nil
}
