package runner

import (
	"context"
	"fmt"
	"net/http"

	"golang.org/x/time/rate"

	"github.com/holdfast-dev/holdfast/internal/engine/mirrors"
)

// A target is not trusted, so what it can make the operator read, or write to the hub, is bounded.
const (
	maxDiscoveryBytes = 64 << 20
	maxStatusBytes    = 256 << 10

	// A status counts as at least statusUnit bytes, which makes its rate 500 writes a second.
	statusUnit, statusRate, statusBurst = 4 << 10, 2 << 20, 16 << 20
	// The burst of schemas has room for hundreds of large CRDs at once.
	schemaRate, schemaBurst = 32 << 10, 64 << 20
)

// budget counts the bytes that one target has written to the hub.
type budget struct {
	statuses, schemas *rate.Limiter
	mirrors           *mirrors.Hub
}

func newBudget(mirrors *mirrors.Hub) budget {
	return budget{rate.NewLimiter(statusRate, statusBurst), rate.NewLimiter(schemaRate, schemaBurst), mirrors}
}

func (b budget) spendOnStatus(ctx context.Context, size int) error {
	if size > maxStatusBytes {
		return fmt.Errorf("its copy's status is not brought back, since it is larger than %d KiB", maxStatusBytes>>10)
	}
	b.mirrors.YieldToStatus()
	return b.statuses.WaitN(ctx, max(size, statusUnit))
}

// boundedTransport fails a response that is longer than limit.
type boundedTransport struct {
	next  http.RoundTripper
	limit int64
}

func (t boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, t.limit)
	}
	return response, err
}
