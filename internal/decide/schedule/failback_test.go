package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

func TestFailback(t *testing.T) {
	const stays, leaves, arrives = "shop@c primary", "shop@c primary Failback?", "shop@b standby"
	begin := func(h *hub) {
		h.wait(patience)
		h.expect(arrives, leaves)
	}
	handOver := func(h *hub) {
		begin(h)
		h.report(available, "shop@b")
		h.expect("shop@b primary standby", "shop@c Failback? HandedOver")
	}
	// Each starts with shop on c. The best target, a, is lost, and b has just come back.
	for name, story := range map[string]func(*hub){
		"it waits, and passes the serving gate": func(h *hub) {
			h.expectWake(patience)
			h.expectReady(v1alpha1.ReasonReady, "")
			h.wait(patience - time.Second)
			h.expect(stays)
			h.wait(time.Second)
			h.expect(arrives, leaves)
			h.report(syncing, "shop@b")
			h.wait(time.Hour)
			h.expect(arrives, leaves)
			h.expectReady(v1alpha1.ReasonMoving, "(Failback). Its copies stay while it waits for deployments.apps/web to serve on target root/b")
			h.report(available, "shop@b")
			h.waitOut()
			h.expect("shop@b primary", "shop@c Failback!")
		},
		"one failed probe starts the wait again": func(h *hub) {
			h.setReady("b", metav1.ConditionFalse)
			h.wait(patience)
			h.expect(stays)
			h.answer("b")
			h.expect(stays)
			h.expectWake(patience)
		},
		"it is called off if the better target fails": func(h *hub) {
			begin(h)
			h.lose("b")
			h.expect("shop@b standby Surplus? HandedOver", stays)
		},
		"also after the handover": func(h *hub) {
			handOver(h)
			h.setReady("b", metav1.ConditionFalse)
			h.expect("shop@b standby Surplus? HandedOver", stays)
		},
		"also if another Placement has that target": func(h *hub) {
			h.place("q", on("b"))
			h.settle()
			h.wait(patience)
			h.expect("shop@b", leaves)
			h.lose("b")
			h.expect("shop@b", stays)
		},
		"or if failbackAfter is removed": func(h *hub) {
			begin(h)
			h.placement("p").Spec.Scheduling.FailbackAfter = nil
			h.expect("shop@b standby Surplus? HandedOver", stays)
		},
		"a still better target waits for the move to end": func(h *hub) {
			begin(h)
			h.answer("a")
			h.wait(patience)
			h.expect(arrives, leaves)
			h.report(available, "shop@b")
			h.waitOut()
			h.expect("shop@a standby", "shop@b primary Failback?", "shop@c Failback!")
		},
		"it goes on if only the new side was written": func(h *hub) {
			h.wait(patience)
			h.write(schedule.Output{Create: h.plan("root").Create})
			h.expect(arrives, leaves)
		},
		"a lost target is not left": func(h *hub) {
			h.lose("c")
			h.wait(patience)
			h.expect(stays)
		},
		"nor a paused one": func(h *hub) {
			h.pause("c")
			h.wait(patience)
			h.expect(stays)
		},
		"unless it has handed over": func(h *hub) {
			handOver(h)
			h.lose("c")
			h.waitOut()
			h.expect("shop@b primary", "shop@c Failback!")
		},
		"state stays": func(h *hub) {
			h.stateful["shop"] = true
			h.wait(patience)
			h.expect(stays)
			h.expectReady(v1alpha1.ReasonReady, "")
			h.place("p", recreate)
			h.expect(arrives, leaves)
		},
		"a cordoned target is no better": func(h *hub) {
			h.cordon("b")
			h.wait(patience)
			h.expect(stays)
		},
		"nor one that lacks a resource in use": func(h *hub) {
			widgets := []v1alpha1.SyncedResource{{GroupResource: v1alpha1.GroupResource{Group: "example.com", Resource: "widgets"}, State: v1alpha1.ResourceAccepted}}
			h.HasOriginal = func(string, v1alpha1.GroupResource) bool { return true }
			h.target("c").Status.SyncedResources = widgets
			h.wait(patience)
			h.expect(stays)
			h.target("b").Status.SyncedResources = widgets
			h.expect(arrives, leaves)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, "a", "b", "c")
			h.lose("a")
			h.lose("b")
			h.start(prefer("a", "b"), failsBack)
			h.wait(time.Hour)
			h.answer("b")
			h.expect(stays)
			story(h)
		})
	}
}

// TestRandomFailbacks runs a placement through faults, and then leaves it in peace. It must come
// to rest on the best targets that there are, by moves of which each is an improvement and none is called off.
func TestRandomFailbacks(t *testing.T) {
	targets := []string{"a", "b", "c", "d", "e"}
	for seed := range uint64(randomHistories / 2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g, h, random := NewWithT(t), regionalHub(t), rand.New(rand.NewPCG(seed, 0))
			h.addNamespace("blog")
			n, tiers := 1+random.IntN(3), shuffled(random, targets)[:3]
			h.start(count(int32(n)), spreadByRegion, prefer(tiers...), failsBack)
			relabel := func(name string) { h.target(name).Labels["region"] = fmt.Sprint(random.IntN(3)) }
			faults := []func(string){h.drain, h.undrain, h.lose, h.expire, h.answer, h.answer, relabel, func(string) { h.wait(patience) }}
			for range randomSteps {
				faults[random.IntN(len(faults))](targets[random.IntN(len(targets))])
				h.step(func() bool { return random.IntN(2) == 0 })
			}

			for _, name := range targets {
				h.answer(name)
				h.undrain(name)
			}
			h.wait(patience)
			h.step(func() bool { return false })
			for range 4 * len(targets) {
				before := h.wanted()
				h.step(func() bool { return true })
				if after := h.wanted(); after != before {
					g.Expect(h.score(strings.Fields(after), tiers)).To(BeNumerically(">", h.score(strings.Fields(before), tiers)), "%s, then %s", before, after)
				}
			}
			g.Expect(h.Assignments).To(HaveLen(2*n), "%q", h.describe())
			for subset := range 1 << len(targets) {
				other := slices.DeleteFunc(slices.Clone(targets), func(name string) bool { return subset>>slices.Index(targets, name)&1 == 0 })
				if len(other) == n {
					g.Expect(h.score(strings.Fields(h.wanted()), tiers)).To(BeNumerically(">=", h.score(other, tiers)), "%s, and not %s", h.wanted(), other)
				}
			}
		})
	}
}

// step lets the withdraw delay pass, has those runners report for which now says so, and settles.
func (h *hub) step(now func() bool) {
	h.Helper()
	h.wait(delay)
	for _, a := range h.Assignments {
		switch slot := a.Spec.Namespace + "@" + a.Spec.TargetRef.Name; {
		case h.target(a.Spec.TargetRef.Name).HeartbeatState() != v1alpha1.HeartbeatHealthy:
			h.report(v1alpha1.AssignmentUnreachable, slot)
		case !now():
		case a.Committed():
			h.report(withdrawn, slot)
		default:
			h.report(available, slot)
		}
	}
	h.settle()
}

// score rates a choice by its number of regions, and then by its tiers.
func (h *hub) score(chosen, tiers []string) int {
	score, regions := 0, map[string]bool{}
	for _, name := range chosen {
		if region, ok := h.target(name).Labels["region"]; ok {
			regions[region] = true
		}
		if i := slices.Index(tiers, name); i >= 0 {
			score += len(tiers) - i
		}
	}
	return 100*len(regions) + score
}
