package tunnel

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/go-logr/logr"
	"github.com/hashicorp/yamux"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

const (
	maxHeaderBytes = 4 << 10

	// Refusals are answered at this rate, and logged at a hundredth of it. An
	// agent that is admitted never waits for them.
	refusalRate  = 50
	refusalBurst = 100

	// firstConnectWait is how long a new Config waits for its agent, which may be
	// sitting out its back-off. A restart of the operator then marks no target unreachable.
	firstConnectWait = 6 * time.Second
)

// ServerOptions describe the operator's end.
type ServerOptions struct {
	Certificate func() *tls.Certificate
	// Admit returns the SyncTarget that an agent stands for, or a *Refusal. Any
	// other error means that it cannot tell. Strangers can cause calls at will.
	Admit func(context.Context, Hello) (types.NamespacedName, error)
	// OnChange hears that a target has gained or lost a tunnel. It must not block.
	OnChange func(types.NamespacedName)
	Logger   logr.Logger
}

// Server takes agents' tunnels, and dials through them.
type Server struct {
	options          ServerOptions
	http             *http.Server
	tunnels          *registry
	refusals, logged *rate.Limiter
}

type connKey struct{}

// NewServer returns a server that does not listen yet.
func NewServer(options ServerOptions) *Server {
	s := &Server{
		options: options, tunnels: newRegistry(),
		refusals: rate.NewLimiter(refusalRate, refusalBurst), logged: rate.NewLimiter(refusalRate/100.0, refusalBurst/10),
	}
	s.http = &http.Server{
		Handler:        http.HandlerFunc(s.serve),
		MaxHeaderBytes: maxHeaderBytes,
		// net/http would otherwise log a line for each failed TLS handshake, as from a port scan.
		ErrorLog: log.New(io.Discard, "", 0),
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn.(*tls.Conn).NetConn())
		},
	}
	return s
}

// Serve takes agents until ctx ends, and closes the listener. Their tunnels stay until Close.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer context.AfterFunc(ctx, func() { _ = s.http.Close() })()
	err := s.http.Serve(tls.NewListener(newLimitedListener(listener), &tls.Config{
		MinVersion:             tls.VersionTLS13,
		NextProtos:             []string{"http/1.1"},
		SessionTicketsDisabled: true,
		GetCertificate:         func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.options.Certificate(), nil },
	}))
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// Close ends every tunnel, which sends the agents to another replica at once.
func (s *Server) Close() {
	_ = s.http.Close()
	var closing sync.WaitGroup
	for _, t := range s.tunnels.close() {
		closing.Go(func() { _ = t.Close() })
	}
	closing.Wait()
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var target types.NamespacedName
	hello, err := readHello(r)
	if err == nil {
		target, err = s.options.Admit(r.Context(), hello)
	}
	if err == nil {
		err = s.tunnels.checkRoom(target, hello)
	}
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}})
	if err != nil {
		return // Accept has answered.
	}
	r.Context().Value(connKey{}).(*limitedConn).admit()
	session, err := newSession(newPipe(socket, nil), yamux.Client, operatorLinger)
	if err != nil {
		s.options.Logger.Error(err, "Cannot start a tunnel", "target", target)
		return
	}
	// The tunnel gets its own goroutine, so that this one can end and free the buffers of the HTTP request.
	go s.hold(target, &tunnel{Session: session, hello: hello}, r.RemoteAddr)
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	if s.logged.Allow() {
		s.options.Logger.Info("Refused an agent", "from", r.RemoteAddr, "cause", err.Error())
	}
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		refusal = &Refusal{http.StatusServiceUnavailable, "the operator cannot check tokens at present"}
	}
	// Given a deadline, the limiter fails at once if the wait would be longer, and reserves
	// nothing. Without one, a flood would delay refusals for long after it has ended.
	ctx, cancel := context.WithTimeout(r.Context(), handshakeTimeout/2)
	defer cancel()
	if s.refusals.Wait(ctx) != nil {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Connection", "close")
	http.Error(w, refusal.Message, refusal.Status)
}

// hold keeps a tunnel registered while it lives.
func (s *Server) hold(target types.NamespacedName, t *tunnel, from string) {
	if s.tunnels.add(target, t) != nil {
		_ = t.Close() // Its next handshake tells the agent why.
		return
	}
	logger := s.options.Logger.WithValues("target", target, "from", from)
	logger.Info("An agent has connected")
	// If the token was revoked during the handshake, the Review for that did not see this tunnel yet.
	s.Review(context.Background(), target)
	s.options.OnChange(target)

	// This returns when the session ends, or if the agent opens a stream, which it must not.
	_, _ = t.Accept()
	_ = t.Close()
	s.tunnels.remove(target, t)
	logger.Info("An agent has disconnected", "cause", t.Err().Error())
	s.options.OnChange(target)
}

// Review cuts those of a target's tunnels that would now be refused, and returns the agents that stay.
func (s *Server) Review(ctx context.Context, target types.NamespacedName) []Hello {
	var staying []Hello
	for _, t := range s.tunnels.of(target) {
		_, err := s.options.Admit(ctx, t.hello)
		if _, refused := errors.AsType[*Refusal](err); !refused {
			staying = append(staying, t.hello)
			continue
		}
		s.options.Logger.Info("Cutting an agent off", "target", target, "cause", err.Error())
		_ = t.Close()
	}
	return staying
}

// Holds reports whether the target has a tunnel to this server.
func (s *Server) Holds(target types.NamespacedName) bool { return best(s.tunnels.of(target)) != nil }

// Reaches reports whether the target has a tunnel whose agent can read its cluster.
func (s *Server) Reaches(target types.NamespacedName) bool {
	t := best(s.tunnels.of(target))
	return t != nil && t.hello.Cluster != ""
}

// Config reaches a target through whichever tunnel it has at each dial. It
// speaks plain HTTP/1.1, so its transport also carries upgrades.
func (s *Server) Config(target types.NamespacedName) *rest.Config {
	expected := time.Now().Add(firstConnectWait)
	return &rest.Config{
		Host: "http://agent",
		Dial: func(ctx context.Context, _, _ string) (net.Conn, error) { return s.tunnels.dial(ctx, target, expected) },
		// The operator's own HTTP_PROXY has no part in this.
		Proxy: func(*http.Request) (*url.URL, error) { return nil, nil },
	}
}
