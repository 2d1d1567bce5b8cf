package target

import (
	"net/http"
	"net/url"
	"time"

	"k8s.io/client-go/rest"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// These bound what a target can do before a stream has begun.
const (
	streamHandshakeTimeout = 10 * time.Second
	maxStreamHeaderBytes   = 64 << 10
)

// PodURL returns the address of a Pod, below which are its logs, exec and the like.
func (t *Target) PodURL(namespace, name string) *url.URL {
	return t.clients.core.RESTClient().Get().Namespace(namespace).Resource("pods").Name(name).URL()
}

// StreamTransport returns the transport for a user's logs, exec and the like. It dials as the probe does, so that a
// stream takes the same path as the heartbeat and ends with it. It speaks only HTTP/1.1, which alone can upgrade.
func (t *Target) StreamTransport() (http.RoundTripper, error) {
	config := rest.CopyConfig(t.clients.config)
	config.UserAgent, config.NextProtos = translate.FieldManager, []string{"http/1.1"}
	tlsConfig, err := rest.TLSConfigFor(config)
	if err != nil {
		return nil, err
	}
	proxy := config.Proxy
	if proxy == nil {
		proxy = http.ProxyFromEnvironment
	}
	return rest.HTTPWrappersForConfig(config, &http.Transport{
		DialContext: t.clients.dialer.DialContext, Proxy: proxy, TLSClientConfig: tlsConfig,
		TLSHandshakeTimeout: streamHandshakeTimeout, MaxResponseHeaderBytes: maxStreamHeaderBytes,
		DisableKeepAlives: true, DisableCompression: true,
	})
}
