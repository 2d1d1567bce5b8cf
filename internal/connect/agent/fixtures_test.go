package agent_test

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"github.com/holdfast-dev/holdfast/internal/connect/agent"
	"github.com/holdfast-dev/holdfast/internal/connect/tunnel"
	"github.com/holdfast-dev/holdfast/internal/local/link"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

const (
	// timeout bounds what should happen at once, on a machine that is busy.
	timeout = 30 * time.Second
	// hubName is in the hub's certificate, and only a test's proxy can resolve it.
	hubName = "hub.invalid"
)

func gomegaFor(t *testing.T) *WithT {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(timeout)
	g.SetDefaultConsistentlyDuration(time.Second)
	return g
}

// hub is the operator's end. It admits a token "NAME" or "NAME/ANYTHING" for the target NAME.
type hub struct {
	*tunnel.Server
	t       *testing.T
	address string
	ca      string
	// refused holds the tokens that it does not take, and seen those that it has taken.
	refused, seen sync.Map
	changes       atomic.Int64
}

func newHub(t *testing.T) *hub {
	g := NewWithT(t)
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, []string{hubName})
	g.Expect(err).NotTo(HaveOccurred())
	pair, err := tls.X509KeyPair(chain, key)
	g.Expect(err).NotTo(HaveOccurred())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	h := &hub{t: t, address: listener.Addr().String(), ca: string(chain)}
	h.Server = tunnel.NewServer(tunnel.ServerOptions{
		Certificate: func() *tls.Certificate { return &pair },
		Admit:       h.admit,
		OnChange:    func(types.NamespacedName) { h.changes.Add(1) },
	})
	go func() { _ = h.Serve(t.Context(), listener) }()
	t.Cleanup(h.Close)
	return h
}

func (h *hub) admit(_ context.Context, hello tunnel.Hello) (types.NamespacedName, error) {
	if _, refused := h.refused.Load(hello.Token); refused {
		return types.NamespacedName{}, &tunnel.Refusal{Status: http.StatusUnauthorized, Message: "it is revoked"}
	}
	h.seen.Store(hello.Token, nil)
	name, _, _ := strings.Cut(hello.Token, "/")
	return types.NamespacedName{Name: name}, nil
}

func (h *hub) holds(name string) func() bool {
	return func() bool { return h.Holds(types.NamespacedName{Name: name}) }
}

// agents polls the tunnels of a target.
func (h *hub) agents(name string) func() []tunnel.Hello {
	return func() []tunnel.Hello { return h.Review(h.t.Context(), types.NamespacedName{Name: name}) }
}

// client reaches a target as a runner does.
func (h *hub) client(name string) caller {
	config := h.Config(types.NamespacedName{Name: name})
	client, err := rest.HTTPClientFor(config)
	NewWithT(h.t).Expect(err).NotTo(HaveOccurred())
	return caller{client, config.Host}
}

// relay puts a network that can fail before the hub.
func (h *hub) relay() *link.Relay {
	relay, err := link.StartRelay(freeAddress(h.t), h.address)
	NewWithT(h.t).Expect(err).NotTo(HaveOccurred())
	h.t.Cleanup(relay.Cut)
	return relay
}

func freeAddress(t *testing.T) string {
	address, err := localhub.FreeAddress()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return address
}

type caller struct {
	*http.Client
	base string
}

// get returns the status code and the body, as "200 body".
func (c caller) get(path string) (string, error) {
	return c.send(http.MethodGet, path, nil)
}

func (c caller) send(method, path string, header http.Header) (string, error) {
	response, err := c.open(method, path, header)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, body), err
}

func (c caller) open(method, path string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequest(method, c.base+path, nil)
	if err != nil {
		return nil, err
	}
	if header != nil {
		request.Header = header
	}
	return c.Do(request)
}

// cluster stands in for an API server. It speaks HTTP/2, and answers /name with its name.
type cluster struct {
	*http.ServeMux
	server *httptest.Server
}

func newCluster(t *testing.T, name string) *cluster {
	c := &cluster{ServeMux: http.NewServeMux()}
	c.HandleFunc("/name", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, name) })
	c.HandleFunc("/api/v1/namespaces/kube-system", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"metadata":{"uid":%q}}`, name) })
	c.server = httptest.NewUnstartedServer(c)
	c.server.EnableHTTP2 = true
	c.server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	c.server.StartTLS()
	t.Cleanup(c.server.Close)
	return c
}

// site is an agent and its files.
type site struct {
	agent.Options
	t    *testing.T
	log  *gbytes.Buffer
	stop func()
}

func (h *hub) newSite(c *cluster, token string) *site {
	dir := h.t.TempDir()
	s := &site{t: h.t, log: gbytes.NewBuffer(), Options: agent.Options{
		Cluster: &rest.Config{Host: c.server.URL, BearerToken: "account", TLSClientConfig: rest.TLSClientConfig{
			CAData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.server.Certificate().Raw}),
		}},
		Enrolment: agent.Enrolment{ServerFile: filepath.Join(dir, "server"), CAFile: filepath.Join(dir, "ca.crt"), TokenFile: filepath.Join(dir, "token")},
	}}
	return s.via(h.address).write(s.CAFile, h.ca).write(s.TokenFile, token+"\n")
}

func (s *site) write(path, content string) *site {
	NewWithT(s.t).Expect(localhub.WriteFile(path, []byte(content))).To(Succeed())
	return s
}

func (s *site) via(address string) *site { return s.write(s.ServerFile, "https://"+address) }

func (s *site) start() *site {
	ctx, cancel := context.WithCancel(logr.NewContext(s.t.Context(), logr.FromSlogHandler(slog.NewTextHandler(s.log, nil))))
	done := make(chan error, 1)
	go func() { done <- agent.Run(ctx, s.Options) }()
	s.stop = sync.OnceFunc(func() {
		cancel()
		NewWithT(s.t).Expect(<-done).To(Succeed())
	})
	s.t.Cleanup(s.stop)
	return s
}
