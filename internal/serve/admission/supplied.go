package admission

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const suppliedCAKey = "ca.crt"

// readSupplied reads the certificate that someone else issues. It reads the Secret from the hub: a mounted
// one changes at a different time in each replica, and they would overwrite each other's CA bundle.
// It refuses a certificate that the hub would refuse, so that a bad renewal leaves the old one in use.
func (r *registrar) readSupplied(ctx context.Context) (certificates, []byte, error) {
	var secret corev1.Secret
	if err := r.client.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: r.supplied}, &secret); err != nil {
		return certificates{}, nil, err
	}
	pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return certificates{}, nil, errors.New("tls.crt and tls.key are not a certificate and its key, in PEM")
	}
	authorities, err := cert.ParseCertsPEM(secret.Data[suppliedCAKey])
	if err != nil {
		return certificates{}, nil, errors.New("ca.crt holds no certificate")
	}
	options := x509.VerifyOptions{DNSName: r.endpoint.host, Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	for _, authority := range authorities {
		options.Roots.AddCert(authority)
	}
	options.Intermediates.AppendCertsFromPEM(secret.Data[corev1.TLSCertKey])
	if _, err := pair.Leaf.Verify(options); err != nil {
		return certificates{}, nil, fmt.Errorf("the hub would refuse tls.crt: %w", err)
	}
	caBundle, err := cert.EncodeCertificates(authorities...)
	return certificates{current: &identity{pair: pair}, secret: secret.UID}, caBundle, err
}
