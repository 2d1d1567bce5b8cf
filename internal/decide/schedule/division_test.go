package schedule_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/divide"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

func divided(weights ...v1alpha1.TargetWeight) option {
	return func(p *v1alpha1.Placement) { p.Spec.Divide = &v1alpha1.Divide{Weights: weights} }
}

func undivided(p *v1alpha1.Placement) { p.Spec.Divide = nil }

func weight(w int32, targets ...string) v1alpha1.TargetWeight {
	return v1alpha1.TargetWeight{Selector: named(targets...), Weight: w}
}

// divisions gives the division of each target's Assignment as "a:3 b:1".
func (h *hub) divisions() map[string]string {
	found := map[string]string{}
	for _, a := range h.Assignments {
		var members []string
		if a.Spec.Division != nil {
			for _, m := range a.Spec.Division.Members {
				members = append(members, fmt.Sprintf("%s:%d", m.Name, m.Weight))
			}
		}
		found[a.Spec.TargetRef.Name] = strings.Join(members, " ")
	}
	return found
}

func TestDivision(t *testing.T) {
	const even = "a:1 b:1 c:1"
	each := func(division string) map[string]string {
		return map[string]string{"a": division, "b": division, "c": division}
	}
	// Each starts with shop divided evenly among a, b and c.
	for name, tc := range map[string]struct {
		change func(*hub)
		want   map[string]string
	}{
		"the first weight that matches": {func(h *hub) { h.place("p", divided(weight(3, "a"), weight(0, "a", "b"))) }, each("a:3 b:0 c:1")},
		"weights that are all zero":     {func(h *hub) { h.place("p", divided(weight(0, "a", "b", "c"))) }, each(even)},
		"a changed label": {func(h *hub) {
			h.start(divided(weight(5, "big")))
			h.target("b").Labels["name"] = "big"
		}, each("a:1 b:5 c:1")},
		"no divide":           {func(h *hub) { h.place("p", undivided) }, each("")},
		"a departing target":  {func(h *hub) { h.drain("a") }, each("b:1 c:1")},
		"a lost target":       {func(h *hub) { h.lose("a") }, each(even)},
		"an expired target":   {func(h *hub) { h.expire("a") }, each("b:1 c:1")},
		"one that returns":    {func(h *hub) { h.expire("a"); h.settle(); h.answer("a") }, each(even)},
		"one that is to stay": {func(h *hub) { h.target("a").Spec.EvictionPolicy = v1alpha1.EvictNever; h.expire("a") }, each(even)},
		"only weights of zero are left": {func(h *hub) {
			h.place("p", divided(weight(0, "b", "c")))
			h.expire("a")
		}, each("b:1 c:1")},
		"a mass loss": {func(h *hub) {
			h.addTarget("d")
			h.expire("a")
			h.expire("b")
			h.expire("c")
		}, map[string]string{"a": even + " d:1", "b": even + " d:1", "c": even + " d:1", "d": even + " d:1"}},
		"no member would be left": {func(h *hub) {
			for i, name := range []string{"a", "b", "c"} {
				h.silence(name, v1alpha1.HeartbeatExpired, time.Duration(i+1)*time.Hour)
			}
		}, each(even)},
		"the oldest that divides governs": {func(h *hub) {
			h.place("p", undivided)
			h.place("r", on("a"), divided(weight(2, "b")))
			h.wait(time.Second)
			h.place("q", on("a"), divided(weight(9, "b")))
		}, each("a:1 b:2 c:1")},
		"a Placement that cannot be resolved": {func(h *hub) {
			h.place("p", from("root:missing"), divided(weight(3, "a")))
			h.expire("b")
		}, each(even)},
		"one that also stops dividing": {func(h *hub) { h.place("p", from("root:missing"), undivided) }, each(even)},
		"a weight that cannot be read": {func(h *hub) { h.place("p", divided(weight(3))) }, each(even)},
		"no destination":               {func(h *hub) { h.unplace() }, each(even)},
		"a mistyped selector":          {func(h *hub) { h.place("p", of("shpo")) }, each(even)},
		"a move that stops dividing":   {func(h *hub) { h.place("p", on("c"), undivided) }, map[string]string{"a": even, "b": even, "c": ""}},
		"an ending Assignment": {func(h *hub) {
			h.drain("a")
			h.waitOut()
			h.settle()
			h.place("p", divided(weight(2, "b")))
		}, map[string]string{"a": "b:1 c:1", "b": "b:2 c:1", "c": "b:2 c:1"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, "c", "b", "a")
			h.start(all, divided())
			tc.change(h)
			h.settle()
			NewWithT(t).Expect(h.divisions()).To(Equal(tc.want))
		})
	}
}

func TestAPlacementSaysThatAnExpiredTargetsShareHasMoved(t *testing.T) {
	h := newHub(t, "a", "b", "c")
	h.start(all, divided())
	h.expire("a")
	h.settle()
	h.expectReady(v1alpha1.ReasonCannotMove, "Its share of divided replicas goes to the targets that answer")
}

func TestTooManyMembersChangeNoShare(t *testing.T) {
	g, h := NewWithT(t), newHub(t, "a", "b")
	h.start(all, divided())
	for i := range v1alpha1.MaxMembers - 1 {
		h.addTarget(fmt.Sprint("t", i))
	}
	h.Workspace = h.Tree.ByName("root")
	h.write(schedule.Plan(h.Input))
	g.Expect(h.divisions()).To(And(HaveLen(v1alpha1.MaxMembers+1), HaveEach("a:1 b:1")))
	h.expectReady(v1alpha1.ReasonTooManyTargets, "Namespace shop has 1001 targets")
}

// reportShare does a runner's part for the Deployment web, with the division that its Assignment has now.
func (h *hub) reportShare(target string, ready int32, grown bool) *v1alpha1.CopyReport {
	a := h.assignment("shop@" + target)
	a.Status.Copies = []v1alpha1.CopyReport{{
		ObjectName: deployment("web"), CopyCounts: v1alpha1.CopyCounts{Ready: ready}, Division: divide.Digest(a.Spec.Division), Grown: grown,
	}}
	return &a.Status.Copies[0]
}

func TestADividedNamespaceLeavesOnceAllHaveGrown(t *testing.T) {
	const b, c = "target root/b to have its share of deployments.apps/web available", "target root/c to have its share of deployments.apps/web available"
	// Each starts when a is drained, and b has grown.
	for name, tc := range map[string]struct {
		then func(*hub)
		want string
	}{
		"a report of the old division": {func(*hub) {}, c},
		"not grown":                    {func(h *hub) { h.reportShare("c", 3, false) }, c},
		"no report":                    {func(h *hub) { h.assignment("shop@c").Status.Copies = nil }, c},
		"grown":                        {func(h *hub) { h.reportShare("c", 4, true) }, ""},
		"omitted":                      {func(h *hub) { h.reportShare("c", 0, false).State = v1alpha1.CopyOmitted }, ""},
		"lost":                         {func(h *hub) { h.lose("c") }, ""},
		"grown, but weights change":    {func(h *hub) { h.reportShare("c", 4, true); h.place("p", divided(weight(2, "b"))) }, b},
		"the old side has no report":   {func(h *hub) { h.assignment("shop@a").Status.Copies = nil }, c},
		"the old side is not read yet": {func(h *hub) { h.reportShare("a", 0, true); h.assignment("shop@a").Status.Serving.Unknown = true }, c},
		"the old side has no ready pod": {func(h *hub) {
			h.reportShare("a", 0, true)
			h.fallsShort("shop@b", short("web", 0))
			h.fallsShort("shop@c", short("web", 0))
		}, ""},
		"made since the old side was lost": {func(h *hub) {
			h.assignment("shop@a").Status.Copies = nil
			h.expire("a")
			h.fallsShort("shop@c", v1alpha1.Shortfall{ObjectName: deployment("web"), CreatedAt: metav1.NewTime(h.Now)})
		}, ""},
		"deleted since the old side reported": {func(h *hub) {
			h.assignment("shop@b").Status.Copies, h.assignment("shop@c").Status.Copies = nil, nil
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g, h := NewWithT(t), newHub(t, "a", "b", "c")
			h.start(all, divided())
			for _, target := range []string{"a", "b", "c"} {
				h.reportShare(target, 3, true)
			}
			h.drain("a")
			g.Expect(h.plan("root").Update[0].Spec.Withdrawal.Awaited).To(Equal(b), "the first plan goes by the division that it is about to write")
			h.settle()
			h.reportShare("b", 5, true)
			tc.then(h)
			g.Expect(h.awaited()).To(Equal(tc.want))
		})
	}
}

func TestAStandbyIsAMember(t *testing.T) {
	h := newHub(t, "a", "b", "c")
	h.start(count(2), divided())
	h.drain("a")
	h.expect("shop@a primary Drained?", "shop@b", "shop@c standby")
	NewWithT(t).Expect(h.divisions()).To(HaveEach("b:1 c:1"))
}

func TestATargetKeepsAShareThatIsHeld(t *testing.T) {
	h := newHub(t, "a", "b")
	h.place("q", on("a"))
	h.start(on("b"), divided())
	h.reportShare("a", 5, true)
	h.reportShare("b", 5, true)
	h.place("p", from("root:missing"))
	h.place("q", on("b"))
	NewWithT(t).Expect(h.awaited()).To(Equal("its share of the replicas to be given to other targets"))
}

func TestAClusterHubDoesNotDivide(t *testing.T) {
	clusterStories{"a Placement from before it was one": func(h *clusterHub) {
		h.start(divided())
		h.assignment("shop@a").Spec.Division = &v1alpha1.Division{Members: []v1alpha1.Member{{TargetReference: ref("a"), Weight: 1}}}
		h.expect("shop@a primary")
		h.expectReady(v1alpha1.ReasonOneTargetOnly, "Remove spec.divide")
		NewWithT(h).Expect(h.assignment("shop@a").Spec.Division).To(BeNil())
	}}.run(t)
}
