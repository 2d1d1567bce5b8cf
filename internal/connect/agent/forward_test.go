package agent_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
)

func TestRequestsGoAsTheAgentsOwnAccountWhoseTokenIsReadAgain(t *testing.T) {
	t.Parallel()
	g, h, c := gomegaFor(t), newHub(t), newCluster(t, "east")
	var valid atomic.Value
	valid.Store("Bearer first")
	c.HandleFunc("/whoami", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != valid.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, r.Header)
	})
	s := h.newSite(c, "east")
	s.Cluster.BearerTokenFile = filepath.Join(t.TempDir(), "account")
	s.write(s.Cluster.BearerTokenFile, "first").start()
	g.Eventually(h.holds("east")).Should(BeTrue())

	east := h.client("east")
	g.Expect(east.send(http.MethodGet, "/whoami", http.Header{
		"Authorization": {"Bearer intruder"}, "Impersonate-User": {"intruder"}, "impersonate-group": {"intruder"},
		"Impersonate-Extra-Scopes": {"intruder"}, "X-Remote-User": {"intruder"}, "Accept": {"kept"},
	})).To(And(HavePrefix("200"), ContainSubstring("kept"), Not(ContainSubstring("intruder"))))

	valid.Store("Bearer second")
	s.write(s.Cluster.BearerTokenFile, "second")
	g.Eventually(east.get).WithArguments("/whoami").Should(HavePrefix("200"))
}

func TestAWatchStreamsAndEndsWithItsReader(t *testing.T) {
	t.Parallel()
	g, h, c := gomegaFor(t), newHub(t), newCluster(t, "east")
	events, ended := make(chan string), make(chan struct{})
	c.HandleFunc("/watch", func(w http.ResponseWriter, r *http.Request) {
		defer close(ended)
		for http.NewResponseController(w).Flush() == nil {
			select {
			case event := <-events:
				fmt.Fprintln(w, event)
			case <-r.Context().Done():
				return
			}
		}
	})
	h.newSite(c, "east").start()
	g.Eventually(h.holds("east")).Should(BeTrue())

	response, err := h.client("east").open(http.MethodGet, "/watch", nil)
	g.Expect(err).NotTo(HaveOccurred())
	lines := bufio.NewReader(response.Body)
	for _, event := range []string{"added", "deleted"} {
		events <- event
		g.Expect(lines.ReadString('\n')).To(Equal(event + "\n"))
	}
	g.Expect(response.Body.Close()).To(Succeed())
	g.Eventually(ended).Should(BeClosed())
}

func TestUpgradedStreamsPassInBothDirections(t *testing.T) {
	t.Parallel()
	g, h, c := gomegaFor(t), newHub(t), newCluster(t, "east")
	// Several windows' worth shows that flow control works both ways.
	payload := strings.Repeat("0123456789abcdef", 256<<10)
	c.HandleFunc("/exec", func(w http.ResponseWriter, r *http.Request) {
		conn, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		defer func() { _ = conn.Close() }()
		fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\nCaller: %s\r\n\r\n", r.Header.Get("Upgrade"), r.Header.Get("Authorization"))
		_, _ = io.CopyN(conn, buffered, int64(len(payload)))
	})
	h.newSite(c, "east").start()
	g.Eventually(h.holds("east")).Should(BeTrue())

	for method, protocol := range map[string]string{http.MethodPost: "SPDY/3.1", http.MethodGet: "websocket"} {
		response, err := h.client("east").open(method, "/exec", http.Header{"Connection": {"Upgrade"}, "Upgrade": {protocol}})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(response).To(And(HaveHTTPStatus(http.StatusSwitchingProtocols), HaveHTTPHeaderWithValue("Caller", "Bearer account")))
		go func() { _, _ = io.WriteString(response.Body.(io.Writer), payload) }()
		echoed, err := io.ReadAll(response.Body)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(string(echoed)).To(Equal(payload), protocol)
		g.Expect(response.Body.Close()).To(Succeed())
	}
}

func TestEndlessListsHoldNoOtherRequestUp(t *testing.T) {
	t.Parallel()
	g, h, c := gomegaFor(t), newHub(t), newCluster(t, "east")
	c.HandleFunc("/list", func(w http.ResponseWriter, _ *http.Request) {
		for page := make([]byte, 1<<20); ; {
			if _, err := w.Write(page); err != nil {
				return
			}
		}
	})
	h.newSite(c, "east").start()
	g.Eventually(h.holds("east")).Should(BeTrue())

	// Half of them are read as fast as can be, and half not at all.
	east := h.client("east")
	east.Timeout = timeout
	for i := range 8 {
		response, err := east.open(http.MethodGet, "/list", nil)
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(func() { _ = response.Body.Close() })
		if i%2 == 0 {
			go func() { _, _ = io.Copy(io.Discard, response.Body) }()
		}
	}
	for range 5 {
		g.Expect(east.get("/name")).To(Equal("200 east"))
	}
}

func TestOnlyARequestThatNeverLeftIsAnsweredAsRefused(t *testing.T) {
	t.Parallel()
	g, h, c := gomegaFor(t), newHub(t), newCluster(t, "east")
	c.HandleFunc("/lost", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	h.newSite(c, "east").start()
	g.Eventually(h.holds("east")).Should(BeTrue())

	east := h.client("east")
	g.Expect(east.send(http.MethodPatch, "/lost", nil)).To(And(HavePrefix("502"), ContainSubstring("no answer from its API server")))
	c.server.Close()
	g.Eventually(east.send).WithArguments(http.MethodPatch, "/lost", http.Header{}).Should(And(HavePrefix("503"), ContainSubstring("connection refused")))
}
