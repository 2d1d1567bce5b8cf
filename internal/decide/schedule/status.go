package schedule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// whyItStays completes "The placement stays on target T, ...".
var whyItStays = map[retention.Reason]string{
	retention.HoldsState:      "because it holds state. No data moves; set statefulPolicy to Recreate to start afresh elsewhere",
	retention.NoOtherTarget:   "because no other target is eligible",
	retention.NothingSelected: "because spec.locationSelectors match no target",
	retention.EvictionOff:     "whose evictionPolicy is Never. Drain it to move the placement",
	retention.MassLoss:        "which was lost together with most others. Drain it to move the placement",
	retention.PlacedOnAll:     "because a placement on all targets does not fail over",
}

// report writes the Placement's status.
func (p *planner) report(r *request, ch choice) {
	status := &r.Status
	status.Namespaces, status.Chosen, status.Available = int32(len(r.namespaces)), int32(len(ch.chosen)), 0
	status.Targets, status.Rejected = nil, nil
	for _, c := range slices.SortedFunc(slices.Values(ch.chosen), func(a, b *candidate) int { return compareRefs(a.ref, b.ref) }) {
		if c.available(len(r.namespaces)) {
			status.Available++
		}
		if !r.all() {
			status.Targets = append(status.Targets, v1alpha1.ChosenTarget{TargetReference: c.ref, HoldsState: c.exit.HoldsState})
		}
	}
	failed := p.diagnose(r, ch)
	if failed != nil {
		for _, why := range slices.Sorted(maps.Keys(ch.rejected)) {
			status.Rejected = append(status.Rejected, v1alpha1.RejectedTargets{Reason: string(why), Count: int32(ch.rejected[why])})
		}
	}
	message := "The placement has the targets that it wants."
	if len(r.namespaces) == 0 {
		message = "The placement has the targets that it wants, but selects no namespace."
	}
	setReady(r.Placement, failed, message)
}

func (p *planner) diagnose(r *request, ch choice) *problem {
	for _, c := range ch.chosen {
		if why, stuck := whyItStays[c.verdict(retention.ReplacementNone).Reason()]; stuck {
			return &problem{v1alpha1.ReasonCannotMove, fmt.Sprintf("The placement stays on target %s (%s), %s.", c.ref, c.trouble(), why)}
		}
	}
	if len(ch.chosen) < r.count() {
		return &problem{v1alpha1.ReasonNotEnoughTargets,
			fmt.Sprintf("%d of %d wanted targets are chosen. %s", len(ch.chosen), r.count(), explain(r, ch.rejected))}
	}
	if moving := p.movingPods(ch); moving != nil {
		return moving
	}
	for _, c := range ch.dropped {
		if c.rank == rankLeaving {
			return &problem{v1alpha1.ReasonMoving,
				fmt.Sprintf("The placement is leaving target %s (%s). Its copies there stay until it is available elsewhere.", c.ref, c.trouble())}
		}
	}
	for _, c := range ch.chosen {
		if !c.target.healthy() {
			return &problem{v1alpha1.ReasonTargetNotReady, fmt.Sprintf("Target %s does not answer. Its copies keep running.", c.ref)}
		}
	}
	if c := ch.closed; c != nil {
		return &problem{v1alpha1.ReasonTargetNotReady,
			fmt.Sprintf("A new namespace waits for target %s (%s), which has the placement's others.", c.ref, c.target.closed())}
	}
	return r.askedForMore()
}

// trouble names, in a word, the cause that a target has to lose its placement.
func (c *candidate) trouble() string {
	switch {
	case c.exit.TargetDeleted:
		return "deleted"
	case c.exit.Drained:
		return "drained"
	case c.exit.Unwanted != "":
		return "no longer selected"
	}
	return strings.ToLower(string(c.exit.Heartbeat))
}

func explain(r *request, rejected map[Rejection]int) string {
	if len(r.located) == 0 {
		return "The workspace has no SyncTarget: add one, or set spec.locationWorkspace."
	}
	if len(rejected) == 0 {
		return "The workspace has no other SyncTarget."
	}
	var counts []string
	for _, why := range slices.Sorted(maps.Keys(rejected)) {
		counts = append(counts, fmt.Sprintf("%d %s", rejected[why], why))
	}
	return "Not eligible: " + strings.Join(counts, ", ") + "."
}

func setReady(placement *v1alpha1.Placement, failed *problem, otherwise string) {
	if failed == nil {
		failed = &problem{v1alpha1.ReasonReady, otherwise}
	}
	conditions.SetReady(&placement.Status.Conditions, placement.Generation, failed.reason, failed.message)
	placement.Status.ObservedGeneration = placement.Generation
}
