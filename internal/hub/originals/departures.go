package originals

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// keptDepartures bounds each of the two memories below to about 3 MiB.
const keptDepartures = 16384

// noteDeparture remembers how an original went. Every replica sees that, and
// any of them may own the target by the time that its copy can be reached.
func (s *Store) noteDeparture(c watchcache.Change) {
	switch {
	case c.New != nil:
	case translate.Detached(c.Old):
		s.detached.Add(c.Old.GetUID(), nil)
	case !c.Listed:
		s.deleted.Add(c.Old.GetUID(), nil)
	}
}

// WentDetached reports whether an original had been told to stay on the hub when it went.
func (s *Store) WentDetached(uid types.UID) bool {
	_, known := s.detached.Get(uid)
	return known
}

// SeenDeleted reports whether a watch saw an original deleted. That may have been in a removal.
func (s *Store) SeenDeleted(uid types.UID) bool {
	_, known := s.deleted.Get(uid)
	return known
}
