package mirrors

import (
	"cmp"
	"errors"
	"slices"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
)

func (m *Mirrors) share() mirror.Share {
	return m.hub.shelves.share(m.ref, m.target.SyncTarget().MaxMirrors())
}

// rank orders kinds by their claim to room. Owners come first, since their dependents cannot do without them.
func rank(kind *mirror.Kind) int {
	switch kind {
	case mirror.Events:
		return 2
	case mirror.Pods:
		return 1
	}
	return 0
}

// allot queues what there is now room for, and has mirrors shed where there are too many, or where events stand in the way.
func (m *Mirrors) allot(troubles []trouble) {
	room, needy := m.share().Room(), 0
	for _, t := range troubles {
		if !errors.Is(t.err, errNoRoom) {
			continue
		}
		if t.kind != mirror.Events {
			needy++
		}
		if room > 0 {
			m.enqueue(t.key)
			room--
			needy = max(needy-1, 0)
		}
	}
	m.starved.Store(needy > 0)
	if room < 0 || needy > 0 {
		m.shed(max(-room, 0), needy)
	}
}

// shed picks excess mirrors of any kind to go, and then up to more events. Its order is fixed, so that
// a review picks again those that the last one picked and that have yet to go.
func (m *Mirrors) shed(excess, more int) {
	var records []*record
	for _, f := range m.allFeeds() {
		if f.kind == mirror.Events || excess > 0 {
			records = append(records, slices.DeleteFunc(m.hub.shelves.list(m.ref, f.namespace), func(r *record) bool { return r.kind != f.kind })...)
		}
	}
	slices.SortFunc(records, func(a, b *record) int {
		return cmp.Or(rank(b.kind)-rank(a.kind), a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetUID(), b.GetUID()))
	})
	for i, r := range records {
		if i >= excess+more || (i >= excess && r.kind != mirror.Events) {
			return
		}
		m.locked(func() {
			if f := m.feeds[feedKey{r.kind, r.GetNamespace()}]; f != nil {
				f.entry(r.mark.Name).shed = true
			}
		})
		m.enqueue(r.key())
	}
}
