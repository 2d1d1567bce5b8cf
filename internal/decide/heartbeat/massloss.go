package heartbeat

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// MassLossMinimum is the fewest targets whose loss points at the hub's side.
const MassLossMinimum = 3

// LostTogether returns the names of those of one workspace's targets that are
// part of a mass loss: over half of them, and at least MassLossMinimum, were
// lost within one timeout of each other.
//
// A target stays part of it until it answers again. Otherwise the last ones to
// reconnect after the hub's side is mended would fail over at that very moment.
func LostTogether(targets []*v1alpha1.SyncTarget) map[string]bool {
	type loss struct {
		name    string
		at      time.Time
		timeout time.Duration
	}
	together := map[string]bool{}
	var losses []loss
	seen := 0
	for _, t := range targets {
		record := Recorded(t)
		if record.State != v1alpha1.HeartbeatPending {
			seen++
		}
		if !record.Silent() {
			continue
		}
		losses = append(losses, loss{t.Name, record.LostAt, t.HeartbeatTimeout()})
		if MarkedLostTogether(t) {
			together[t.Name] = true
		}
	}

	slices.SortFunc(losses, func(a, b loss) int { return a.at.Compare(b.at) })
	for i, first := range losses {
		group := slices.DeleteFunc(slices.Clone(losses[i:]), func(l loss) bool {
			return l.at.Sub(first.at) > max(first.timeout, l.timeout)
		})
		if len(group) >= MassLossMinimum && 2*len(group) > seen {
			for _, l := range group {
				together[l.name] = true
			}
		}
	}
	return together
}

// MarkedLostTogether reports whether a target's status marks its present loss, and not an earlier one, as a mass loss.
func MarkedLostTogether(target *v1alpha1.SyncTarget) bool {
	record, mark := Recorded(target), meta.FindStatusCondition(target.Status.Conditions, v1alpha1.ConditionMassLoss)
	return record.Silent() && mark != nil && !mark.LastTransitionTime.Time.Before(record.LostAt)
}
