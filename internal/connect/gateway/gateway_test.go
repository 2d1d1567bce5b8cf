package gateway

import (
	"crypto/x509"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/connect/tunnel"
)

func TestTheListenerFollowsTheURL(t *testing.T) {
	g := NewWithT(t)
	for options, want := range map[Options]string{
		{URL: "https://127.0.0.1:7000"}:                       "127.0.0.1:7000",
		{URL: "https://localhost:7000"}:                       "127.0.0.1:7000",
		{URL: "https://[::1]:7000"}:                           "[::1]:7000",
		{URL: "https://hub.example.com:7000"}:                 ":7000",
		{URL: "https://hub.example.com"}:                      ":8443",
		{URL: "https://hub.example.com", BindAddress: "lo:1"}: "lo:1",
	} {
		found, err := options.endpoint()
		g.Expect(found.bindAddress, err).To(Equal(want))
	}
	for options, want := range map[Options]string{
		{BindAddress: ":7000"}:                    "needs --agent-url",
		{URL: "hub:7000"}:                         "--agent-url",
		{URL: "https://0.0.0.0:7000"}:             "names no host",
		{URL: "https://hub", BindAddress: "7000"}: "--agent-bind-address",
		{URL: "https://hub", BindAddress: ":0"}:   "--agent-bind-address",
	} {
		g.Expect(options.endpoint()).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestOneCAServesEveryNameForYears(t *testing.T) {
	g, now := NewWithT(t), time.Now()
	certPEM, keyPEM, err := newAuthority(now)
	g.Expect(err).NotTo(HaveOccurred())
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	for _, host := range []string{"hub.example.com", "192.0.2.1"} {
		loaded, err := loadAuthority(certPEM, keyPEM, host, now)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(loaded.serving.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: now.AddDate(25, 0, 0)})).NotTo(BeEmpty())
	}
	g.Expect(loadAuthority(certPEM, keyPEM, "hub", now.AddDate(31, 0, 0))).Error().To(MatchError(ContainSubstring("expired")))
	g.Expect(loadAuthority(certPEM, nil, "hub", now)).Error().To(HaveOccurred())
}

func TestTheServedCertificateNamesItsHostAndLoopback(t *testing.T) {
	const day = 24 * time.Hour
	g, now := NewWithT(t), time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	certPEM, keyPEM, err := newAuthority(now)
	g.Expect(err).NotTo(HaveOccurred())
	for host, want := range map[string]string{
		"hub.example.com": "[hub.example.com] [127.0.0.1]",
		"192.0.2.1":       "[] [127.0.0.1 192.0.2.1]",
		"127.0.0.1":       "[] [127.0.0.1]",
	} {
		loaded, err := loadAuthority(certPEM, keyPEM, host, now.Add(day))
		g.Expect(err).NotTo(HaveOccurred())
		leaf := loaded.serving.Leaf
		g.Expect(fmt.Sprint(leaf.DNSNames, leaf.IPAddresses)).To(Equal(want))
		g.Expect(leaf.Subject.String()).To(Equal("CN=holdfast-operator"))
		g.Expect(leaf.Issuer.String()).To(Equal("CN=holdfast-agent-ca"))
		g.Expect(leaf.ExtKeyUsage).To(ConsistOf(x509.ExtKeyUsageServerAuth))
		g.Expect(leaf.NotBefore).To(Equal(now.Add(-30 * day)))
		g.Expect(leaf.NotAfter).To(Equal(now.Add(30 * 365 * day)))
	}
}

func targetWith(tokens ...string) *v1alpha1.SyncTarget {
	target := &v1alpha1.SyncTarget{Status: v1alpha1.SyncTargetStatus{ClusterID: "tied"}}
	for _, token := range tokens {
		target.Spec.Connection.AgentTokenHashes = append(target.Spec.Connection.AgentTokenHashes, enrol.HashToken(token))
	}
	return target
}

func TestJudge(t *testing.T) {
	g, key := NewWithT(t), types.NamespacedName{Namespace: "shop", Name: "east"}
	target, untied, direct := targetWith("old", "new"), targetWith("new"), targetWith("new")
	untied.Status.ClusterID, direct.Spec.Connection.KubeconfigSecretRef = "", &v1alpha1.SecretKeyReference{}

	g.Expect(judge(key, target, tunnel.Hello{Token: "old", Cluster: "tied"})).To(BeZero())
	g.Expect(judge(key, target, tunnel.Hello{Token: "new"})).To(BeZero())
	g.Expect(judge(key, untied, tunnel.Hello{Token: "new", Cluster: "other"})).To(BeZero())
	g.Expect(judge(key, target, tunnel.Hello{Token: "new", Cluster: "other"})).To(MatchError(ContainSubstring("workload reset east")))

	missing := judge(key, &v1alpha1.SyncTarget{}, tunnel.Hello{Token: "new"})
	g.Expect(missing).To(MatchError(ContainSubstring("shop/east")))
	g.Expect(judge(key, target, tunnel.Hello{Token: "wrong", Cluster: "other"})).To(Equal(missing))
	g.Expect(judge(key, direct, tunnel.Hello{Token: "new"})).To(Equal(missing))
}

func TestOnlyANewTokenEndsAnAnnouncedRotation(t *testing.T) {
	g, target := NewWithT(t), targetWith("old", "new", "spare")
	old, both := []tunnel.Hello{{Token: "old"}}, []tunnel.Hello{{Token: "old"}, {Token: "new"}}
	_, over := rotated(target, both)
	g.Expect(over).To(BeFalse())

	target.Annotations = map[string]string{enrol.RetireAnnotation: enrol.HashToken("old")}
	_, over = rotated(target, old)
	g.Expect(over).To(BeFalse())
	staying, over := rotated(target, both)
	g.Expect(over).To(BeTrue())
	g.Expect(staying).To(Equal([]string{enrol.HashToken("new"), enrol.HashToken("spare")}))
}
