package localhub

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
	"slices"
	"time"
)

const (
	// Nothing renews a certificate while a cluster runs, so they live long, and
	// a start replaces a server's that is in its last year.
	authorityLife = 30 * 365 * 24 * time.Hour
	leafLife      = 10 * 365 * 24 * time.Hour
	renewBefore   = 365 * 24 * time.Hour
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
		return newPair(&x509.Certificate{
			Subject:               pkix.Name{CommonName: name},
			NotAfter:              time.Now().Add(authorityLife),
			KeyUsage:              x509.KeyUsageCertSign,
			IsCA:                  true,
			BasicConstraintsValid: true,
		}, nil)
	})
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(content, content)
	if err != nil {
		return nil, fmt.Errorf("reading %s.pem: %w", base, err)
	}
	a := &authority{pair: pair, certPEM: encodeCertificate(pair.Leaf.Raw)}
	return a, WriteFile(base+".crt", a.certPEM)
}

func (a *authority) pool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(a.pair.Leaf)
	return pool
}

// issue returns the certificate at path, and replaces it first unless it is
// good for all of hosts. It serves both ends of a connection, as etcd needs.
func (a *authority) issue(path string, hosts ...string) (tls.Certificate, error) {
	return a.issueTo(pkix.Name{CommonName: hosts[0]}, path, hosts...)
}

func (a *authority) issueTo(subject pkix.Name, path string, hosts ...string) (tls.Certificate, error) {
	if pair, err := tls.LoadX509KeyPair(path, path); err == nil && a.vouchesFor(pair.Leaf, hosts) {
		return pair, nil
	}
	template := &x509.Certificate{
		Subject:     subject,
		NotAfter:    time.Now().Add(leafLife),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	content, err := newPair(template, a)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("making %s: %w", path, err)
	}
	if err := WriteFile(path, content); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(content, content)
}

func (a *authority) vouchesFor(leaf *x509.Certificate, hosts []string) bool {
	return !slices.ContainsFunc(hosts, func(host string) bool {
		_, err := leaf.Verify(x509.VerifyOptions{Roots: a.pool(), DNSName: host, CurrentTime: time.Now().Add(renewBefore)})
		return err != nil
	})
}

// newPair returns a certificate and its new key in PEM. Without a signer it signs itself.
func newPair(template *x509.Certificate, signer *authority) ([]byte, error) {
	key, keyPEM, err := newKey()
	if err != nil {
		return nil, err
	}
	// Another machine's clock may be behind.
	template.NotBefore = time.Now().Add(-time.Hour)
	parent, parentKey := template, any(key)
	if signer != nil {
		parent, parentKey = signer.pair.Leaf, signer.pair.PrivateKey
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), parentKey)
	if err != nil {
		return nil, err
	}
	return append(encodeCertificate(der), keyPEM...), nil
}

func newKey() (*ecdsa.PrivateKey, []byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	der, err := x509.MarshalECPrivateKey(key)
	return key, pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}), err
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}
