package mirrors

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// dependents records which real objects refer to which others, as their owner or as an event's
// subject. A mirror may have to wait for its owner's, and this is how it is found again.
type dependents struct {
	mu sync.Mutex
	// byUID holds those that refer to a UID of the target, and byKey the UIDs that each of them refers to.
	byUID map[types.UID]map[key]bool
	byKey map[key][]types.UID
}

func newDependents() *dependents {
	return &dependents{byUID: map[types.UID]map[key]bool{}, byKey: map[key][]types.UID{}}
}

// set replaces the UIDs that an object refers to. With none, the object is forgotten.
func (d *dependents) set(k key, uids []types.UID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, uid := range d.byKey[k] {
		if delete(d.byUID[uid], k); len(d.byUID[uid]) == 0 {
			delete(d.byUID, uid)
		}
	}
	if len(uids) == 0 {
		delete(d.byKey, k)
		return
	}
	d.byKey[k] = uids
	for _, uid := range uids {
		if d.byUID[uid] == nil {
			d.byUID[uid] = map[key]bool{}
		}
		d.byUID[uid][k] = true
	}
}

// of returns the objects that refer to a UID.
func (d *dependents) of(uid types.UID) []key {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Keys(d.byUID[uid]))
}
