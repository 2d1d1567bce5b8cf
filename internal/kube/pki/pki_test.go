package pki_test

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"

	"github.com/holdfast-dev/holdfast/internal/kube/pki"
)

var (
	start  = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	year   = pki.Validity{NotBefore: start, NotAfter: start.AddDate(1, 0, 0)}
	decade = pki.Validity{NotBefore: start, NotAfter: start.AddDate(10, 0, 0)}

	server = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	client = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
)

func newAuthority(g Gomega, validity pki.Validity) tls.Certificate {
	ca, err := pki.NewAuthority("test-ca", validity)
	g.Expect(err).NotTo(HaveOccurred())
	return ca
}

func issue(g Gomega, ca tls.Certificate, usages []x509.ExtKeyUsage, validity pki.Validity) tls.Certificate {
	pair, err := pki.Issue(ca, pki.Request{
		Subject: pkix.Name{CommonName: "hub", Organization: []string{"admins"}},
		Hosts:   []string{"hub.example.com", "192.0.2.1", "localhost", "2001:db8::1"}, Usages: usages, Validity: validity,
	})
	g.Expect(err).NotTo(HaveOccurred())
	return pair
}

func TestAnAuthorityOnlySignsCertificates(t *testing.T) {
	g := NewWithT(t)
	ca := newAuthority(g, decade).Leaf
	g.Expect(ca.Subject.String()).To(Equal("CN=test-ca"))
	g.Expect(ca.IsCA).To(BeTrue())
	g.Expect(ca.KeyUsage).To(Equal(x509.KeyUsageCertSign))
	g.Expect(pki.Validity{NotBefore: ca.NotBefore, NotAfter: ca.NotAfter}).To(Equal(decade))
	g.Expect(ca.CheckSignatureFrom(ca)).To(Succeed())
}

func TestACertificateIsWhatWasAskedFor(t *testing.T) {
	g := NewWithT(t)
	ca := newAuthority(g, decade)
	pair, twin := issue(g, ca, client, year), issue(g, ca, client, year)
	leaf := pair.Leaf
	g.Expect(pair.Certificate).To(Equal([][]byte{leaf.Raw}))
	g.Expect(leaf.Subject.String()).To(Equal("CN=hub,O=admins"))
	g.Expect(leaf.DNSNames).To(Equal([]string{"hub.example.com", "localhost"}))
	g.Expect(fmt.Sprint(leaf.IPAddresses)).To(Equal("[192.0.2.1 2001:db8::1]"))
	g.Expect(leaf.IsCA).To(BeFalse())
	g.Expect(leaf.KeyUsage).To(Equal(x509.KeyUsageDigitalSignature))
	g.Expect(leaf.ExtKeyUsage).To(Equal(client))
	g.Expect(pki.Validity{NotBefore: leaf.NotBefore, NotAfter: leaf.NotAfter}).To(Equal(year))
	g.Expect(leaf.SerialNumber).NotTo(Equal(twin.Leaf.SerialNumber))
	g.Expect(leaf.RawSubjectPublicKeyInfo).NotTo(BeElementOf(twin.Leaf.RawSubjectPublicKeyInfo, ca.Leaf.RawSubjectPublicKeyInfo))
}

func TestValidFor(t *testing.T) {
	g := NewWithT(t)
	ca, shortLived := newAuthority(g, decade), newAuthority(g, year)
	serving := issue(g, ca, server, year)
	for name, test := range map[string]struct {
		pair, ca tls.Certificate
		host     string
		at       time.Time
		want     bool
	}{
		"a name":                      {serving, ca, "hub.example.com", start, true},
		"an IPv4 address":             {serving, ca, "192.0.2.1", start, true},
		"an IPv6 address":             {serving, ca, "2001:db8::1", start, true},
		"its last moment":             {serving, ca, "localhost", year.NotAfter, true},
		"another name":                {serving, ca, "example.com", start, false},
		"another address":             {serving, ca, "192.0.2.2", start, false},
		"too early":                   {serving, ca, "localhost", start.Add(-time.Second), false},
		"too late":                    {serving, ca, "localhost", year.NotAfter.Add(time.Second), false},
		"another CA of the same name": {serving, shortLived, "localhost", start, false},
		"a CA that has expired":       {issue(g, shortLived, server, decade), shortLived, "localhost", decade.NotAfter, false},
		"a client's certificate":      {issue(g, ca, client, year), ca, "localhost", start, false},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(pki.ValidFor(test.pair.Leaf, test.ca.Leaf, test.host, test.at)).To(Equal(test.want))
		})
	}
}

func TestAStoredAuthorityGoesOnSigning(t *testing.T) {
	g := NewWithT(t)
	ca := newAuthority(g, decade)
	certPEM, keyPEM, err := pki.Encode(ca)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(certPEM)).To(And(HavePrefix("-----BEGIN CERTIFICATE-----"), Not(ContainSubstring("PRIVATE KEY"))))
	g.Expect(string(keyPEM)).To(ContainSubstring("BEGIN EC PRIVATE KEY"))

	file := slices.Concat(certPEM, keyPEM)
	loaded, err := tls.X509KeyPair(file, file)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(pki.ValidFor(issue(g, loaded, server, year).Leaf, ca.Leaf, "localhost", start)).To(BeTrue())
}

func TestEncodeKeepsTheOrderOfAChain(t *testing.T) {
	g := NewWithT(t)
	ca := newAuthority(g, decade)
	pair := issue(g, ca, server, year)
	pair.Certificate = append(pair.Certificate, ca.Leaf.Raw)
	chainPEM, _, err := pki.Encode(pair)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(cert.ParseCertsPEM(chainPEM)).To(HaveExactElements(HaveField("Raw", pair.Leaf.Raw), HaveField("Raw", ca.Leaf.Raw)))
}

func TestIssueNamesWhatItCannotSign(t *testing.T) {
	g := NewWithT(t)
	ca := newAuthority(g, decade)
	g.Expect(pki.Issue(ca, pki.Request{Subject: pkix.Name{CommonName: "hub"}, Hosts: []string{"bücher.example"}, Validity: year})).
		Error().To(MatchError(HavePrefix("signing CN=hub: ")))
	ca.PrivateKey = newAuthority(g, decade).PrivateKey
	g.Expect(pki.Issue(ca, pki.Request{Validity: year})).Error().To(MatchError(ContainSubstring("doesn't match")))
}
