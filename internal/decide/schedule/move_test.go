package schedule_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

func TestMakeBeforeBreak(t *testing.T) {
	for reason, cause := range map[string]func(*hub, string){
		"Expired": (*hub).expire, "Drained": (*hub).drain, "TargetDeleted": (*hub).deleteTarget,
	} {
		t.Run(reason, func(t *testing.T) {
			h := newHub(t, "a", "b")
			h.start()
			cause(h, "a")
			h.expect("shop@a primary "+reason+"?", "shop@b standby")
			h.expectReady(v1alpha1.ReasonMoving, "root/a")

			h.report(syncing, "shop@b")
			h.wait(5 * time.Minute)
			if reason == "Expired" {
				h.expect("shop@a Expired? HandedOver", "shop@b primary standby")
			} else {
				h.expect("shop@a primary "+reason+"?", "shop@b standby")
			}

			h.report(available, "shop@b")
			h.expect("shop@a "+reason+"? HandedOver", "shop@b primary standby")
			h.wait(delay)
			h.expect("shop@a "+reason+"!", "shop@b primary")
			h.expectReady(v1alpha1.ReasonReady, "")
			if !h.assignment("shop@a").Spec.Withdrawal.Replaced {
				t.Error("the runner is not told to check the replacement")
			}

			h.answer("a")
			h.undrain("a")
			h.expect("shop@a "+reason+"!", "shop@b primary")
			h.report(withdrawn, "shop@a")
			h.expect("shop@b primary")
		})
	}
}

func TestStaying(t *testing.T) {
	for _, tc := range []struct {
		name         string
		happen       func(*hub)
		reason, says string
	}{
		{"inside the grace period", func(h *hub) { h.lose("a") }, v1alpha1.ReasonTargetNotReady, "does not answer"},
		{"evictionPolicy Never", func(h *hub) { h.expire("a"); h.target("a").Spec.EvictionPolicy = v1alpha1.EvictNever }, v1alpha1.ReasonCannotMove, "Never"},
		{"a stateful original", func(h *hub) { h.expire("a"); h.stateful["shop"] = true }, v1alpha1.ReasonCannotMove, "holds state"},
		{"a claim born on the target", func(h *hub) { h.drain("a"); h.assignment("shop@a").Status.HoldsState = true }, v1alpha1.ReasonCannotMove, "holds state"},
		{"deselected with state", func(h *hub) { h.place("p", on("b")); h.stateful["shop"] = true }, v1alpha1.ReasonCannotMove, "holds state"},
		{"a selector that matches nothing", func(h *hub) { h.place("p", on("typo")) }, v1alpha1.ReasonCannotMove, "match no target"},
		{"no eligible target", func(h *hub) { h.expire("a"); h.cordon("b"); h.pause("c"); h.lose("d") }, v1alpha1.ReasonCannotMove, "no other target"},
		{"a mass loss", func(h *hub) { h.expire("a"); h.expire("b"); h.expire("c") }, v1alpha1.ReasonCannotMove, "lost together"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			h := newHub(t, "a", "b", "c", "d")
			h.start()
			tc.happen(h)
			h.expect("shop@a primary")
			h.wait(24 * time.Hour)
			h.expect("shop@a primary")
			h.expectReady(tc.reason, tc.says)
		})
	}
}

func TestMove(t *testing.T) {
	stories{
		"a drain starts at its time": func(h *hub) {
			h.start()
			h.target("a").Spec.EvictAfter = new(metav1.NewTime(h.Now.Add(time.Hour)))
			h.expect("shop@a primary")
			h.expectWake(time.Hour)
			h.wait(time.Hour)
			h.expect("shop@a primary Drained?", "shop@b standby")
		},
		"Recreate lets state start afresh": func(h *hub) {
			h.stateful["shop"] = true
			h.start(recreate)
			h.expire("a")
			h.expect("shop@a primary Expired?", "shop@b standby")
		},
		"one namespace's state holds the others": func(h *hub) {
			h.addNamespace("blog")
			h.stateful["shop"] = true
			h.start()
			h.drain("a")
			h.expect("blog@a primary", "shop@a primary")
		},
		"state that is no longer selected holds nothing": func(h *hub) {
			h.addNamespace("blog")
			h.stateful["shop"] = true
			h.start(of("shop"))
			h.drain("a")
			h.place("p", of("blog"))
			h.expect("blog@b primary", "shop@a primary Unplaced?")
		},
		"a drain ends a mass loss's hold": func(h *hub) {
			h.addTarget("d")
			h.start()
			h.expire("a")
			h.expire("b")
			h.expire("c")
			h.drain("a")
			h.expect("shop@a primary Drained?", "shop@d standby")
		},
		"without a grace period, a mass loss gets one timeout to show": func(h *hub) {
			h.start()
			h.silence("a", v1alpha1.HeartbeatExpired, 0)
			h.expect("shop@a primary")
			h.expectWake(v1alpha1.DefaultHeartbeatTimeout)
			h.wait(v1alpha1.DefaultHeartbeatTimeout)
			h.expect("shop@a primary Expired?", "shop@b standby")
		},
		"All does not fail over, but its primary does, and for good": func(h *hub) {
			h.start(all)
			h.lose("a")
			h.expect("shop@a primary", "shop@b", "shop@c")
			h.expire("a")
			h.expect("shop@a", "shop@b primary", "shop@c")
			h.answer("a")
			h.expect("shop@a", "shop@b primary", "shop@c")
		},
		"under All any other target replaces a drained one": func(h *hub) {
			h.start(all)
			h.report(syncing, "shop@b", "shop@c")
			h.drain("a")
			h.expect("shop@a primary Drained?", "shop@b", "shop@c")
			h.report(available, "shop@c")
			h.waitOut()
			h.expect("shop@a Drained!", "shop@b primary", "shop@c")
		},
		"under Count only the new one does": func(h *hub) {
			h.start(count(2))
			h.drain("a")
			h.expect("shop@a primary Drained?", "shop@b", "shop@c standby")
		},
		"even if a namespace joins meanwhile": func(h *hub) {
			h.start(count(2))
			h.drain("a")
			h.settle()
			h.addNamespace("blog")
			h.settle()
			h.report(available, "blog@b")
			h.expect("blog@b primary", "blog@c", "shop@a primary Drained?", "shop@b", "shop@c standby")
		},
		"or the placement is invalid for a while": func(h *hub) {
			h.start(count(2))
			h.drain("a")
			h.settle()
			h.place("p", from("root:typo"))
			h.settle()
			h.place("p", from(""))
			h.expect("shop@a primary Drained?", "shop@b", "shop@c standby")
		},
		"the last word of a lost replacement does not count": func(h *hub) {
			h.start()
			h.drain("a")
			h.settle()
			h.report(available, "shop@b")
			h.lose("b")
			h.expect("shop@a primary Drained?", "shop@b standby")
			h.expire("b")
			h.expect("shop@a primary Drained?", "shop@b standby Expired?", "shop@c standby")
		},
	}.run(t)
}

func TestCallOff(t *testing.T) {
	stories{
		"the lost target returns": func(h *hub) {
			h.start()
			h.expire("a")
			h.settle()
			h.answer("a")
			h.report(available, "shop@b")
			h.expect("shop@a primary", "shop@b standby Surplus? HandedOver")
			h.wait(delay)
			h.expect("shop@a primary", "shop@b standby Surplus!")
		},
		"and expires again": func(h *hub) {
			h.start()
			h.expire("a")
			h.settle()
			h.answer("a")
			h.settle()
			h.expire("a")
			h.expect("shop@a primary Expired?", "shop@b standby")
		},
		"state appears during the move": func(h *hub) {
			h.start()
			h.drain("a")
			h.settle()
			h.stateful["shop"] = true
			h.report(available, "shop@b")
			h.expect("shop@a primary", "shop@b standby Surplus? HandedOver")
		},
	}.run(t)
}

// halfCommit fails blog and shop over from a to b, and writes only blog's part of the commit.
func (h *hub) halfCommit() {
	h.addNamespace("blog")
	h.start()
	h.expire("a")
	h.settle()
	h.report(available, "blog@b")
	h.expect("blog@a Expired? HandedOver", "blog@b primary standby", "shop@a primary Expired?", "shop@b standby")
	h.report(available, "shop@b")
	h.waitOut()
	h.write(schedule.Output{Update: h.plan("root").Update[:2]})
}

func TestPartialCommit(t *testing.T) {
	stories{
		"the rest follows at once": func(h *hub) {
			h.halfCommit()
			h.expect("blog@a Expired!", "blog@b primary", "shop@a Expired!", "shop@b primary")
		},
		"it cannot be called off, and still waits for the replacement": func(h *hub) {
			h.halfCommit()
			h.answer("a")
			h.report(syncing, "shop@b")
			h.settle()
			h.wait(delay)
			h.expect("blog@a Expired!", "blog@b primary", "shop@a Surplus? HandedOver", "shop@b primary standby")
			h.report(withdrawn, "blog@a")
			h.expect("blog@b primary", "shop@a Surplus? HandedOver", "shop@b primary standby")
			h.report(available, "shop@b")
			h.waitOut()
			h.expect("blog@b primary", "shop@a Surplus!", "shop@b primary")
		},
	}.run(t)
}

func TestDeletedTarget(t *testing.T) {
	stories{
		"with nowhere to go, everything is left running": func(h *hub) {
			h.start(on("a"))
			h.deleteTarget("a")
			h.expect("shop@a TargetDeleted! running")
			h.report(withdrawn, "shop@a")
			h.expect()
			h.place("p", on())
			h.expect("shop@b primary")
		},
		"a lost one is given up on after its grace period": func(h *hub) {
			h.start(on("a"))
			h.lose("a")
			h.deleteTarget("a")
			h.expect("shop@a primary TargetDeleted? running")
			h.expectWake(v1alpha1.DefaultGracePeriod)
			h.wait(v1alpha1.DefaultGracePeriod)
			h.expect()
		},
		"state waits for the cluster to be added again": func(h *hub) {
			h.start()
			h.assignment("shop@a").Status.HoldsState = true
			h.deleteTarget("a")
			h.expect("shop@a TargetDeleted! running")
			h.report(withdrawn, "shop@a")
			h.settle()
			h.removeTarget("a")
			h.expect()
			h.expectReady(v1alpha1.ReasonCannotMove, "holds state")
			h.addTarget("a")
			h.expect("shop@a primary")
		},
		"or for Recreate": func(h *hub) {
			h.stateful["shop"] = true
			h.start()
			h.removeTarget("a")
			h.expect()
			h.place("p", recreate)
			h.expect("shop@b primary")
		},
		"state that the Placement's status has not seen": func(h *hub) {
			h.start()
			h.stateful["shop"] = true
			h.removeTarget("a")
			h.expect()
		},
		"state whose Assignment commits before the others": func(h *hub) {
			h.addNamespace("blog")
			h.start()
			h.stateful["blog"] = true
			h.deleteTarget("a")
			h.write(schedule.Output{Records: h.plan("root").Records, Update: h.plan("root").Update[:1]})
			h.expect("blog@a TargetDeleted! running", "shop@a TargetDeleted! running")
		},
		"or ends before them": func(h *hub) {
			h.addNamespace("blog")
			h.stateful["blog"] = true
			h.start()
			h.deleteTarget("a")
			h.write(schedule.Output{Records: h.plan("root").Records, Update: h.plan("root").Update[:1]})
			h.write(schedule.Output{End: []v1alpha1.Assignment{*h.assignment("blog@a")}})
			h.expect("shop@a TargetDeleted! running")
		},
	}.run(t)
}
