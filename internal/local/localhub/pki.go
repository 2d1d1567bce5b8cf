package localhub

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"time"

	"github.com/holdfast-dev/holdfast/internal/kube/pki"
)

const (
	// Nothing renews a certificate while a cluster runs, so they live long, and
	// a start replaces a server's that is in its last year.
	authorityLife = 30 * 365 * 24 * time.Hour
	leafLife      = 10 * 365 * 24 * time.Hour
	renewBefore   = 365 * 24 * time.Hour
	// backdate allows for a client on a machine whose clock is behind.
	backdate = time.Hour
)

// authority is a certificate authority. A certificate shares one file with its
// key, so that no crash can leave one without the other.
type authority struct {
	pair    tls.Certificate
	certPEM []byte
}

// loadAuthority reads or creates base.pem, and puts its public half in base.crt.
func loadAuthority(base, name string) (*authority, error) {
	content, err := readOrCreate(base+".pem", func() ([]byte, error) {
		ca, err := pki.NewAuthority(name, validFromNow(authorityLife))
		if err != nil {
			return nil, err
		}
		return pairFile(ca)
	})
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(content, content)
	if err != nil {
		return nil, fmt.Errorf("reading %s.pem: %w", base, err)
	}
	a := &authority{pair: pair, certPEM: pki.EncodeCertificates(pair.Leaf.Raw)}
	return a, WriteFile(base+".crt", a.certPEM)
}

func (a *authority) pool() *x509.CertPool { return pki.Pool(a.pair.Leaf) }

// issue returns the certificate at path, and replaces it first unless it is good for
// all of hosts. It can be a server's and a client's at once, which etcd needs.
func (a *authority) issue(path string, hosts ...string) (tls.Certificate, error) {
	return a.issueTo(pkix.Name{CommonName: hosts[0]}, path, hosts...)
}

func (a *authority) issueTo(subject pkix.Name, path string, hosts ...string) (tls.Certificate, error) {
	if pair, err := tls.LoadX509KeyPair(path, path); err == nil && a.vouchesFor(pair.Leaf, hosts) {
		return pair, nil
	}
	pair, err := pki.Issue(a.pair, pki.Request{
		Subject: subject, Hosts: hosts, Validity: validFromNow(leafLife),
		Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	})
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("making %s: %w", path, err)
	}
	content, err := pairFile(pair)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("making %s: %w", path, err)
	}
	return pair, WriteFile(path, content)
}

// vouchesFor reports whether leaf is from this authority, names all of hosts, and is not due for renewal.
func (a *authority) vouchesFor(leaf *x509.Certificate, hosts []string) bool {
	return !slices.ContainsFunc(hosts, func(host string) bool {
		return !pki.ValidFor(leaf, a.pair.Leaf, host, time.Now().Add(renewBefore))
	})
}

func validFromNow(life time.Duration) pki.Validity {
	now := time.Now()
	return pki.Validity{NotBefore: now.Add(-backdate), NotAfter: now.Add(life)}
}

// pairFile returns the content of a .pem file: a certificate, then its key.
func pairFile(pair tls.Certificate) ([]byte, error) {
	certPEM, keyPEM, err := pki.Encode(pair)
	return slices.Concat(certPEM, keyPEM), err
}
