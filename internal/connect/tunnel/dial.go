package tunnel

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"
)

// Endpoint is the operator's end, as an agent reaches it.
type Endpoint struct {
	URL *url.URL
	// Roots are the only authorities that are trusted for it.
	Roots *x509.CertPool
	// Proxy is nil for a direct connection.
	Proxy *url.URL
}

// ParseURL reads the address of the operator's end.
func ParseURL(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(address, "/"))
	if err == nil && u.Hostname() != "" && strings.TrimSuffix(address, "/") == "https://"+u.Host && validPort(u) {
		return u, nil
	}
	return nil, fmt.Errorf("%q is not https://HOST or https://HOST:PORT", address)
}

func validPort(u *url.URL) bool {
	if u.Port() == "" {
		return !strings.HasSuffix(u.Host, ":")
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	return err == nil && port > 0
}

// Dial opens a tunnel. ctx bounds only the handshake. If the operator turns it
// down, the error is a *Refusal.
func Dial(ctx context.Context, to Endpoint, hello Hello) (*Session, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	transport, gathered := to.transport(), &cork{}
	// This also ends a dial that is still under way, which outlives its request.
	defer transport.CloseIdleConnections()

	socket, response, err := websocket.Dial(ctx, to.URL.JoinPath(path).String(), &websocket.DialOptions{
		HTTPHeader:   hello.header(),
		Subprotocols: []string{subprotocol},
		HTTPClient: &http.Client{
			Transport: corking{transport, gathered},
			// The token is for this address alone.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	})
	if err == nil {
		return newSession(newPipe(socket, gathered), yamux.Server, agentLinger)
	}
	if response != nil && response.StatusCode != http.StatusSwitchingProtocols {
		body, _ := io.ReadAll(response.Body) // The library has kept its start in memory.
		return nil, &Refusal{response.StatusCode, cmp.Or(strings.TrimSpace(string(body)), response.Status)}
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return nil, err
}

func (e Endpoint) transport() *http.Transport {
	t := &http.Transport{
		Proxy:               http.ProxyURL(e.Proxy),
		TLSClientConfig:     &tls.Config{RootCAs: e.Roots, MinVersion: tls.VersionTLS13},
		TLSHandshakeTimeout: handshakeTimeout,
	}
	if e.Proxy != nil && e.Proxy.Scheme == "https" {
		// net/http uses this only to dial the proxy, whose certificate is checked against the system's CAs and not Roots.
		t.DialTLSContext = (&tls.Dialer{}).DialContext
	}
	return t
}
