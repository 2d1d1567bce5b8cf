package agent_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/holdfast-dev/holdfast/internal/connect/agent"
)

func TestAWrongSetUpIsNamedAtOnce(t *testing.T) {
	t.Parallel()
	h, c := newHub(t), newCluster(t, "east")
	for want, spoil := range map[string]func(*site){
		"as there is no --server":     func(s *site) { _ = os.Remove(s.ServerFile) },
		"is not https://HOST":         func(s *site) { s.Server = "http://" + h.address },
		"holds no certificate":        func(s *site) { s.write(s.CAFile, "text") },
		"token is empty":              func(s *site) { s.write(s.TokenFile, "\n") },
		"must hold one token":         func(s *site) { s.write(s.TokenFile, "one\ntwo") },
		"kubeconfig cannot be used":   func(s *site) { s.Cluster.CAData = []byte("text") },
		"--health-probe-bind-address": func(s *site) { s.ProbeAddress = h.address },
	} {
		s := h.newSite(c, "east")
		spoil(s)
		NewWithT(t).Expect(agent.Run(t.Context(), s.Options)).To(MatchError(ContainSubstring(want)))
	}
}

func TestTheLogNamesEachCauseAndEveryFileIsFollowed(t *testing.T) {
	t.Parallel()
	g, h, other := gomegaFor(t), newHub(t), newHub(t)
	h.refused.Store("east/wrong", nil)
	s := h.newSite(newCluster(t, "east"), "east/wrong").via(freeAddress(t))
	s.ProbeAddress = freeAddress(t)
	probes := caller{http.DefaultClient, "http://" + s.ProbeAddress}
	s.write(s.CAFile, other.ca).start()
	g.Eventually(s.log).Should(gbytes.Say("cannot reach .* connection refused"))
	g.Expect(probes.get("/healthz")).To(HavePrefix("200"))
	g.Expect(probes.get("/readyz")).To(HavePrefix("503"))

	s.via(h.address)
	g.Eventually(s.log).Should(gbytes.Say("not from the CA that this agent trusts"))
	s.write(s.CAFile, h.ca).via(strings.Replace(h.address, "127.0.0.1", "localhost", 1))
	g.Eventually(s.log).Should(gbytes.Say("is for another name"))
	s.via(h.address)
	g.Eventually(s.log).Should(gbytes.Say("refuses the token: it is revoked"))
	s.write(s.TokenFile, "east/first")
	g.Eventually(probes.get).WithArguments("/readyz").Should(HavePrefix("200"))
	g.Expect(string(s.log.Contents())).NotTo(ContainSubstring("east/"), "a token is never logged")
}

func TestAChangedTokenIsUsedWithoutAGap(t *testing.T) {
	t.Parallel()
	g, h := gomegaFor(t), newHub(t)
	h.refused.Store("east/wrong", nil)
	s := h.newSite(newCluster(t, "east"), "east/first").start()
	g.Eventually(h.agents("east")).Should(ConsistOf(HaveField("Token", "east/first")))

	s.write(s.TokenFile, "east/wrong")
	g.Eventually(s.log).Should(gbytes.Say("refuses the token"))
	g.Expect(h.client("east").get("/name")).To(Equal("200 east"), "the old tunnel stays")
	s.write(s.TokenFile, "east/second")
	g.Eventually(h.agents("east")).Should(ConsistOf(HaveField("Token", "east/second")))
	g.Expect(h.client("east").get("/name")).To(Equal("200 east"))

	h.refused.Store("east/second", nil)
	g.Expect(h.agents("east")()).To(BeEmpty())
	g.Expect(h.holds("east")()).To(BeFalse())
	g.Expect(h.client("east").get("/name")).Error().To(MatchError(utilnet.IsConnectionRefused, "IsConnectionRefused"))
}

func TestHTTPSProxyIsHonoured(t *testing.T) {
	g, h := gomegaFor(t), newHub(t)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != hubName+":443" || r.Header.Get("Authorization") != "" ||
			r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("edge:secret")) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		server, err := net.Dial("tcp", h.address)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer func() { _ = server.Close() }()
		if client, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(client, server); _ = client.Close() }()
			_, _ = io.Copy(server, client)
		}
	}))
	t.Cleanup(proxy.Close)
	t.Setenv("HTTPS_PROXY", "http://edge:secret@"+proxy.Listener.Addr().String())
	t.Setenv("NO_PROXY", "")
	t.Setenv("no_proxy", "")

	s := h.newSite(newCluster(t, "east"), "east").via("other.invalid").start()
	g.Eventually(s.log).Should(gbytes.Say("through proxy 127.0.0.1:.*Forbidden"))
	s.via(hubName)
	g.Eventually(h.client("east").get).WithArguments("/name").Should(Equal("200 east"))
	g.Expect(string(s.log.Contents())).NotTo(ContainSubstring("secret"))
}

func TestASilentLinkIsGivenUpByBothEndsAndAnIdleOneIsNot(t *testing.T) {
	t.Parallel()
	g, h, c := gomegaFor(t), newHub(t), newCluster(t, "east")
	idle := h.newSite(c, "idle").start()
	g.Eventually(h.holds("idle")).Should(BeTrue())
	relay := h.relay()
	s := h.newSite(c, "east").via(relay.Address()).start()
	g.Eventually(s.log).Should(gbytes.Say("Connected"))

	relay.Hang()
	g.Eventually(s.log).Should(gbytes.Say("Lost the tunnel.*nothing has arrived"))
	g.Eventually(h.holds("east")).Should(BeFalse())
	g.Expect(relay.Restore()).To(Succeed())
	g.Eventually(h.client("east").get).WithArguments("/name").Should(Equal("200 east"))
	g.Consistently(idle.log).ShouldNot(gbytes.Say("Lost"))
}

func TestReplicasDoNotFightAndAnotherClusterIsRefused(t *testing.T) {
	t.Parallel()
	g, h, c := gomegaFor(t), newHub(t), newCluster(t, "east")
	var replicas []*site
	for i := range 4 {
		replicas = append(replicas, h.newSite(c, "east").start())
		g.Eventually(h.agents("east")).Should(HaveLen(i + 1))
	}
	surplus, stray := h.newSite(c, "east").start(), h.newSite(newCluster(t, "west"), "east").start()
	g.Eventually(surplus.log).Should(gbytes.Say("run fewer replicas"))
	g.Eventually(stray.log).Should(gbytes.Say("another cluster, east"))
	g.Eventually(h.changes.Load).Should(BeEquivalentTo(4))
	g.Consistently(h.changes.Load).Should(BeEquivalentTo(4))
	surplus.stop()

	east := h.client("east")
	for left := 3; left > 0; left-- {
		replicas[left].stop()
		g.Eventually(h.agents("east")).Should(HaveLen(left))
		g.Expect(east.get("/name")).To(Equal("200 east"))
	}
}

func TestAgentsMoveOnWhenTheirOperatorStops(t *testing.T) {
	t.Parallel()
	g, h := gomegaFor(t), newHub(t)
	s := h.newSite(newCluster(t, "east"), "east").start()
	g.Eventually(s.log).Should(gbytes.Say("Connected"))
	h.Close()
	g.Eventually(s.log).Should(gbytes.Say("Lost the tunnel.*was closed"))
	g.Eventually(s.log).Should(gbytes.Say("connection refused"))
}

func liveMemory() uint64 {
	var stats runtime.MemStats
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc + stats.StackInuse
}

func TestTwoHundredAgentsReconnectAtOnceInBoundedMemory(t *testing.T) {
	// The bound covers both ends, the relay and the cluster, which share this process.
	const agents, bytesEach = 200, 1 << 20
	g, h, c := gomegaFor(t), newHub(t), newCluster(t, "east")
	relay, before := h.relay(), liveMemory()
	var callers []caller
	for i := range agents {
		h.newSite(c, strconv.Itoa(i)).via(relay.Address()).start()
		callers = append(callers, h.client(strconv.Itoa(i)))
	}
	var used []uint64
	for round := range 4 {
		// Each round but the first is a loss and an arrival for every agent.
		g.Eventually(h.changes.Load, 2*timeout).Should(BeNumerically(">=", (2*round+1)*agents))
		for _, target := range callers {
			g.Eventually(target.get).WithArguments("/name").Should(Equal("200 east"))
		}
		used = append(used, (liveMemory()-before)/agents)
		relay.DropConnections()
	}
	t.Logf("bytes for each agent, by round: %d", used)
	g.Expect(used).To(HaveEach(BeNumerically("<", bytesEach)))
	g.Expect(used[3]).To(BeNumerically("<", used[0]*3/2), "a tunnel that has ended leaves nothing behind")
}
