package model

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

// probe asks every target, and writes its heartbeat.
func (w *world) probe() {
	for _, t := range sorted(w.targets) {
		seen, known := w.seen[t.Name]
		if seen.Awake = w.now; !known {
			seen.Since = w.now
		}
		ready := metav1.ConditionFalse
		if !w.clusters[t.Name].cut {
			seen.LastAnswer, w.heard[t.Name], ready = w.now, w.now, metav1.ConditionTrue
		}
		w.seen[t.Name] = seen
		record, _ := heartbeat.Next(t, seen, w.now)
		w.judgeHeartbeat(t, record.State)
		record.Write(t)
		meta.SetStatusCondition(&t.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionReady, Status: ready})
	}
	w.markMassLoss()
}

// runner is one pass over one target.
type runner struct {
	*world
	*cluster
	target *v1alpha1.SyncTarget
}

func (w *world) sync(name string) {
	r := runner{w, w.clusters[name], w.targets[name]}
	if r.target == nil {
		return
	}
	var unassigned []string
	for _, namespace := range namespaceNames {
		a := w.assignments[schedule.AssignmentName(namespace, v1alpha1.TargetReference{Workspace: v1alpha1.RootPath, Name: name})]
		switch {
		case a != nil:
			a.Status.State, a.Status.ObservedGeneration = r.syncAssignment(a), a.Generation
		case !r.cut && r.abandon(namespace):
			unassigned = append(unassigned, namespace)
		}
	}
	if !r.cut {
		r.target.Status.Orphans.Namespaces = unassigned
	}
}

// abandon deals with a namespace that has no Assignment, and reports whether it has copies.
func (r runner) abandon(namespace string) (located bool) {
	for _, k := range keysOf(namespace) {
		if c := r.copies[k]; c != nil {
			located = true
			if !c.orphan && !r.target.Spec.Paused && r.target.DeletionTimestamp == nil {
				r.carryOut(retention.Decide(retention.Facts{Hub: retention.HubNormal, Original: retention.OriginalUnassigned, Stateful: k.stateful()}), k, nil)
			}
		}
	}
	return located
}

func (r runner) syncAssignment(a *v1alpha1.Assignment) v1alpha1.AssignmentState {
	switch {
	case r.cut:
		return v1alpha1.AssignmentUnreachable
	case r.target.Spec.Paused:
		return v1alpha1.AssignmentPaused
	}
	exit, done := r.checkExit(a), true
	for _, k := range keysOf(a.Spec.Namespace) {
		o, cached := r.cached()[k]
		switch state := r.stateOf(a, k, o, cached); {
		case state == retention.OriginalPresent && !a.Ending():
			done = r.send(a, k, o) && done
		case r.copies[k] != nil && !r.copies[k].orphan:
			done = r.retire(a, k, state, exit) && done
		case r.copies[k] != nil:
			r.carryOut(retention.Decide(retention.Facts{Hub: retention.HubNormal, Copy: retention.CopyOrphan, Original: state, Stateful: k.stateful(), Exit: exit}), k, a)
		}
	}
	data := r.copies[key{a.Spec.Namespace, statefulName}]
	a.Status.HoldsState, a.Status.Tombstones = data != nil, nil
	for _, t := range a.Spec.Tombstones {
		if (t.Name == statefulName && (data == nil || data.orphan || data.original != t.UID)) || (done && a.Ending()) {
			a.Status.Tombstones = append(a.Status.Tombstones, v1alpha1.TombstoneStatus{UID: t.UID, State: v1alpha1.TombstoneDone})
		}
	}
	switch {
	case a.Ending() && done:
		return v1alpha1.AssignmentWithdrawn
	case a.Ending():
		return v1alpha1.AssignmentWithdrawing
	case done:
		r.served[a.UID] = true
		return v1alpha1.AssignmentAvailable
	}
	return v1alpha1.AssignmentSyncing
}

// checkExit reads again, live, what a withdrawal was committed on.
func (r runner) checkExit(a *v1alpha1.Assignment) retention.Exit {
	if !a.Committed() || a.NamespaceTombstone() != nil {
		return retention.Exit{}
	}
	data := key{a.Spec.Namespace, statefulName}
	_, stateful := r.originals[data]
	exit := retention.Exit{Committed: a.Spec.Withdrawal, HoldsState: stateful || r.copies[data] != nil}
	for _, other := range r.assignmentsOf(a.Spec.Namespace) {
		if t := r.targets[other.Spec.TargetRef.Name]; other.Ending() || t == nil || t.HeartbeatState() != v1alpha1.HeartbeatHealthy {
			continue
		}
		if exit.Replacement = retention.ReplacementPending; other.Status.State == v1alpha1.AssignmentAvailable {
			exit.Replacement = retention.ReplacementAvailable
			break
		}
	}
	return exit
}

func tombstoned(a *v1alpha1.Assignment, uid types.UID) bool {
	return slices.ContainsFunc(a.Spec.Tombstones, func(t v1alpha1.Tombstone) bool { return t.UID == uid })
}

// stateOf says what became of a copy's original, given what has its name on the hub.
func (r runner) stateOf(a *v1alpha1.Assignment, k key, o original, exists bool) retention.Original {
	c := r.copies[k]
	another := c != nil && c.original != o.uid
	switch {
	case another && (r.witnessed[c.original] || tombstoned(a, c.original)) && !c.orphan:
		return retention.OriginalDeleted
	case !exists, another && (!o.deletedAt.IsZero() || a.NamespaceTombstone() != nil):
		return retention.OriginalUncached
	case o.deletedAt.IsZero():
		return retention.OriginalPresent
	}
	return retention.OriginalDeleted
}

func (r runner) restored(a *v1alpha1.Assignment, c *running) bool {
	r.record()
	return c.assignment != a.UID || !r.ledger.Covers(c.stamp)
}

// record writes this run's stamps to the ledger. A restart before that leaves them uncovered.
func (w *world) record() {
	if w.stamp.Count > 0 && !w.ledger.Covers(w.stamp.String()) {
		w.ledger = w.ledger.With(w.stamp)
	}
}

func (w *world) newStamp() string {
	w.stamp.Count++
	return w.stamp.String()
}

// send makes or updates a copy, and reports whether it is current.
func (r runner) send(a *v1alpha1.Assignment, k key, o original) bool {
	if k.stateful() && !o.held {
		if r.originals[k] != o {
			return false
		}
		o.held = true
		r.originals[k] = o
	}
	c := r.copies[k]
	if c == nil {
		r.copies[k] = &running{original: o.uid, assignment: a.UID, version: o.version, stamp: r.newStamp()}
		return false
	}
	facts := retention.Facts{Hub: retention.HubNormal, Restored: r.restored(a, c) || c.original != o.uid, Stateful: k.stateful()}
	if c.orphan {
		facts.Copy = retention.CopyOrphan
	}
	if retention.Decide(facts).Action() == retention.Adopt {
		r.reached["adoption"]++
		c.original, c.assignment, c.stamp, c.orphan = o.uid, a.UID, r.newStamp(), false
	}
	if c.version != o.version {
		c.version, c.ready = o.version, false
	}
	return c.ready
}

// retire deals with a copy that is no longer to be updated, and reports whether that is done.
func (r runner) retire(a *v1alpha1.Assignment, k key, cached retention.Original, exit retention.Exit) bool {
	o, exists := r.originals[k]
	facts := retention.Facts{Hub: retention.HubNormal, Original: r.stateOf(a, k, o, exists), Restored: r.restored(a, r.copies[k]), Stateful: k.stateful(), Exit: exit}
	switch {
	case facts.Original != cached:
		r.reached["cache disagrees with the hub"]++
		facts.Original = retention.OriginalUncached
	case cached != retention.OriginalUncached:
	case a.NamespaceTombstone() != nil && !facts.Restored:
		facts.Original = retention.OriginalDeleted
	default:
		facts.Original, facts.Survey = retention.OriginalMissing, retention.Survey{Missing: 1, Total: len(r.copies)}
	}
	return r.carryOut(retention.Decide(facts), k, a)
}

func (r runner) carryOut(v retention.Verdict, k key, a *v1alpha1.Assignment) bool {
	switch v.Action() {
	case retention.Delete:
		r.judgeDelete(r.cluster, k, a)
		r.reached["delete: "+string(v.Reason())]++
		delete(r.copies, k)
	case retention.Orphan:
		r.reached["orphan: "+string(v.Reason())]++
		r.copies[k].orphan = true
	case retention.LeaveRunning:
		r.reached["left running"]++
	default:
		return false
	}
	return true
}

// rollOut is the work of a target's own controllers, which need no link.
func (c *cluster) rollOut() {
	for _, workload := range c.copies {
		workload.ready = true
	}
}
