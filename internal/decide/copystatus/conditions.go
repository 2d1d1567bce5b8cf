package copystatus

import (
	"fmt"
	"slices"
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/divide"
	"github.com/holdfast-dev/holdfast/internal/decide/sides"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// setConditions keeps the conditions of one copy from saying more than holds on every target.
func (m Merge) setConditions(status fields, reports []targetReport) {
	find := func(is func(targetReport) bool) *targetReport {
		if i := slices.IndexFunc(reports, is); i >= 0 {
			return &reports[i]
		}
		return nil
	}
	// Several are not named, or the status would be written again for each that catches up.
	where := func(is func(targetReport) bool) string {
		switch those := slices.DeleteFunc(slices.Clone(reports), func(r targetReport) bool { return !is(r) }); len(those) {
		case 0:
			return ""
		case 1:
			return "target " + those[0].target
		}
		return "some targets, which `holdfast get` shows"
	}
	custom := isCustom(m.Kind)
	for _, name := range healthConditions {
		lacking := where(func(r targetReport) bool { return !slices.Contains(r.Holds, name) || (custom && m.behind(r)) })
		if lacking != "" && condition(status, name)["status"] == "True" {
			m.set(status, name, "False", "WaitingForTarget", fmt.Sprintf("It is not %s on %s.", name, lacking))
		}
	}
	if m.Divided && m.Kind == translate.Deployments {
		m.showLostShare(status)
	}
	says := func(r *targetReport) string { return fmt.Sprintf("Target %s: %s", r.target, r.Message) }
	behind, stalled := where(m.behind), find(m.stalled)
	switch {
	case custom && stalled != nil && status["conditions"] != nil:
		m.set(status, v1alpha1.ConditionStalled, "True", "StalledOnTarget", says(stalled))
	case m.Kind != translate.Deployments:
	case stalled != nil:
		m.set(status, "Progressing", "False", "ProgressDeadlineExceeded", says(stalled))
	case behind != "" && condition(status, "Progressing")["reason"] == "NewReplicaSetAvailable":
		m.set(status, "Progressing", "True", "ReplicaSetUpdated", "It has yet to roll out on "+behind+".")
	}
	if refused := find(func(r targetReport) bool { return r.State == v1alpha1.CopyRefused }); refused != nil && m.Kind.Workload {
		m.set(status, "ReplicaFailure", "True", "SyncFailed", says(refused))
	}
}

// showLostShare takes Available from a divided Deployment that has too few pods without those of a lost target.
func (m Merge) showLostShare(status fields) {
	if slices.ContainsFunc(m.Sides, (*sides.Side).Lost) && condition(status, "Available")["status"] == "True" &&
		nested.At[int64](status, "availableReplicas") < divide.FewestAvailable(m.Original) {
		m.set(status, "Available", "False", "MinimumReplicasUnavailable", "Too few replicas are available without those of a lost target, which `holdfast get` shows.")
	}
}

// set gives a status a condition. Its times are the original's for as long as that says the same, so that it is not written again.
func (m Merge) set(status fields, name, value, reason, message string) {
	c := condition(status, name)
	if c == nil {
		c = fields{"type": name}
		status["conditions"] = append(nested.At[[]any](status, "conditions"), c)
	}
	c["status"], c["reason"], c["message"], c["lastTransitionTime"] = value, reason, message, m.Now.UTC().Format(time.RFC3339)
	if stored := condition(translate.StatusOf(m.Original), name); stored["status"] == value && stored["lastTransitionTime"] != nil {
		c["lastTransitionTime"] = stored["lastTransitionTime"]
	}
	if _, has := c["lastUpdateTime"]; has {
		c["lastUpdateTime"] = c["lastTransitionTime"]
	}
}
