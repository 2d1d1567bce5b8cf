package replica

import (
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// ErrFenced is the error of a write that was held back, and never sent.
var ErrFenced = errors.New("this replica cannot renew its Lease, and writes nothing until it can")

// Fence wraps a transport so that it lets only reads through once another
// replica could be about to take over. What is already on its way cannot be
// stopped, which is why every write also has a precondition.
func (m *Member) Fence(next http.RoundTripper) http.RoundTripper { return fence{next, &m.renewed} }

type fence struct {
	next    http.RoundTripper
	renewed *atomic.Pointer[time.Time]
}

var _ utilnet.RoundTripperWrapper = fence{}

func (f fence) WrappedRoundTripper() http.RoundTripper { return f.next }

func (f fence) RoundTrip(request *http.Request) (*http.Response, error) {
	if maySend(request.Method, ageOf(*f.renewed.Load(), time.Now())) {
		return f.next.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, ErrFenced
}
