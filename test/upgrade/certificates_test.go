package upgrade_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

var pemBlock = regexp.MustCompile(`-----BEGIN [A-Z ]+-----\n[^-]+-----END [A-Z ]+-----\n`)

// neverExpiring finds the certificates in JSON text, and returns what replaces each by one with the same key,
// names and signer that is valid on any day. It passes over the webhooks' certificate, whose signer's key is
// not kept: the operator replaces that one when it is out of date.
func neverExpiring(t *testing.T, text string) *strings.Replacer {
	certificates, keys := findPEM(strings.ReplaceAll(text, `\n`, "\n"))
	var pairs []string
	for _, old := range certificates {
		signer, key := signerOf(old, certificates, keys)
		if signer == nil {
			continue
		}
		template := *old
		// RFC 5280 gives the end of 9999 to a certificate that does not expire.
		template.NotBefore, template.NotAfter = time.Unix(0, 0), time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)
		der, err := x509.CreateCertificate(rand.Reader, &template, signer, old.PublicKey, key)
		NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", old.Subject)

		// A kubeconfig has its authority in base64.
		for _, quote := range []func([]byte) string{escapeLineEnds, base64.StdEncoding.EncodeToString} {
			pairs = append(pairs, quote(encodeCertificate(old.Raw)), quote(encodeCertificate(der)))
		}
	}
	return strings.NewReplacer(pairs...)
}

func findPEM(text string) (certificates []*x509.Certificate, keys []*ecdsa.PrivateKey) {
	for _, block := range pemBlock.FindAllString(text, -1) {
		// A block is a certificate or a key, so one of the two parsers fails.
		parsed, _ := cert.ParseCertsPEM([]byte(block))
		certificates = append(certificates, parsed...)
		key, _ := keyutil.ParsePrivateKeyPEM([]byte(block))
		if key, ok := key.(*ecdsa.PrivateKey); ok {
			keys = append(keys, key)
		}
	}
	return certificates, keys
}

// signerOf returns the authority that signed a certificate, and its key, or nil if either is missing.
func signerOf(signed *x509.Certificate, certificates []*x509.Certificate, keys []*ecdsa.PrivateKey) (*x509.Certificate, crypto.Signer) {
	for _, signer := range certificates {
		i := slices.IndexFunc(keys, func(key *ecdsa.PrivateKey) bool { return key.PublicKey.Equal(signer.PublicKey) })
		if i >= 0 && signed.CheckSignatureFrom(signer) == nil {
			return signer, keys[i]
		}
	}
	return nil, nil
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der})
}

func escapeLineEnds(text []byte) string { return strings.ReplaceAll(string(text), "\n", `\n`) }
