package admission

import (
	"crypto/x509"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const loopback = "127.0.0.1"

var start = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// renew takes the result through the Secret's format, as another replica would see it.
func renew(g Gomega, c certificates, host string, inUse *identity, now time.Time) certificates {
	next, err := c.renewed(host, inUse, now)
	g.Expect(err).NotTo(HaveOccurred())
	return parseCertificates(next.data())
}

func TestTheWebhooksCertificateLastsAYear(t *testing.T) {
	g := NewWithT(t)
	stored := renew(g, certificates{}, "webhooks.holdfast-system.svc", nil, start).current
	leaf := stored.pair.Leaf
	g.Expect(stored.ca.Subject.String()).To(Equal("CN=holdfast-webhook-ca"))
	g.Expect(leaf.Subject.String()).To(Equal("CN=holdfast-webhook"))
	g.Expect(stored.hosts()).To(ConsistOf("webhooks.holdfast-system.svc"))
	g.Expect(leaf.ExtKeyUsage).To(ConsistOf(x509.ExtKeyUsageServerAuth))
	g.Expect([]*x509.Certificate{leaf, stored.ca}).To(HaveEach(And(
		HaveField("NotBefore", start.Add(-time.Hour)), HaveField("NotAfter", start.Add(365*24*time.Hour)))))
}

func TestRotationOverlaps(t *testing.T) {
	g := NewWithT(t)
	first := renew(g, certificates{}, loopback, nil, start)
	g.Expect(first.serving(loopback, start).validFor(loopback, start.Add(-time.Minute))).To(BeTrue())
	due := start.Add(lifetime - renewBefore)
	g.Expect(renew(g, first, loopback, nil, due.Add(-time.Second)).data()).To(Equal(first.data()))

	second := renew(g, first, loopback, nil, due)
	g.Expect(second.current.chainPEM).NotTo(Equal(first.current.chainPEM))
	g.Expect(second.serving(loopback, due).chainPEM).To(Equal(first.current.chainPEM))
	g.Expect(second.serving(loopback, due.Add(serveAfter))).To(BeIdenticalTo(second.current))

	oldCA, err := first.caBundle()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(renew(g, second, loopback, nil, due.Add(distrustAfter)).caBundle()).To(ContainSubstring(string(oldCA)))
	g.Expect(renew(g, second, loopback, nil, due.Add(distrustAfter+time.Second)).caBundle()).NotTo(ContainSubstring(string(oldCA)))
}

func TestUselessCertificateIsReplacedAtOnce(t *testing.T) {
	for name, tc := range map[string]struct {
		host string
		now  time.Time
	}{
		"expired":         {loopback, start.Add(2 * lifetime)},
		"not yet valid":   {loopback, start.Add(-2 * backdate)},
		"another address": {"::1", start},
		"another name":    {"webhooks.holdfast-system.svc", start},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			next := renew(g, renew(g, certificates{}, loopback, nil, start), tc.host, nil, tc.now)
			g.Expect(next.serving(tc.host, tc.now).validFor(tc.host, tc.now)).To(BeTrue())
		})
	}
}

func TestLostSecretKeepsWhatIsServed(t *testing.T) {
	g := NewWithT(t)
	inUse := renew(g, certificates{}, loopback, nil, start).current
	next := renew(g, parseCertificates(nil), loopback, inUse, start)
	g.Expect(next.serving(loopback, start).chainPEM).To(Equal(inUse.chainPEM))
}

func TestReplicasWithTwoAddressesAgree(t *testing.T) {
	g := NewWithT(t)
	c := renew(g, renew(g, certificates{}, loopback, nil, start), "localhost", nil, start)
	g.Expect(renew(g, c, loopback, nil, start).data()).To(Equal(c.data()))
	for i := range 2 * maxHosts {
		c = renew(g, c, fmt.Sprintf("127.0.1.%d", i), nil, start)
	}
	g.Expect(c.current.hosts()).To(HaveLen(maxHosts))
}
