package tunnel

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
)

// timeout bounds what should happen at once, on a machine that is busy.
const timeout = 30 * time.Second

// port is a server that admits every token but "wrong", for the target of that name.
type port struct {
	*Server
	Endpoint
	t *testing.T
}

func newPort(t *testing.T) *port {
	g := NewWithT(t)
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	pair, err := tls.X509KeyPair(chain, key)
	g.Expect(err).NotTo(HaveOccurred())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	p := &port{t: t, Endpoint: Endpoint{Roots: x509.NewCertPool()}, Server: NewServer(ServerOptions{
		Certificate: func() *tls.Certificate { return &pair },
		OnChange:    func(types.NamespacedName) {},
		Admit: func(_ context.Context, h Hello) (types.NamespacedName, error) {
			if h.Token == "wrong" {
				return types.NamespacedName{}, &Refusal{http.StatusUnauthorized, "wrong token"}
			}
			return types.NamespacedName{Name: h.Token}, nil
		},
	})}
	p.Roots.AppendCertsFromPEM(chain)
	p.URL, err = ParseURL("https://" + listener.Addr().String())
	g.Expect(err).NotTo(HaveOccurred())
	go func() { _ = p.Serve(t.Context(), listener) }()
	t.Cleanup(p.Close)
	return p
}

func (p *port) join(name string) *Session {
	p.t.Helper()
	g := NewWithT(p.t)
	session, err := Dial(p.t.Context(), p.Endpoint, Hello{Token: name, Instance: rand.Text()})
	g.Expect(err).NotTo(HaveOccurred())
	p.t.Cleanup(func() { _ = session.Close() })
	g.Eventually(p.Holds, timeout).WithArguments(types.NamespacedName{Name: name}).Should(BeTrue())
	return session
}

func (p *port) connect() net.Conn {
	conn, err := net.Dial("tcp", p.URL.Host)
	NewWithT(p.t).Expect(err).NotTo(HaveOccurred())
	p.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (p *port) connectTLS() net.Conn {
	return tls.Client(p.connect(), &tls.Config{RootCAs: p.Roots, ServerName: p.URL.Hostname()})
}

// answerTo returns what the server says before it hangs up, which it must do within that time.
func answerTo(t *testing.T, conn net.Conn, sent string, within time.Duration) string {
	t.Helper()
	g := NewWithT(t)
	g.Expect(conn.SetDeadline(time.Now().Add(within))).To(Succeed())
	_, _ = io.WriteString(conn, sent) // The server may hang up first.
	answer, err := io.ReadAll(conn)
	g.Expect(errors.Is(err, os.ErrDeadlineExceeded)).To(BeFalse(), "the server keeps the connection")
	return string(answer)
}

func TestGarbageIsTurnedAwayAndDisturbsNoTunnel(t *testing.T) {
	t.Parallel()
	g, p := NewWithT(t), newPort(t)
	bystander, silent, dawdling := p.join("east"), p.connect(), p.connectTLS()
	const request = "GET " + path + " HTTP/1.1\r\nHost: hub\r\n"
	const protocol = "Sec-WebSocket-Protocol: " + subprotocol + "\r\n"

	g.Expect(answerTo(t, p.connect(), strings.Repeat(rand.Text(), 4096), timeout)).To(BeEmpty())
	for sent, want := range map[string]string{
		"\x00\x01\x02\r\n\r\n":                "400 Bad Request",
		"GET / HTTP/1.1\r\nHost: hub\r\n\r\n": "only takes Holdfast's agents",
		request + "\r\n":                      "run an agent of its release",
		request + protocol + "\r\n":           "no token",
		request + strings.Repeat("a", 12<<10): "431",
		request + protocol + "Authorization: Bearer west\r\nHoldfast-Instance: a\r\nHoldfast-Cluster: <b>\r\n\r\n": "malformed",
	} {
		g.Expect(answerTo(t, p.connectTLS(), sent, timeout)).To(ContainSubstring(want))
	}
	answerTo(t, dawdling, request, handshakeTimeout+timeout)
	answerTo(t, silent, "", handshakeTimeout+timeout)
	g.Expect(bystander.Done()).NotTo(BeClosed(), "it came before them, so its time for a handshake would be over too")
}

func TestAGoodAgentGetsInPastIdlersAndGuessersAtItsOwnAddress(t *testing.T) {
	g, p := NewWithT(t), newPort(t)
	for range maxPending + 100 {
		p.connect()
	}
	ctx, stop := context.WithCancel(t.Context())
	var (
		guessing sync.WaitGroup
		refused  atomic.Int64
	)
	began := time.Now()
	for range 8 {
		guessing.Go(func() {
			for ctx.Err() == nil {
				_, err := Dial(ctx, p.Endpoint, Hello{Token: "wrong", Instance: "guesser"})
				if _, ok := errors.AsType[*Refusal](err); ok {
					refused.Add(1)
				}
			}
		})
	}
	defer guessing.Wait()
	defer stop()
	g.Eventually(refused.Load, timeout).Should(BeNumerically(">", 2*refusalBurst))
	for i := range 5 {
		p.join(fmt.Sprint("target-", i))
	}
	g.Expect(refused.Load()).To(BeNumerically("<=", refusalBurst+refusalRate*time.Since(began).Seconds()))
}

func TestAnAgentThatBreaksTheProtocolLosesOnlyItsOwnTunnel(t *testing.T) {
	t.Parallel()
	g, p := NewWithT(t), newPort(t)
	bystander, opener, pinger := p.join("east"), p.join("opener"), p.join("pinger")
	_, _ = opener.open(t.Context()) // The server may be quicker.
	g.Eventually(opener.Done(), timeout).Should(BeClosed())
	for range 5000 {
		go func() { _, _ = pinger.mux.Ping() }()
	}
	g.Eventually(pinger.Done(), timeout).Should(BeClosed())
	g.Expect(bystander.Done()).NotTo(BeClosed())
}

func TestADialWaitsForAnAgentThatIsOnItsWayAndClosingEndsARead(t *testing.T) {
	t.Parallel()
	g, p := NewWithT(t), newPort(t)
	dialled := make(chan net.Conn, 1)
	go func() {
		conn, _ := p.tunnels.dial(t.Context(), types.NamespacedName{Name: "east"}, time.Now().Add(timeout))
		dialled <- conn
	}()
	g.Consistently(dialled).ShouldNot(Receive())
	p.join("east")
	var conn net.Conn
	g.Eventually(dialled, timeout).Should(Receive(&conn))

	// Nothing at the agent's end takes the stream, let alone closes it.
	ended := make(chan error, 1)
	go func() { _, err := conn.Read(make([]byte, 1)); ended <- err }()
	g.Consistently(ended).ShouldNot(Receive())
	g.Expect(conn.Close()).To(Succeed())
	g.Eventually(ended, timeout).Should(Receive(MatchError(net.ErrClosed)))
}

func TestParseURL(t *testing.T) {
	g := NewWithT(t)
	for _, good := range []string{"https://hub", "https://hub:8443/", "https://[::1]:1"} {
		g.Expect(ParseURL(good)).To(HaveField("String()", strings.TrimSuffix(good, "/")))
	}
	for _, bad := range []string{"", "hub:8443", "http://hub", "https://", "https://:1", "https://hub:", "https://hub:0", "https://hub:65536", "https://hub/path", "https://me@hub", "https://hub?a"} {
		g.Expect(ParseURL(bad)).Error().To(MatchError(ContainSubstring("is not https://HOST")), bad)
	}
}
