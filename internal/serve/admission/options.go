package admission

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/kube/kubeconfig"
)

// ConfigurationName is the name of both the ValidatingWebhookConfiguration and
// the MutatingWebhookConfiguration that the operator registers.
const ConfigurationName = "holdfast"

// SecretName is the Secret, in the operator's namespace, that holds the
// webhooks' certificates.
const SecretName = "holdfast-webhook-certificates"

// DefaultBindAddress is where the webhooks listen unless told otherwise.
const DefaultBindAddress = "127.0.0.1:9443"

// Options say where the webhooks are served, and how the hub reaches them.
type Options struct {
	// BindAddress is the host and port to listen on.
	BindAddress string
	// URL is the https address at which the hub reaches the webhooks. With
	// neither URL nor Service it is BindAddress, which must then name one host.
	URL string
	// Service, as NAME or NAME:PORT, is the Service in the operator's namespace
	// through which the hub reaches the webhooks. The default port is 443.
	Service string
	// CertificateSecret names a Secret in the operator's namespace that someone else keeps, with
	// tls.crt, tls.key and ca.crt. Empty has the operator issue its own.
	CertificateSecret string
	// HubPolicy decides which webhooks and policies the hub gets. It has no flag here: the operator settles it.
	HubPolicy workspace.HubPolicy
	// Reach says where targets' kubeconfigs may lead. The operator settles that too.
	Reach kubeconfig.Reach
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.BindAddress, "webhook-bind-address", DefaultBindAddress, "Host and port on which the webhooks listen")
	flags.StringVar(&o.URL, "webhook-url", "", "Address at which the hub reaches the webhooks (default: https:// and the bind address)")
	flags.StringVar(&o.Service, "webhook-service", "", "Service in the operator's namespace, as NAME or NAME:PORT, through which the hub reaches the webhooks")
	flags.StringVar(&o.CertificateSecret, "webhook-certificate-secret", "",
		"Secret in the operator's namespace with the webhooks' tls.crt, tls.key and ca.crt, as cert-manager keeps one (default: the operator issues its own)")
}

// endpoint is how the hub reaches the webhooks: by url, or else by service.
type endpoint struct {
	// host is the name or IP address that the hub expects in the certificate.
	host    string
	url     string
	service admissionregistrationv1.ServiceReference
	// password begins each path.
	password string
}

func (o *Options) listenAddress() (host string, port int, err error) {
	host, portText, err := net.SplitHostPort(cmp.Or(o.BindAddress, DefaultBindAddress))
	number, ok := parsePort(portText)
	if err != nil || !ok {
		return "", 0, fmt.Errorf("--webhook-bind-address %q is not HOST:PORT with a port from 1 to 65535", o.BindAddress)
	}
	return host, int(number), nil
}

func (o *Options) endpoint(namespace string) (endpoint, error) {
	switch {
	case o.URL != "" && o.Service != "":
		return endpoint{}, errors.New("give --webhook-url or --webhook-service, not both")
	case o.URL != "":
		return urlEndpoint(o.URL)
	case o.Service != "":
		return serviceEndpoint(namespace, o.Service)
	}
	host, port, err := o.listenAddress()
	if err != nil {
		return endpoint{}, err
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		return endpoint{}, fmt.Errorf("--webhook-bind-address %q names no one host, so give --webhook-url or --webhook-service", o.BindAddress)
	}
	return urlEndpoint("https://" + net.JoinHostPort(host, strconv.Itoa(port)))
}

func urlEndpoint(address string) (endpoint, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || strings.TrimSuffix(address, "/") != "https://"+parsed.Host {
		return endpoint{}, fmt.Errorf("--webhook-url %q is not https://HOST or https://HOST:PORT", address)
	}
	return endpoint{host: parsed.Hostname(), url: "https://" + parsed.Host}, nil
}

func serviceEndpoint(namespace, service string) (endpoint, error) {
	name, portText, hasPort := strings.Cut(service, ":")
	if !hasPort {
		portText = "443"
	}
	port, ok := parsePort(portText)
	if !ok || len(validation.IsDNS1123Label(name)) > 0 {
		return endpoint{}, fmt.Errorf("--webhook-service %q is not the NAME or NAME:PORT of a Service in namespace %q", service, namespace)
	}
	return endpoint{
		host:    name + "." + namespace + ".svc",
		service: admissionregistrationv1.ServiceReference{Namespace: namespace, Name: name, Port: &port},
	}, nil
}

func parsePort(text string) (int32, bool) {
	port, err := strconv.ParseUint(text, 10, 16)
	return int32(port), err == nil && port > 0
}
