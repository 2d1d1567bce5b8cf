package metrics

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"path/filepath"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/holdfast-dev/holdfast/internal/kube/pki"
)

// Reviewer is the cluster that checks a scraper's token and rights.
type Reviewer string

// The reviewers.
const (
	ByHub Reviewer = "hub"
	// ByHost is the cluster in whose pod the operator runs.
	ByHost Reviewer = "host"
)

// Options say where the metrics are served, and to whom. The zero value serves none.
type Options struct {
	BindAddress string
	// Secure asks for TLS and a token.
	Secure   bool
	CertDir  string
	Reviewer Reviewer
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.BindAddress, "metrics-bind-address", "", "Host and port on which to serve metrics (default: none)")
	flags.BoolVar(&o.Secure, "metrics-secure", false, "Serve metrics over TLS, and only to a token that may get the URL /metrics")
	flags.StringVar(&o.CertDir, "metrics-cert-dir", "", "Folder with tls.crt and tls.key for --metrics-secure, read again when they change (default: a self-signed certificate)")
	flags.StringVar((*string)(&o.Reviewer), "metrics-reviewer", "", "Who checks those tokens: hub, or host, the cluster in whose pod this runs (default: hub)")
}

// Enabled reports whether there is an address. controller-runtime's way to say none is "0".
func (o Options) Enabled() bool { return o.BindAddress != "" && o.BindAddress != "0" }

// Validate refuses what would have no effect.
func (o Options) Validate() error {
	switch {
	case o.Reviewer != "" && o.Reviewer != ByHub && o.Reviewer != ByHost:
		return fmt.Errorf("--metrics-reviewer is %q: it must be %s or %s", o.Reviewer, ByHub, ByHost)
	case o.Secure && !o.Enabled():
		return errors.New("--metrics-secure needs --metrics-bind-address")
	case !o.Secure && (o.CertDir != "" || o.Reviewer != ""):
		return errors.New("--metrics-cert-dir and --metrics-reviewer need --metrics-secure")
	case o.CertDir == "":
		return nil
	}
	// If these files cannot be read, controller-runtime silently serves a self-signed certificate.
	if _, err := tls.LoadX509KeyPair(filepath.Join(o.CertDir, corev1.TLSCertKey), filepath.Join(o.CertDir, corev1.TLSPrivateKeyKey)); err != nil {
		return fmt.Errorf("--metrics-cert-dir: %w", err)
	}
	return nil
}

// Serve serves the metrics until ctx ends.
func Serve(ctx context.Context, o Options, hub *rest.Config) error {
	reviewer, options := hub, server.Options{BindAddress: o.BindAddress}
	if o.Secure {
		options.SecureServing, options.CertDir = true, o.CertDir
		options.FilterProvider = guard
		certificate, err := o.selfSigned()
		if err != nil {
			return fmt.Errorf("making a certificate for the metrics: %w", err)
		}
		// HTTP/2 would let any caller tie the server up with reset streams.
		options.TLSOpts = []func(*tls.Config){func(c *tls.Config) { c.NextProtos, c.GetCertificate = []string{"http/1.1"}, certificate }}
	} else if host, _, _ := net.SplitHostPort(o.BindAddress); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		log.FromContext(ctx).Info("Anyone who reaches the metrics can read the targets' names; give --metrics-secure", "address", o.BindAddress)
	}
	if o.Reviewer == ByHost {
		var err error
		if reviewer, err = rest.InClusterConfig(); err != nil {
			return fmt.Errorf("--metrics-reviewer=%s works only in a pod: %w", ByHost, err)
		}
	}
	httpClient, err := rest.HTTPClientFor(reviewer)
	if err != nil {
		return err
	}
	s, err := server.NewServer(options, reviewer, httpClient)
	if err != nil {
		return err
	}
	return s.Start(ctx)
}

// selfSigned makes the certificate to serve without CertDir, and returns nil with one.
// Given neither, controller-runtime would look for a certificate under /tmp.
func (o Options) selfSigned() (func(*tls.ClientHelloInfo) (*tls.Certificate, error), error) {
	if o.CertDir != "" {
		return nil, nil
	}
	pair, err := pki.SelfSigned("localhost")
	return func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &pair, nil }, err
}
