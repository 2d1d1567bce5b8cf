package runner

import (
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// surveyMemory is how long a missing original counts towards the brake. A loss
// that shows a kind at a time is then judged as a whole.
const surveyMemory = time.Minute

// surveyor remembers, by the UID of the copy, when originals were found missing.
// Only the survey chore uses it.
type surveyor map[types.UID]time.Time

// survey counts, over the whole target, the copies whose originals are missing
// unseen, and hands each of them the count.
func (r *Runner) survey() error {
	if !r.cachesSettled() {
		return errAgain
	}
	var missing []*step
	present := map[types.UID]bool{}
	for _, b := range r.allBindings() {
		ns := r.surroundings.locate(b.namespace)
		if ns == nil {
			continue
		}
		for _, l := range r.allLanes() {
			for _, o := range l.copies.List(ns.GetName()) {
				s := &step{Runner: r, view: b.view(), lane: l, binding: b, name: o.GetName(), entry: b.peek(objectKey{l.kind, o.GetName()})}
				if s.see(o); s.existing == nil || translate.OrphanReason(o) != "" {
					continue
				}
				present[o.GetUID()] = true
				if s.stateOf(r.source.Originals.Get(l.kind, b.namespace, s.name)) != retention.OriginalUncached {
					delete(r.surveyor, o.GetUID())
					continue
				}
				missing = append(missing, s)
				if s.assignment.NamespaceTombstone() == nil {
					r.surveyor[o.GetUID()] = time.Now()
				}
			}
		}
	}

	maps.DeleteFunc(r.surveyor, func(_ types.UID, at time.Time) bool { return time.Since(at) > surveyMemory })
	for uid := range r.surveyor {
		present[uid] = true
	}
	result := &retention.Survey{Missing: len(r.surveyor), Total: len(present)}
	for _, s := range missing {
		if s.entry.survey == nil {
			s.binding.locked(func() { s.binding.entry(objectKey{s.lane.kind, s.name}).survey = result })
			s.lane.enqueue(s.binding, s.name)
		}
	}
	return nil
}

// cachesSettled reports whether every cache of the target is filled, or known to fail.
func (r *Runner) cachesSettled() bool {
	for _, w := range r.watches() {
		if !w.cache.Synced() && w.cache.Err(r.Target().HeartbeatTimeout()) == nil {
			return false
		}
	}
	return true
}
