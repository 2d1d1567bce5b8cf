package schedule_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

// stories are run each on a hub of its own, with the targets a, b and c.
type stories map[string]func(h *hub)

func (s stories) run(t *testing.T) {
	for name, story := range s {
		t.Run(name, func(t *testing.T) { story(newHub(t, "a", "b", "c")) })
	}
}

func TestChoice(t *testing.T) {
	stories{
		"one target by default, for all namespaces together": func(h *hub) {
			h.addNamespace("blog")
			h.addNamespace("kube-system")
			h.addNamespace("holdfast-system")
			h.place("p")
			h.expect("blog@a primary", "shop@a primary")
			h.expectReady(v1alpha1.ReasonReady, "")
		},
		"a count, with one primary": func(h *hub) {
			h.place("p", count(2))
			h.expect("shop@a primary", "shop@b")
		},
		"all, and those that join later": func(h *hub) {
			h.cordon("b")
			h.start(all)
			h.addTarget("d")
			h.expect("shop@a primary", "shop@c", "shop@d")
		},
		"selectors are ORed": func(h *hub) {
			h.place("p", all, on("b", "c"))
			h.expect("shop@b primary", "shop@c")
		},
		"the least loaded, counting this plan's choices": func(h *hub) {
			h.addNamespace("blog")
			h.addNamespace("wiki")
			h.start(of("shop"))
			h.place("q", of("blog"))
			h.place("r", of("wiki"))
			h.expect("blog@b primary", "shop@a primary", "wiki@c primary")
		},
		"placements that come before their namespaces spread too": func(h *hub) {
			h.place("q", of("blog"))
			h.place("r", of("wiki"))
			h.expect()
			h.addNamespace("blog")
			h.addNamespace("wiki")
			h.expect("blog@a primary", "wiki@b primary")
		},
		"a locator beats a lighter load": func(h *hub) {
			h.addNamespace("blog")
			h.start(of("blog"), on("c"))
			h.target("c").Status.Orphans.Namespaces = []string{"shop"}
			h.place("q", of("shop"))
			h.expect("blog@c primary", "shop@c primary")
		},
		"a first choice waits a moment for new targets' locators": func(h *hub) {
			h.target("b").Status = v1alpha1.SyncTargetStatus{}
			h.wait(time.Second)
			h.addTarget("d")
			h.target("d").Status = v1alpha1.SyncTargetStatus{}
			h.place("p")
			h.expect()
			h.expectWake(2 * time.Second)
			h.wait(3 * time.Second)
			h.expect("shop@a primary")
		},
		"a choice sticks, and takes later namespaces": func(h *hub) {
			h.start(on("c"))
			h.place("p", on())
			h.addNamespace("blog")
			h.expect("blog@c primary", "shop@c primary")
		},
		"a cordon moves nothing, and takes nothing new": func(h *hub) {
			h.start()
			h.cordon("a")
			h.addNamespace("blog")
			h.expect("shop@a primary")
			h.expectReady(v1alpha1.ReasonTargetNotReady, "Cordoned")
		},
		"a paused target keeps what it has, and is not chosen": func(h *hub) {
			h.start()
			h.pause("a")
			h.pause("b")
			h.place("p", count(2))
			h.expect("shop@a primary", "shop@c")
		},
		"only targets that accept the exports": func(h *hub) {
			claims := v1alpha1.GroupResource{Group: "example.com", Resource: "databases"}
			h.place("p", func(p *v1alpha1.Placement) { p.Spec.APIExports = []v1alpha1.APIExportReference{{Export: "db"}} })
			h.expect()
			h.expectReady(v1alpha1.ReasonExportNotFound, "no APIExport db")

			h.Exports = []v1alpha1.APIExport{{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "db"}}}
			h.Exports[0].Spec.Resources = []v1alpha1.ExportedResource{{GroupResource: claims}}
			h.target("b").Status.SyncedResources = []v1alpha1.SyncedResource{{GroupResource: claims, State: v1alpha1.ResourceIncompatible}}
			h.settle()
			h.expectReady(v1alpha1.ReasonNotEnoughTargets, "3 MissingAPIs")
			h.target("c").Status.SyncedResources = []v1alpha1.SyncedResource{{GroupResource: claims, State: v1alpha1.ResourceAccepted}}
			h.expect("shop@c primary")
		},
	}.run(t)
}

func TestStatus(t *testing.T) {
	stories{
		"availability is a count of targets with every namespace": func(h *hub) {
			h.addNamespace("blog")
			h.place("p", count(2))
			h.settle()
			h.report(available, "shop@a", "blog@a", "shop@b")
			h.settle()
			h.expectReady(v1alpha1.ReasonReady, "")
			if s := h.placement("p").Status; s.Namespaces != 2 || s.Chosen != 2 || s.Available != 1 || len(s.Targets) != 2 || s.Rejected != nil {
				h.Errorf("got %+v", s)
			}
		},
		"the other targets are counted by reason": func(h *hub) {
			for _, name := range strings.Split("defghijk", "") {
				h.addTarget(name)
			}
			h.cordon("b")
			h.cordon("c")
			h.drain("d")
			h.pause("e")
			h.lose("f")
			h.expire("g")
			h.deleteTarget("h")
			h.setReady("i", metav1.ConditionFalse)
			h.target("j").Status = v1alpha1.SyncTargetStatus{}
			h.wait(time.Minute)
			h.place("p", count(2), on(strings.Split("abcdefghij", "")...))
			h.expect("shop@a primary")
			h.expectReady(v1alpha1.ReasonNotEnoughTargets, "1 of 2 wanted targets are chosen. Not eligible: "+
				"1 BeingDeleted, 2 Cordoned, 1 Drained, 1 Expired, 1 Lost, 1 NotReady, 1 NotSelected, 1 Paused, 1 Pending.")
			if got := h.placement("p").Status.Rejected; len(got) != 9 || !slices.Contains(got, v1alpha1.RejectedTargets{Reason: "Cordoned", Count: 2}) {
				h.Errorf("got %+v", got)
			}
		},
		"so is one that the placement is still leaving": func(h *hub) {
			h.start(count(3))
			h.place("p", count(2))
			h.settle()
			h.wait(delay)
			h.settle()
			h.place("p", count(3))
			h.expect("shop@a primary", "shop@b", "shop@c Surplus!")
			h.expectReady(v1alpha1.ReasonNotEnoughTargets, "1 StillWithdrawing")
			h.report(withdrawn, "shop@c")
			h.expect("shop@a primary", "shop@b", "shop@c")
		},
		"a workspace without targets": func(h *hub) {
			h.place("p", from("root:team"))
			h.expect()
			h.expectReady(v1alpha1.ReasonNotEnoughTargets, "has no SyncTarget")
		},
		"no namespace": func(h *hub) {
			h.place("p", of("none"))
			h.expect()
			h.expectReady(v1alpha1.ReasonReady, "selects no namespace")
		},
		"a reference that does not resolve withdraws nothing": func(h *hub) {
			h.start()
			h.place("p", from("root:typo"))
			h.expect("shop@a primary")
			h.expectReady(v1alpha1.ReasonWorkspaceNotFound, "root:typo")
		},
		"nor does an invalid selector": func(h *hub) {
			h.start()
			h.place("p", of())
			h.expect("shop@a primary")
			h.expectReady(v1alpha1.ReasonInvalidSelector, "spec.namespaceSelector")
		},
	}.run(t)
}

func TestAssignmentNamesAreValidAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, slot := range [][3]string{
		{"a-b", "root", "c"}, {"a", "root", "b-c"}, {"a", "root:team", "b-c"},
		{"a", "root", strings.Repeat("x.", 126) + "y"}, {"a", "root", strings.Repeat("x.", 126) + "z"},
	} {
		name := schedule.AssignmentName(slot[0], v1alpha1.TargetReference{Workspace: slot[1], Name: slot[2]})
		if problems := validation.IsDNS1123Subdomain(name); len(problems) > 0 || seen[name] {
			t.Errorf("%q is taken or invalid: %v", name, problems)
		}
		seen[name] = true
	}
}
