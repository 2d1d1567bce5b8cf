package replica_test

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	coordinationv1client "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"

	"github.com/holdfast-dev/holdfast/internal/hub/replica"
)

// hub is the Leases that the replicas of one test share. It lives in a synctest
// bubble, so requests take no time and waits cost none.
type hub struct {
	Gomega
	t      *testing.T
	ctx    context.Context
	leases *leaseStore
}

func onHub(t *testing.T, test func(*hub)) {
	synctest.Test(t, func(t *testing.T) {
		test(&hub{NewWithT(t), t, logr.NewContext(t.Context(), logr.Discard()), newLeaseStore()})
	})
}

// pass moves the clock on, and lets the replicas finish what is then due.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// fault stands between a replica and the hub.
type fault func(request *http.Request, hub http.RoundTripper) (*http.Response, error)

var errNetwork = errors.New("the network has failed")

func healthy(r *http.Request, hub http.RoundTripper) (*http.Response, error) { return hub.RoundTrip(r) }

func refuse(*http.Request, http.RoundTripper) (*http.Response, error) { return nil, errNetwork }

func hang(r *http.Request, _ http.RoundTripper) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func loseAnswer(r *http.Request, hub http.RoundTripper) (*http.Response, error) {
	if response, err := hub.RoundTrip(r); err == nil {
		_ = response.Body.Close()
	}
	return nil, errNetwork
}

// only applies a fault to the requests of one method. A renewal is a PUT.
func only(method string, f fault) fault {
	return func(r *http.Request, hub http.RoundTripper) (*http.Response, error) {
		if r.Method == method {
			return f(r, hub)
		}
		return hub.RoundTrip(r)
	}
}

// once applies one fault to the first request, and another to all that follow.
func once(first, then fault) fault {
	var used atomic.Bool
	return func(r *http.Request, hub http.RoundTripper) (*http.Response, error) {
		if used.Swap(true) {
			return then(r, hub)
		}
		return first(r, hub)
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// process is an operator process, with a network of its own to the hub.
type process struct {
	*replica.Member
	hub      *hub
	identity replica.Identity
	leases   coordinationv1client.LeaseInterface
	fault    atomic.Pointer[fault]
	// ended gets what Run returns.
	ended chan error
}

func (h *hub) join(identity replica.Identity) *process {
	p := &process{hub: h, identity: identity}
	p.suffer(healthy)
	p.leases = coordinationv1client.NewForConfigOrDie(&rest.Config{
		Host: "hub.invalid", QPS: -1, ContentConfig: rest.ContentConfig{ContentType: "application/json"},
		Transport: roundTripper(func(r *http.Request) (*http.Response, error) { return (*p.fault.Load())(r, h.leases) }),
	}).Leases("holdfast-system")
	return p.rejoin()
}

// start joins a replica that is one of several, and runs it.
func (h *hub) start(holder string) *process { return h.join(replica.Identity{Holder: holder}).run() }

func (p *process) rejoin() *process {
	member, err := replica.Join(p.hub.ctx, p.leases, &p.identity)
	p.hub.Expect(err).NotTo(HaveOccurred())
	p.Member = member
	return p
}

func (p *process) run() *process {
	member, ended := p.Member, make(chan error, 1)
	go func() { ended <- member.Run(p.hub.ctx) }()
	p.ended = ended
	synctest.Wait()
	return p
}

func (p *process) suffer(f fault) { p.fault.Store(&f) }

// passes reports whether the fence lets a request through.
func (p *process) passes(method string) bool {
	sent := false
	_, err := p.Fence(roundTripper(func(*http.Request) (*http.Response, error) {
		sent = true
		return nil, errNetwork
	})).RoundTrip(&http.Request{Method: method})
	if !sent {
		p.hub.Expect(err).To(MatchError(replica.ErrFenced))
	}
	return sent
}

func (p *process) mayWrite() bool { return p.passes(http.MethodPatch) }

// mayReplace reports whether p would take over the targets of other.
func (p *process) mayReplace(other *process) bool {
	gone, err := p.Gone(p.hub.ctx, other.Name())
	p.hub.Expect(err).NotTo(HaveOccurred())
	return gone
}
