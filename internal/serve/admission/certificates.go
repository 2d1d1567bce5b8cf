package admission

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"

	"github.com/holdfast-dev/holdfast/internal/kube/pki"
)

const (
	lifetime    = 365 * 24 * time.Hour
	renewBefore = lifetime / 3

	// backdate allows for a hub whose clock is behind the operator's.
	backdate = time.Hour

	// serveAfter gives the hub's API servers time to trust a new CA, which takes
	// them one watch event.
	serveAfter = 10 * time.Second

	// distrustAfter gives every replica time to stop serving the old certificate.
	distrustAfter = 10 * time.Minute

	// maxHosts bounds the names in a certificate, which takes over those of the one that it replaces.
	maxHosts = 8
)

// The Secret's keys for the certificate that is being replaced.
const (
	previousCertKey = "previous.crt"
	previousKeyKey  = "previous.key"
)

// identity is a serving certificate with a CA of its own. The CA's key signs
// once and is thrown away, so there is no second lifetime to manage.
type identity struct {
	// chainPEM holds the serving certificate, then the CA.
	chainPEM, keyPEM []byte
	pair             tls.Certificate
	ca               *x509.Certificate
}

func issue(hosts []string, now time.Time) (*identity, error) {
	validity := pki.Validity{NotBefore: now.Add(-backdate), NotAfter: now.Add(lifetime)}
	ca, err := pki.NewAuthority("holdfast-webhook-ca", validity)
	if err != nil {
		return nil, err
	}
	pair, err := pki.Issue(ca, pki.Request{
		Subject: pkix.Name{CommonName: "holdfast-webhook"}, Hosts: hosts,
		Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, Validity: validity,
	})
	if err != nil {
		return nil, err
	}
	pair.Certificate = append(pair.Certificate, ca.Leaf.Raw)
	chainPEM, keyPEM, err := pki.Encode(pair)
	if err != nil {
		return nil, err
	}
	return &identity{chainPEM: chainPEM, keyPEM: keyPEM, pair: pair, ca: ca.Leaf}, nil
}

// parseIdentity returns nil for anything but a certificate, its CA and its key.
func parseIdentity(chainPEM, keyPEM []byte) *identity {
	pair, err := tls.X509KeyPair(chainPEM, keyPEM)
	if err != nil || len(pair.Certificate) != 2 {
		return nil
	}
	ca, err := x509.ParseCertificate(pair.Certificate[1])
	if err != nil {
		return nil
	}
	return &identity{chainPEM: chainPEM, keyPEM: keyPEM, pair: pair, ca: ca}
}

// validFor reports whether a hub that trusts the CA accepts the certificate.
func (i *identity) validFor(host string, now time.Time) bool {
	return i != nil && pki.ValidFor(i.pair.Leaf, i.ca, host, now)
}

func (i *identity) age(now time.Time) time.Duration {
	return now.Sub(i.pair.Leaf.NotBefore.Add(backdate))
}

func (i *identity) hosts() []string {
	hosts := slices.Clone(i.pair.Leaf.DNSNames)
	for _, ip := range i.pair.Leaf.IPAddresses {
		hosts = append(hosts, ip.String())
	}
	return hosts
}

// certificates is what the Secret holds. The hub trusts both CAs, and which
// certificate is served follows from the time, so replicas need no other way to
// agree.
type certificates struct {
	current, previous *identity
	// secret is the UID of the Secret.
	secret types.UID
}

func parseCertificates(data map[string][]byte) certificates {
	return certificates{
		current:  parseIdentity(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey]),
		previous: parseIdentity(data[previousCertKey], data[previousKeyKey]),
	}
}

func (c certificates) data() map[string][]byte {
	data := map[string][]byte{corev1.TLSCertKey: c.current.chainPEM, corev1.TLSPrivateKeyKey: c.current.keyPEM}
	if c.previous != nil {
		data[previousCertKey], data[previousKeyKey] = c.previous.chainPEM, c.previous.keyPEM
	}
	return data
}

func (c certificates) caBundle() ([]byte, error) {
	authorities := []*x509.Certificate{c.current.ca}
	if c.previous != nil {
		authorities = append(authorities, c.previous.ca)
	}
	bundle, err := cert.EncodeCertificates(authorities...)
	if err != nil {
		return nil, fmt.Errorf("encoding the CA bundle: %w", err)
	}
	return bundle, nil
}

func (c certificates) serving(host string, now time.Time) *identity {
	if c.previous != nil && c.current != nil && c.current.age(now) < serveAfter && c.previous.validFor(host, now) {
		return c.previous
	}
	return c.current
}

// renewed returns what the Secret should hold. inUse is what this replica
// serves, or nil; it bridges the gap when the Secret has been lost.
func (c certificates) renewed(host string, inUse *identity, now time.Time) (certificates, error) {
	if c.current.validFor(host, now) && c.current.pair.Leaf.NotAfter.Sub(now) > renewBefore {
		if c.current.age(now) > distrustAfter {
			c.previous = nil
		}
		return c, nil
	}
	hosts := []string{host}
	if c.current != nil && c.current.pair.Leaf.VerifyHostname(host) != nil {
		// While an update rolls out, replicas with the old address still run. If the new certificate
		// lacked that address, old and new replicas would keep replacing each other's.
		hosts = append(hosts, c.current.hosts()...)
	}
	next, err := issue(hosts[:min(len(hosts), maxHosts)], now)
	if err != nil {
		return certificates{}, err
	}
	if inUse == nil {
		inUse = c.serving(host, now)
	}
	return certificates{current: next, previous: inUse}, nil
}
