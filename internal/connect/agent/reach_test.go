package agent_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
)

func TestAnAgentThatLosesItsClusterGivesWayToOneThatHasIt(t *testing.T) {
	t.Parallel()
	g, h := gomegaFor(t), newHub(t)
	h.newSite(newCluster(t, "edge"), "edge").start()
	g.Eventually(h.agents("edge")).Should(HaveLen(1))

	var away atomic.Bool
	flaky := h.newSite(newCluster(t, "edge"), "edge")
	flaky.Cluster.Wrap(func(next http.RoundTripper) http.RoundTripper { return unplugged{next, &away} })
	flaky.ProbeAddress = freeAddress(t)
	flaky.start()
	readiness := func() (string, error) {
		return caller{http.DefaultClient, "http://" + flaky.ProbeAddress}.get("/readyz")
	}
	name := func() (string, error) { return h.client("edge").get("/name") }
	g.Eventually(readiness).Should(HavePrefix("200"))

	away.Store(true)
	g.Expect(name()).NotTo(Equal("200 edge"), "the newest tunnel is the one in use")
	g.Eventually(readiness, 2*timeout).Should(And(HavePrefix("503"), ContainSubstring("API server cannot be read")))
	g.Eventually(name).Should(Equal("200 edge"))
	g.Expect(h.Reaches(types.NamespacedName{Name: "edge"})).To(BeTrue())

	away.Store(false)
	g.Eventually(readiness).Should(HavePrefix("200"))
}

type unplugged struct {
	http.RoundTripper
	away *atomic.Bool
}

func (u unplugged) RoundTrip(request *http.Request) (*http.Response, error) {
	if u.away.Load() {
		return nil, http.ErrServerClosed
	}
	return u.RoundTripper.RoundTrip(request)
}
