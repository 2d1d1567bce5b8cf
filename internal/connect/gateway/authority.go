package gateway

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	// Nothing can give a new CA to an agent that is cut off, so it is never renewed.
	authorityLife = 30 * 365 * 24 * time.Hour
	// backdate allows for an edge device whose clock has fallen behind.
	backdate = 30 * 24 * time.Hour
)

var loopback = net.IPv4(127, 0, 0, 1)

// authority is the CA that agents pin, and what this replica serves under it.
type authority struct {
	certPEM, keyPEM []byte
	serving         *tls.Certificate
}

// newAuthority returns the certificate and key of a new CA.
func newAuthority(now time.Time) (certPEM, keyPEM []byte, err error) {
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "holdfast-agent-ca"},
		NotBefore: now.Add(-backdate), NotAfter: now.Add(authorityLife),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	pair, err := sign(template, nil)
	if err != nil {
		return nil, nil, err
	}
	if certPEM, err = cert.EncodeCertificates(pair.Leaf); err != nil {
		return nil, nil, err
	}
	keyPEM, err = keyutil.MarshalPrivateKeyToPEM(pair.PrivateKey)
	return certPEM, keyPEM, err
}

// loadAuthority issues a certificate for host. Its key is never stored, and it lasts as long as the CA.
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
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "holdfast-operator"},
		NotBefore: ca.Leaf.NotBefore, NotAfter: ca.Leaf.NotAfter,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		// Agents that were enrolled before the hub had an outside name go on working.
		IPAddresses: []net.IP{loopback},
	}
	if ip := net.ParseIP(host); ip == nil {
		template.DNSNames = []string{host}
	} else if !ip.Equal(loopback) {
		template.IPAddresses = append(template.IPAddresses, ip)
	}
	serving, err := sign(template, &ca)
	return &authority{certPEM: certPEM, keyPEM: keyPEM, serving: serving}, err
}

// sign makes a key and its certificate, which is self-signed if ca is nil.
func sign(template *x509.Certificate, ca *tls.Certificate) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("making a key: %w", err)
	}
	issuer, issuerKey := template, crypto.PrivateKey(key)
	if ca != nil {
		issuer, issuerKey = ca.Leaf, ca.PrivateKey
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), issuerKey)
	if err != nil {
		return nil, fmt.Errorf("signing %s: %w", template.Subject, err)
	}
	leaf, err := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}
