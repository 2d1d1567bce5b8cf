package copies

import (
	"iter"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// surveyMemory is how long a missing original counts towards the brake. A loss
// that shows one kind at a time is then judged as a whole.
const surveyMemory = time.Minute

// surveyor takes surveys. A survey counts, over the whole target, the copies whose originals have gone
// without being seen to be deleted. If that is most of them, package retention brakes, and deletes none.
type surveyor struct {
	inventory *inventory.Inventory
	bindings  *binding.Set
	lanes     *lanes
	steps     *stepper
	// missedAt holds, by the UID of the copy, when its original was last found missing. Surveys never overlap, so it needs no lock.
	missedAt map[types.UID]time.Time
}

// survey counts, and hands the result to each copy that waits for it.
func (sv *surveyor) survey() error {
	if !sv.inventory.Settled() {
		return queue.ErrAgain
	}
	lanes, counted := sv.lanes.all(), map[types.UID]bool{}
	var unsurveyed []*step
	for s := range sv.copies(lanes) {
		uid := s.existing.GetUID()
		counted[uid] = true
		if s.stateOf(s.original) != retention.OriginalUncached {
			delete(sv.missedAt, uid)
			continue
		}
		if s.before.Survey == nil {
			unsurveyed = append(unsurveyed, s)
		}
		if s.Assignment.NamespaceTombstone() == nil {
			sv.missedAt[uid] = time.Now()
		}
	}

	maps.DeleteFunc(sv.missedAt, func(_ types.UID, at time.Time) bool { return time.Since(at) > surveyMemory })
	for uid := range sv.missedAt {
		counted[uid] = true
	}
	result := &retention.Survey{Missing: len(sv.missedAt), Total: len(counted)}
	for _, s := range unsurveyed {
		s.binding.Edit(s.key(), func(e *binding.Entry) { e.Survey = result })
		lanes[s.kind].enqueue(s.binding, s.name)
	}
	return nil
}

// copies yields a step, which is only to be read, for each cached copy that has an Assignment and is no orphan.
func (sv *surveyor) copies(lanes laneSet) iter.Seq[*step] {
	return func(yield func(*step) bool) {
		for _, b := range sv.bindings.All() {
			ns := sv.inventory.Locate(b.Assignment())
			if ns == nil {
				continue
			}
			for kind, l := range lanes {
				for _, o := range l.copies.List(ns.GetName()) {
					s := sv.steps.newStep(l, b, o.GetName(), b.View(), b.Peek(binding.Key{Kind: kind, Name: o.GetName()}))
					if s.see(o); s.existing != nil && !s.isOrphan() && !yield(s) {
						return
					}
				}
			}
		}
	}
}
