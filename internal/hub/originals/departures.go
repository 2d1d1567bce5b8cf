package originals

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// keptDepartures bounds each of the sets in departures to about 3 MiB.
const keptDepartures = 16384

// departures remembers, by UID, how originals left the hub. Every replica records all of
// them, since any replica may own the target by the time that the copy can be reached.
type departures struct {
	// These are separate sets, so that a flood of deletions cannot push out an entry that protects a copy or its dependents.
	detached, deleted, orphaning *lru.Cache
}

func newDepartures() departures {
	return departures{lru.New(keptDepartures), lru.New(keptDepartures), lru.New(keptDepartures)}
}

func (d departures) note(c watchcache.Change) {
	if o := c.Object(); translate.OrphansDependents(o) {
		d.orphaning.Add(o.GetUID(), nil)
	}
	switch {
	case c.New != nil:
	case translate.Detached(c.Old):
		d.detached.Add(c.Old.GetUID(), nil)
	// An original that is merely missing from a list may have been lost in a restore.
	case !c.Listed:
		d.deleted.Add(c.Old.GetUID(), nil)
	}
}

// WentDetached reports whether an original was annotated not to be sent when it left the hub. Its copy must then stay.
func (s *Store) WentDetached(uid types.UID) bool {
	_, known := s.departures.detached.Get(uid)
	return known
}

// OrphansDependents reports whether an original was deleted with the orphan policy. namesake is what has its name on
// the hub, or nil: a caller may have read that version before the store has passed it to its listeners.
func (s *Store) OrphansDependents(uid types.UID, namesake *translate.Object) bool {
	_, known := s.departures.orphaning.Get(uid)
	return known || (translate.OrphansDependents(namesake) && namesake.GetUID() == uid)
}

// SeenDeleted reports whether a watch saw an original deleted. That does not
// show that a user deleted it: package removal tells whether Holdfast was being removed.
func (s *Store) SeenDeleted(uid types.UID) bool {
	_, known := s.departures.deleted.Get(uid)
	return known
}
