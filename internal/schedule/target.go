package schedule

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/heartbeat"
)

// firstContact is how long a first choice waits for a new target to connect and
// say which locators it holds. It is short: a dead target must not delay others.
const firstContact = 3 * time.Second

// rejection is why a target cannot be chosen, as a Placement's status counts it.
type rejection string

const (
	notSelected      rejection = "NotSelected"
	beingDeleted     rejection = "BeingDeleted"
	drained          rejection = "Drained"
	cordoned         rejection = "Cordoned"
	paused           rejection = "Paused"
	notReady         rejection = "NotReady"
	missingAPIs      rejection = "MissingAPIs"
	stillWithdrawing rejection = "StillWithdrawing"
)

type target struct {
	*v1alpha1.SyncTarget
	ref      v1alpha1.TargetReference
	load     int
	drained  bool
	massLoss bool
	// heartbeat is the recorded state, but Lost for as long as a mass loss could still emerge.
	heartbeat v1alpha1.HeartbeatState
}

func (p *planner) readTargets() {
	p.targets = map[v1alpha1.TargetReference]*target{}
	byHome := map[string][]*v1alpha1.SyncTarget{}
	for i := range p.Targets {
		byHome[p.Targets[i].Namespace] = append(byHome[p.Targets[i].Namespace], &p.Targets[i])
	}
	for home, targets := range byHome {
		w := p.Tree.ByHome(home)
		if w == nil {
			continue
		}
		together := heartbeat.LostTogether(targets)
		for _, st := range targets {
			record := heartbeat.Recorded(st)
			t := &target{
				SyncTarget: st,
				ref:        v1alpha1.TargetReference{Workspace: w.Spec.Path, Name: st.Name},
				drained:    st.Spec.EvictAfter != nil && p.passed(st.Spec.EvictAfter.Time),
				massLoss:   together[st.Name],
				heartbeat:  record.State,
			}
			if record.State == v1alpha1.HeartbeatExpired && len(targets) >= heartbeat.MassLossMinimum &&
				!p.passed(record.LostAt.Add(st.HeartbeatTimeout())) {
				t.heartbeat = v1alpha1.HeartbeatLost
			}
			p.targets[t.ref] = t
		}
	}
}

func (t *target) healthy() bool { return t != nil && t.heartbeat == v1alpha1.HeartbeatHealthy }

// closed returns why the target takes no new namespace, even of a placement that has chosen it.
func (t *target) closed() rejection {
	switch {
	case t.DeletionTimestamp != nil:
		return beingDeleted
	case t.drained:
		return drained
	case t.Spec.Unschedulable:
		return cordoned
	case !t.healthy():
		return rejection(t.HeartbeatState())
	}
	return ""
}

// ineligible returns why a placement that needs those resources cannot choose the target.
func (t *target) ineligible(needs []v1alpha1.GroupResource) rejection {
	if why := t.closed(); why != "" {
		return why
	}
	if t.Spec.Paused {
		return paused
	}
	if !meta.IsStatusConditionTrue(t.Status.Conditions, v1alpha1.ConditionReady) {
		return notReady
	}
	if !t.Accepts(needs...) {
		return missingAPIs
	}
	return ""
}

// connecting reports whether the target is new, and has neither answered nor failed yet.
func (p *planner) connecting(t *target) bool {
	ready := meta.FindStatusCondition(t.Status.Conditions, v1alpha1.ConditionReady)
	return (ready == nil || ready.Reason == v1alpha1.ReasonConnecting) && !p.passed(t.CreationTimestamp.Add(firstContact))
}
