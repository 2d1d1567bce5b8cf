package envtest_test

import (
	"cmp"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// transport is how the operator reaches a spec's targets.
type transport string

const (
	direct  transport = "direct"
	byAgent transport = "agent"
	// mixed gives each spec one of the two, by the seed and its name.
	mixed transport = "mixed"
)

var transportFlag = flag.String("transport", cmp.Or(os.Getenv("HOLDFAST_TRANSPORT"), string(mixed)),
	"How specs reach their targets: direct, agent or mixed (default: $HOLDFAST_TRANSPORT, else mixed)")

// specTransport returns the transport of the running spec.
func specTransport() transport {
	GinkgoHelper()
	chosen := transport(*transportFlag)
	Expect(chosen).To(BeElementOf(direct, byAgent, mixed), "the value of -transport or HOLDFAST_TRANSPORT")
	if chosen != mixed {
		return chosen
	}
	sum := sha256.Sum256(fmt.Append(nil, GinkgoRandomSeed(), CurrentSpecReport().FullText()))
	return []transport{direct, byAgent}[sum[0]%2]
}

// connect creates the site's SyncTarget over the spec's transport.
func (s *site) connect(ctx context.Context) {
	GinkgoHelper()
	s.connectBy(ctx, specTransport())
}

func (s *site) connectBy(ctx context.Context, chosen transport) {
	GinkgoHelper()
	AddReportEntry(fmt.Sprintf("Target %s has -transport=%s", s.name, chosen), ReportEntryVisibilityFailureOrVerbose)
	s.link.StopAgents()
	if chosen == direct {
		Expect(s.hub.Join(ctx, s.link, s.target)).To(Succeed())
		return
	}
	var err error
	s.agent, err = s.hub.JoinByAgent(ctx, s.link, s.target)
	Expect(err).NotTo(HaveOccurred())
	s.agents = append(s.agents, s.agent)
	s.grant(ctx)
}

// joinBy is join for a spec that is about one transport.
func (t *tenant) joinBy(ctx context.Context, chosen transport, name string, cluster *envtest.Cluster, options ...targetOption) *site {
	GinkgoHelper()
	s := t.newSite(name, cluster, options...)
	s.connectBy(ctx, chosen)
	Eventually(s.status(ctx)).Should(beReady())
	return s
}

// fleet is a tenant's agents, and what their manifests have beyond the default export.
type fleet struct {
	agents  []*envtest.Agent
	granted []v1alpha1.GroupResource
}

// grant does what a user does when an export gains resources: apply each agent's manifest again.
func (f *fleet) grant(ctx context.Context, resources ...v1alpha1.GroupResource) {
	GinkgoHelper()
	if f.granted = append(f.granted, resources...); len(f.granted) == 0 {
		return
	}
	for _, a := range f.agents {
		Expect(a.Grant(ctx, f.granted...)).To(Succeed())
	}
}
