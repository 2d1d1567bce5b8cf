package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

const (
	randomHistories = 40
	randomSteps     = 40
	randomReplicas  = 3
)

// TestRandomMoves interleaves faults with single steps of the runners and of
// eviction. No copy may be withdrawn from under a Pod, and all must come to rest.
func TestRandomMoves(t *testing.T) {
	stories := clusterStories{}
	for seed := range uint64(randomHistories) {
		stories[fmt.Sprint("seed ", seed)] = func(h *clusterHub) {
			random, targets := rand.New(rand.NewPCG(seed, 0)), []string{"a", "b", "c"}
			h.addTarget("c")
			h.has(slices.Repeat([]schedule.Pod{replica("a")}, randomReplicas)...)
			h.start()
			faults := []func(string){h.drain, h.undrain, h.undrain, h.lose, h.expire, h.answer, h.answer, func(name string) { h.place("p", on(name)) }}
			for range randomSteps {
				if random.IntN(3) == 0 {
					faults[random.IntN(len(faults))](targets[random.IntN(len(targets))])
				} else {
					h.work(func() bool { return random.IntN(2) == 0 })
				}
				h.checkedSettle()
			}

			h.place("p", on(targets...))
			for _, name := range targets {
				h.answer(name)
				h.undrain(name)
			}
			for range 3 * randomReplicas {
				h.checkedSettle()
				h.work(func() bool { return true })
			}
			h.checkedSettle()
			last := h.Assignments[0].Spec.TargetRef.Name
			h.expect("shop@" + last + " primary")
			if want := slices.Repeat([]schedule.Pod{replica(last)}, randomReplicas); !slices.Equal(h.pods, want) {
				h.Fatalf("the namespace is on %s, and its Pods are %+v", last, h.pods)
			}
		}
	}
	stories.run(t)
}

// work lets time pass, and does those parts of the runners and of eviction for which now says so.
func (h *clusterHub) work(now func() bool) {
	h.wait(delay)
	w := h.whereabouts()
	for i, pod := range h.pods {
		if fate, a := w.Judge(pod); fate.Removes() && now() {
			if a != nil && !a.Committed() {
				a.Spec.Withdrawal.Move = v1alpha1.MoveEvicting
			}
			h.pods[i].Node, h.pods[i].Ready = "", false
		}
	}
	for i := range h.Assignments {
		a := &h.Assignments[i]
		slot, name := "shop@"+a.Spec.TargetRef.Name, a.Spec.TargetRef.Name
		switch {
		case h.target(name).HeartbeatState() != v1alpha1.HeartbeatHealthy:
			h.report(v1alpha1.AssignmentUnreachable, slot)
		case !now():
		case a.Committed():
			h.report(withdrawn, slot)
		default:
			h.report(available, slot)
			for j, pod := range h.pods {
				if pod.Node == "" && a.Spec.Primary {
					h.pods[j] = starting(name)
				} else if pod == starting(name) {
					h.pods[j] = replica(name)
				}
			}
		}
	}
}

func (h *clusterHub) checkedSettle() {
	h.Helper()
	h.settle()
	primaries := 0
	for _, a := range h.Assignments {
		if a.Spec.Primary {
			primaries++
		}
		if a.Committed() && slices.ContainsFunc(h.pods, func(pod schedule.Pod) bool { return pod.Node == translate.NodeName(a.Spec.TargetRef) }) {
			h.Fatalf("with %q, a withdrawal is committed under the Pods %+v", h.describe(), h.pods)
		}
	}
	if primaries != 1 {
		h.Fatalf("%q has %d primaries", h.describe(), primaries)
	}
}
