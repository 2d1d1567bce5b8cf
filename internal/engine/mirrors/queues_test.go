package mirrors

import (
	"context"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// drain lets a queue's workers take one key at a time, and returns the keys in that order. It needs a synctest bubble.
func drain(t *testing.T, q *queue.Queue[key]) (order []key) {
	turn := make(chan struct{})
	awaitTurn := func(ctx context.Context) bool {
		select {
		case <-turn:
			return true
		case <-ctx.Done():
			return false
		}
	}
	go q.Work(t.Context(), awaitTurn, func(_ context.Context, k key) error {
		order = append(order, k)
		return nil
	})
	for !q.Idle() {
		turn <- struct{}{}
		synctest.Wait()
	}
	return order
}

func TestABacklogDelaysNoOtherKindOrNamespace(t *testing.T) {
	busy := func(name string) key { return key{mirror.Pods, "busy", name} }
	quiet, set := key{mirror.Pods, "quiet", "a"}, key{mirror.ReplicaSets, "busy", "a"}
	synctest.Test(t, func(t *testing.T) {
		q := newQueues()
		q.sync(busy("a"), busy("b"), busy("c"), quiet, set)
		NewWithT(t).Expect(drain(t, q.objects)).To(Equal([]key{busy("a"), quiet, set, busy("b"), busy("c")}))
	})
}

func TestEventsHaveTheirOwnQueue(t *testing.T) {
	pod, event := key{mirror.Pods, "app", "a"}, key{mirror.Events, "app", "a"}
	synctest.Test(t, func(t *testing.T) {
		g, q := NewWithT(t), newQueues()
		q.sync(event, pod)
		g.Expect(drain(t, q.objects)).To(Equal([]key{pod}))
		g.Expect(q.synced()).To(BeFalse())
		g.Expect(drain(t, q.events)).To(Equal([]key{event}))
		g.Expect(q.synced()).To(BeTrue())
	})
}
