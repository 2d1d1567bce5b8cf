package model

import (
	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
)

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
func (r runner) send(a *v1alpha1.Assignment, s *space, k key, o original) bool {
	if k.name == jobName && !r.admitRun(a, s.copies[k.name], k, o) {
		return true
	}
	if k.stateful() && !o.held {
		if r.originals[k] != o {
			return false
		}
		o.held = true
		r.originals[k] = o
	}
	c := s.copies[k.name]
	if c == nil {
		r.judgeCreate(r.cluster, k, o, a)
		c = &running{
			original: o.uid, assignment: a.UID, version: o.version, stamp: r.newStamp(), serves: k.name == jobName,
			tenant: a.Namespace, namespace: r.uidOf(k.namespace), madeAt: r.step, takenUpAt: r.step, askedAt: r.assignedAt[a.UID],
		}
		s.copies[k.name] = c
		r.update(a, k, o, c)
		return false
	}
	facts := retention.Facts{Hub: retention.HubNormal, Restored: r.restored(a, c) || c.original != o.uid, Stateful: k.stateful()}
	if c.orphan {
		facts.Copy = retention.CopyOrphan
	}
	if retention.Decide(facts).Action() == retention.Adopt {
		r.reached["adoption"]++
		c.original, c.assignment, c.stamp, c.orphan, c.takenUpAt = o.uid, a.UID, r.newStamp(), false, r.step
	}
	r.update(a, k, o, c)
	return c.ready == c.replicas || k.name == jobName
}

func (r runner) update(a *v1alpha1.Assignment, k key, o original, c *running) {
	c.version = o.version
	if share := r.shape(a, k, o, c); k.workload() {
		noteReport(a, reportOf(k, o, c, share))
	}
}

// admitRun reports whether a Job may be sent here, and keeps its record and its outcome. Each write to the hub fails if the cache is behind.
func (r runner) admitRun(a *v1alpha1.Assignment, c *running, k key, o original) bool {
	if r.originals[k] != o {
		return false
	}
	w := a.Spec.Withdrawal
	run := retention.Run{
		Finished: o.finished, HasCopy: c != nil, Primary: a.Spec.Primary, NamespaceFound: true,
		StartsHere: a.Spec.Primary && (w == nil || (w.Replaced && w.Move == "")),
	}
	if o.runOn == r.target.Name {
		run.Record = retention.RecordedHere
	} else if o.runOn != "" {
		run.Record = retention.RecordedElsewhere
	}
	next := run.Next()
	sends := next == retention.SendRun || next == retention.RecordRun
	if sends {
		o.runOn = r.target.Name
	}
	o.finished = o.finished || next == retention.LookForCopy || (sends && c != nil && !c.serves)
	r.originals[k] = o
	return sends
}

// retire deals with a copy that is no longer to be updated, and reports whether that is done.
func (r runner) retire(a *v1alpha1.Assignment, s *space, k key, cached retention.Original, exit retention.Exit) bool {
	o, exists := r.originals[k]
	c := s.copies[k.name]
	facts := retention.Facts{Hub: retention.HubNormal, Original: r.stateOf(a, c, o, exists, r.omits(r.overrides, k)), Restored: r.restored(a, c), Stateful: k.stateful(), Exit: exit}
	switch {
	case facts.Original != cached:
		r.reached["cache disagrees with the hub"]++
		facts.Original = retention.OriginalUncached
	case cached != retention.OriginalUncached:
	case a.NamespaceTombstone() != nil && !facts.Restored:
		facts.Original = retention.OriginalDeleted
	default:
		facts.Original, facts.Survey = retention.OriginalMissing, retention.Survey{Missing: 1, Total: len(s.copies)}
	}
	return r.carryOut(retention.Decide(facts), s, k, a)
}

func (r runner) carryOut(v retention.Verdict, s *space, k key, a *v1alpha1.Assignment) bool {
	switch v.Action() {
	case retention.Delete:
		r.judgeDelete(r.cluster, s, k, a)
		r.reached["delete: "+string(v.Reason())]++
		delete(s.copies, k.name)
	case retention.Orphan:
		r.reached["orphan: "+string(v.Reason())]++
		s.copies[k.name].orphan = true
	case retention.LeaveRunning:
		r.reached["left running"]++
	default:
		return false
	}
	return true
}
