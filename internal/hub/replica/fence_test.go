package replica_test

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/internal/hub/replica"
)

// step is how often a test looks at the fence.
const step = 250 * time.Millisecond

// almostTimeout is just less than a request may take.
const almostTimeout = 2900 * time.Millisecond

func delayRequest(r *http.Request, hub http.RoundTripper) (*http.Response, error) {
	time.Sleep(almostTimeout)
	return hub.RoundTrip(r)
}

func delayAnswer(r *http.Request, hub http.RoundTripper) (*http.Response, error) {
	response, err := hub.RoundTrip(r)
	time.Sleep(almostTimeout)
	return response, err
}

func TestAReplicaThatCannotRenewStopsWritingBeforeAnotherMayTakeOver(t *testing.T) {
	// The replica joins at 0 s, and its first renewal is due at 2 s.
	for name, test := range map[string]struct {
		fault    fault
		fencedAt time.Duration
	}{
		"it is cut off":                      {refuse, 8 * time.Second},
		"its requests hang":                  {hang, 8 * time.Second},
		"it can only read":                   {only(http.MethodPut, refuse), 8 * time.Second},
		"it hears no answers":                {loseAnswer, 8 * time.Second},
		"its last renewal arrives late":      {only(http.MethodPut, once(delayRequest, refuse)), 10 * time.Second},
		"its last renewal is confirmed late": {only(http.MethodPut, once(delayAnswer, refuse)), 10 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			onHub(t, func(h *hub) {
				began, failing, other := time.Now(), h.start("failing"), h.start("other")
				failing.suffer(test.fault)
				for failing.mayWrite() && time.Since(began) < time.Minute {
					h.Expect(other.mayReplace(failing)).To(BeFalse(), "both may write after %s", time.Since(began))
					pass(step)
				}
				h.Expect(time.Since(began)).To(Equal(test.fencedAt))
				h.Expect(failing.passes(http.MethodGet)).To(BeTrue())

				pass(2 * time.Second)
				h.Expect(other.mayReplace(failing)).To(BeFalse(), "writes that are on their way get two seconds")
				pass(4 * time.Second)
				h.Expect(other.mayReplace(failing)).To(BeTrue())
				h.Expect(other.Roster()).NotTo(HaveKey(failing.Name()))
				h.Expect(failing.mayWrite()).To(BeFalse())
				h.Expect(other.mayWrite()).To(BeTrue())
			})
		})
	}
}

func TestOneFailedRenewalStopsNothing(t *testing.T) {
	for name, failure := range map[string]fault{"refused": refuse, "hanging": hang, "stored, with its answer lost": loseAnswer} {
		t.Run(name, func(t *testing.T) {
			onHub(t, func(h *hub) {
				p, other := h.start("p"), h.start("other")
				p.suffer(only(http.MethodPut, once(failure, healthy)))
				for began := time.Now(); time.Since(began) < 15*time.Second; pass(step) {
					h.Expect(p.mayWrite()).To(BeTrue(), "after %s", time.Since(began))
				}
				h.Expect(other.mayReplace(p)).To(BeFalse())
			})
		})
	}
}

func TestAFencedReplicaWritesAgainIfItsLeaseHasSurvived(t *testing.T) {
	onHub(t, func(h *hub) {
		p := h.start("p")
		p.suffer(refuse)
		pass(time.Minute)
		h.Expect(p.mayWrite()).To(BeFalse())
		p.suffer(healthy)
		pass(2 * time.Second)
		h.Expect(p.mayWrite()).To(BeTrue())
		h.Expect(p.ended).NotTo(Receive())
	})
}

func TestAnExpelledReplicaStaysFencedAndJoinsUnderANewName(t *testing.T) {
	onHub(t, func(h *hub) {
		p, other := h.start("p"), h.start("other")
		p.suffer(refuse)
		pass(15 * time.Second)
		p.suffer(healthy)
		pass(2 * time.Second)
		h.Expect(p.ended).To(Receive(MatchError(replica.ErrExpelled)))
		h.Expect(p.mayWrite()).To(BeFalse())
		h.Expect(other.mayReplace(p)).To(BeTrue(), "its renewal has brought the Lease back")

		old := p.Name()
		h.Expect(p.rejoin().Name()).NotTo(Equal(old))
		h.Expect(p.mayWrite()).To(BeTrue())
	})
}

func TestALeaseThatIsTakenAwayClosesTheFenceAtTheNextRenewal(t *testing.T) {
	for name, take := range map[string]func(*hub, *process){
		"deleted": func(h *hub, p *process) {
			h.Expect(p.leases.Delete(h.ctx, p.Name(), metav1.DeleteOptions{})).To(Succeed())
		},
		"deleted, and applied again from a backup": func(h *hub, p *process) {
			lease, err := p.leases.Get(h.ctx, p.Name(), metav1.GetOptions{})
			h.Expect(err).NotTo(HaveOccurred())
			h.Expect(p.leases.Delete(h.ctx, p.Name(), metav1.DeleteOptions{})).To(Succeed())
			lease.UID, lease.ResourceVersion = "", ""
			h.Expect(p.leases.Create(h.ctx, lease, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
		},
		"taken by another process": func(h *hub, _ *process) { h.join(replica.Identity{Holder: "successor", Sole: true}) },
	} {
		t.Run(name, func(t *testing.T) {
			onHub(t, func(h *hub) {
				p := h.join(replica.Identity{Holder: "p", Sole: true}).run()
				take(h, p)
				pass(2 * time.Second)
				h.Expect(p.ended).To(Receive(MatchError(replica.ErrExpelled)))
				h.Expect(p.mayWrite()).To(BeFalse())
			})
		})
	}
}

func TestLeavingClosesTheFenceBeforeItHandsOver(t *testing.T) {
	onHub(t, func(h *hub) {
		p, other := h.join(replica.Identity{Holder: "p"}), h.start("other")
		p.suffer(func(r *http.Request, hub http.RoundTripper) (*http.Response, error) {
			h.Expect(p.mayWrite()).To(BeFalse())
			return hub.RoundTrip(r)
		})
		h.Expect(p.Leave(h.ctx)).To(Succeed())
		h.Expect(other.mayReplace(p)).To(BeTrue())
		h.Expect(p.Leave(h.ctx)).To(Succeed(), "a Lease that is gone is no error")
	})
}

func TestTheFenceClosesTheBodyOfAWriteThatItHoldsBack(t *testing.T) {
	onHub(t, func(h *hub) {
		p, body := h.join(replica.Identity{Holder: "p"}), gbytes.NewBuffer()
		pass(time.Minute)
		h.Expect(p.Fence(nil).RoundTrip(&http.Request{Method: http.MethodPost, Body: body})).Error().To(MatchError(replica.ErrFenced))
		h.Expect(body.Closed()).To(BeTrue())
	})
}
