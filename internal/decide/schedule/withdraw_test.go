package schedule_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func TestWithdrawal(t *testing.T) {
	stories{
		"waits for the delay, and for the runner's answer to the commit": func(h *hub) {
			h.start()
			h.unplace()
			h.expect("shop@a primary Unplaced?")
			h.expectWake(delay)
			h.wait(delay - time.Millisecond)
			h.expect("shop@a primary Unplaced?")
			h.report(withdrawn, "shop@a")
			h.wait(time.Millisecond)
			h.expect("shop@a Unplaced!")
			h.report(withdrawn, "shop@a")
			h.expect()
		},
		"is called off by a Placement of any name": func(h *hub) {
			h.start(on("c"))
			h.unplace()
			h.settle()
			h.place("q")
			h.expect("shop@c primary")
			h.expectPlacements("shop@c", "q")
		},
		"the delay is not shortened by an earlier drain": func(h *hub) {
			h.start()
			h.drain("a")
			h.settle()
			h.wait(time.Hour)
			h.unplace()
			h.expect("shop@a primary Unplaced?", "shop@b standby Unplaced?")
		},
		"waits for another Placement's target": func(h *hub) {
			h.start()
			h.unplace()
			h.place("q", on("b"))
			h.settle()
			h.wait(time.Hour)
			h.expect("shop@a primary Unplaced?", "shop@b standby")
			h.report(available, "shop@b")
			h.waitOut()
			h.expect("shop@a Unplaced!", "shop@b primary")
		},
		"even if the link to the old one has just broken": func(h *hub) {
			h.start()
			h.unplace()
			h.place("q", on("b"))
			h.settle()
			h.wait(time.Hour)
			h.report(v1alpha1.AssignmentUnreachable, "shop@a")
			h.expect("shop@a primary Unplaced?", "shop@b standby")
		},
		"a deselected target needs both the delay and its replacement": func(h *hub) {
			h.start()
			h.place("p", on("b"))
			h.run()
			h.expect("shop@a TargetDeselected? HandedOver", "shop@b primary standby")
			h.wait(delay)
			h.expect("shop@a TargetDeselected!", "shop@b primary")
		},
		"a lower count keeps the primary": func(h *hub) {
			h.start(on("c"))
			h.start(on(), count(2))
			h.place("p", count(1))
			h.expect("shop@a Surplus? HandedOver", "shop@c primary")
		},
		"or the target with state": func(h *hub) {
			h.start(count(2))
			h.assignment("shop@b").Status.HoldsState = true
			h.place("p", count(1))
			h.expect("shop@a Surplus? HandedOver", "shop@b primary")
		},
		"a lost target holds no Placement up": func(h *hub) {
			h.start(count(2))
			h.lose("a")
			h.place("p", count(1))
			h.settle()
			h.wait(delay)
			h.expect("shop@a Surplus!", "shop@b primary")
			h.expectReady(v1alpha1.ReasonReady, "")
		},
		"a surplus target stays while it is the one that works": func(h *hub) {
			h.start(count(2))
			h.report(syncing, "shop@a")
			h.place("p", count(1))
			h.settle()
			h.wait(delay)
			h.expect("shop@a primary", "shop@b Surplus?")
			h.report(v1alpha1.AssignmentUnreachable, "shop@b")
			h.expect("shop@a primary", "shop@b Surplus?")
			h.report(syncing, "shop@b")
			h.waitOut()
			h.expect("shop@a primary", "shop@b Surplus!")
		},
		"a deleted namespace is left to its tombstone": func(h *hub) {
			h.start()
			h.Namespaces[0].DeletionTimestamp = new(metav1.NewTime(h.Now))
			h.expect("shop@a primary")
			h.assignment("shop@a").Spec.Tombstones = []v1alpha1.Tombstone{{GroupResource: v1alpha1.GroupResource{Resource: "namespaces"}}}
			h.Namespaces = nil
			h.expire("a")
			h.expect("shop@a")
			h.report(withdrawn, "shop@a")
			h.expect()
		},
	}.run(t)
}

func TestSharedAssignment(t *testing.T) {
	stories{
		"stays while any Placement wants it": func(h *hub) {
			h.place("q")
			h.start()
			h.expectPlacements("shop@a", "p", "q")
			h.unplace()
			h.expect("shop@a primary")
			h.expectPlacements("shop@a", "q")
		},
		"Stay wins over Recreate": func(h *hub) {
			h.stateful["shop"] = true
			h.place("q")
			h.start(recreate)
			h.drain("a")
			h.expect("shop@a primary")
		},
		"one Placement fails over without the other": func(h *hub) {
			h.place("o", on("a"))
			h.start()
			h.drain("a")
			h.expect("shop@a primary", "shop@b")
			h.expectPlacements("shop@a", "o")
		},
		"one Placement deselects it": func(h *hub) {
			h.place("q")
			h.start()
			h.place("p", on("b"))
			h.run()
			h.wait(delay)
			h.expect("shop@a primary", "shop@b")
			h.expectPlacements("shop@a", "q")
			h.expectReady(v1alpha1.ReasonReady, "")
		},
		"goes only when every replacement is available": func(h *hub) {
			h.place("q", on("a", "c"))
			h.start(on("a", "b"))
			h.drain("a")
			h.settle()
			h.report(available, "shop@b")
			h.expect("shop@a primary Drained?", "shop@b standby", "shop@c standby")
			h.report(available, "shop@c")
			h.waitOut()
			h.expect("shop@a Drained!", "shop@b primary", "shop@c")
		},
		"two reasons share one delay": func(h *hub) {
			h.place("q", count(2))
			h.start(count(2))
			h.place("p", count(1))
			h.place("q", count(1), on("a"))
			h.settle()
			h.wait(delay)
			h.expect("shop@a primary", "shop@b Surplus!")
		},
		"the runner checks a replacement that any Placement needs": func(h *hub) {
			h.place("q", count(2))
			h.start(count(2))
			h.report(syncing, "shop@b")
			h.place("p", count(1))
			h.place("q", count(1), on("a"))
			h.settle()
			h.wait(delay)
			h.settle()
			if w := h.assignment("shop@b").Spec.Withdrawal; !w.Committed || !w.Replaced {
				h.Errorf("got %+v", w)
			}
		},
	}.run(t)
}

func TestChangeOfWorkspace(t *testing.T) {
	stories{
		"the new one takes the copies over where they are": func(h *hub) {
			h.start(on("c"))
			h.place("q", inTeam)
			h.Namespaces[0].Labels[v1alpha1.WorkspaceLabel] = "team"
			h.expect("team:shop@c primary")
		},
		"or has them elsewhere before the old ones go": func(h *hub) {
			h.start()
			h.place("q", inTeam, on("b"))
			h.Namespaces[0].Labels[v1alpha1.WorkspaceLabel] = "team"
			h.settle()
			h.wait(time.Hour)
			h.expect("shop@a primary Unplaced?", "team:shop@b standby")
			h.report(available, "shop@b")
			h.waitOut()
			h.expect("shop@a Unplaced!", "team:shop@b primary")
		},
		"or does not place it": func(h *hub) {
			h.start()
			h.Namespaces[0].Labels[v1alpha1.WorkspaceLabel] = "team"
			h.expect("shop@a primary Unplaced?")
			h.wait(delay)
			h.expect("shop@a Unplaced!")
		},
	}.run(t)
}
