// Package pki issues certificates: those of the operator's endpoints, and of
// the servers that `holdfast start` runs. Its callers choose names and lifetimes, and store the result.
//
// Every certificate gets a new ECDSA P-256 key. To load what Encode wrote, use tls.X509KeyPair.
package pki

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
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Validity is the period in which a certificate is accepted.
type Validity struct{ NotBefore, NotAfter time.Time }

// Request describes the certificate of a server or a client.
type Request struct {
	Subject pkix.Name
	// Hosts are the DNS names and IP addresses that the certificate is for.
	Hosts    []string
	Usages   []x509.ExtKeyUsage
	Validity Validity
}

// NewAuthority returns a self-signed certificate authority (CA).
func NewAuthority(name string, validity Validity) (tls.Certificate, error) {
	return sign(&x509.Certificate{
		Subject:   pkix.Name{CommonName: name},
		NotBefore: validity.NotBefore, NotAfter: validity.NotAfter,
		KeyUsage: x509.KeyUsageCertSign,
		IsCA:     true, BasicConstraintsValid: true,
	}, nil)
}

// Issue returns a certificate that ca has signed. Its chain does not include the CA.
func Issue(ca tls.Certificate, request Request) (tls.Certificate, error) {
	template := &x509.Certificate{
		Subject:   request.Subject,
		NotBefore: request.Validity.NotBefore, NotAfter: request.Validity.NotAfter,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: request.Usages,
		BasicConstraintsValid: true,
	}
	for _, host := range request.Hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return sign(template, &ca)
}

// SelfSigned returns a server's certificate for clients that check none. It lasts a year.
func SelfSigned(host string) (tls.Certificate, error) {
	validity := Validity{NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0)}
	ca, err := NewAuthority(host+"-ca", validity)
	if err != nil {
		return tls.Certificate{}, err
	}
	pair, err := Issue(ca, Request{
		Subject: pkix.Name{CommonName: host}, Hosts: []string{host}, Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, Validity: validity,
	})
	pair.Certificate = append(pair.Certificate, ca.Certificate...)
	return pair, err
}

// sign makes a key and its certificate, which is self-signed if ca is nil.
func sign(template *x509.Certificate, ca *tls.Certificate) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("making a key: %w", err)
	}
	if ca == nil {
		ca = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, ca.Leaf, key.Public(), ca.PrivateKey)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("signing %s: %w", template.Subject, err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("reading %s back: %w", template.Subject, err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, nil
}

// Encode returns a certificate's chain and its key in PEM.
func Encode(pair tls.Certificate) (chainPEM, keyPEM []byte, err error) {
	if keyPEM, err = keyutil.MarshalPrivateKeyToPEM(pair.PrivateKey); err != nil {
		return nil, nil, fmt.Errorf("encoding a key: %w", err)
	}
	return EncodeCertificates(pair.Certificate...), keyPEM, nil
}

// EncodeCertificates turns certificates from DER into PEM.
func EncodeCertificates(certificates ...[]byte) []byte {
	var encoded []byte
	for _, der := range certificates {
		encoded = append(encoded, pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der})...)
	}
	return encoded
}

// Pool returns a pool that trusts only those certificates.
func Pool(certificates ...*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}

// ValidFor reports whether a client that trusts ca would, at that time, accept leaf as the certificate of host.
func ValidFor(leaf, ca *x509.Certificate, host string, at time.Time) bool {
	_, err := leaf.Verify(x509.VerifyOptions{Roots: Pool(ca), DNSName: host, CurrentTime: at})
	return err == nil
}

// VerifyClient checks the certificates that a TLS client has shown, of which there must be at least one.
func VerifyClient(chain []*x509.Certificate, roots *x509.CertPool) error {
	_, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: Pool(chain[1:]...), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
	return err
}
