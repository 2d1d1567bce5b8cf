package hubtoken

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

const (
	// Lifetime is how long a token lasts, unless a pod asks for less.
	Lifetime = 24 * time.Hour
	// DefaultRenewal leaves a token at least 18 hours of life, so that it outlasts an outage of the connection to its target.
	DefaultRenewal = 6 * time.Hour
)

// Options configure the in-cluster config of pods on targets.
type Options struct {
	// HubURL is where pods reach the hub. Without it they get no in-cluster config.
	HubURL string
	// Audience says which targets' pods are given HubURL.
	Audience Audience
	// Renewal is the age at which a token is replaced. Zero means DefaultRenewal.
	Renewal time.Duration
}

// AddFlags binds the options.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.HubURL, "hub-url", "", "URL at which pods on targets reach the hub's API server (default: the hub's own address for start; none for operator, whose pods then get no in-cluster config)")
	flags.DurationVar(&o.Renewal, "hub-token-renewal", DefaultRenewal, "Age at which a pod's 24-hour hub token is replaced")
}

// Validate checks what the flags were given.
func (o Options) Validate() error {
	if o.Renewal < time.Second || o.Renewal > Lifetime/2 {
		return errors.New("--hub-token-renewal must be between 1s and 12h")
	}
	_, err := o.address()
	return err
}

// address parses HubURL. A pod's in-cluster config has only a host and a port, so a URL with more is refused.
func (o Options) address() (translate.HubAddress, error) {
	if o.HubURL == "" {
		return translate.HubAddress{}, nil
	}
	u, err := url.Parse(o.HubURL)
	if err == nil && u.Scheme == "https" && u.Hostname() != "" && u.User == nil && (u.Path == "" || u.Path == "/") && u.RawQuery+u.Fragment == "" {
		address := translate.HubAddress{Host: u.Hostname(), Port: cmp.Or(u.Port(), "443")}
		if port, err := strconv.ParseUint(address.Port, 10, 16); err == nil && port > 0 {
			return address, nil
		}
	}
	return translate.HubAddress{}, fmt.Errorf("--hub-url is %q: it must be https://HOST or https://HOST:PORT, with no path", o.HubURL)
}
