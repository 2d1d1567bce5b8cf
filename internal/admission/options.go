package admission

import (
	"github.com/spf13/pflag"
)

// ConfigurationName is the name of both the ValidatingWebhookConfiguration and
// the MutatingWebhookConfiguration that the operator registers.
const ConfigurationName = "holdfast"

// SecretName is the Secret, in the operator's namespace, that holds the
// webhooks' certificates.
const SecretName = "holdfast-webhook-certificates" //nolint:gosec // A name, not a credential.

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
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.BindAddress, "webhook-bind-address", DefaultBindAddress, "Host and port on which the webhooks listen")
	flags.StringVar(&o.URL, "webhook-url", "", "Address at which the hub reaches the webhooks (default: https:// and the bind address)")
	flags.StringVar(&o.Service, "webhook-service", "", "Service in the operator's namespace, as NAME or NAME:PORT, through which the hub reaches the webhooks")
}
