package runner

import (
	"time"

	"github.com/holdfast-dev/holdfast/internal/kube/queue"
	"github.com/holdfast-dev/holdfast/internal/kube/timing"
)

const (
	// workers bounds the requests that one queue has in flight.
	workers = 16
	// stepTimeout outlasts the 30s that an admission webhook may take.
	stepTimeout = 45 * time.Second
)

var errAgain = queue.ErrAgain

func newQueue[K comparable](t timing.Timings) *queue.Queue[K] {
	return queue.New[K](queue.Options{Workers: workers, MaxBackOff: t.MaxBackOff, Timeout: stepTimeout})
}
