package mirrors

import (
	"maps"
	"sync"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// deletion is the last state of a mirror Pod that someone has deleted on the hub.
type deletion struct {
	*record
	// done is true once the real Pod has been deleted too. The lock of deletions guards it.
	done bool
}

// deletions remembers deleted mirror Pods until the real Pod has followed, or is found to stay. The mirror
// itself cannot serve for that: the hub removes it at once if the deletion is forced or the Pod has
// finished, and it would then be made again while the deletion is on its way to the target.
type deletions struct {
	// requests is the queue whose workers carry deletions to the target.
	requests *queue.Queue[key]

	mu    sync.Mutex
	byKey map[key]*deletion
}

func newDeletions(requests *queue.Queue[key]) *deletions {
	return &deletions{requests: requests, byKey: map[key]*deletion{}}
}

// note records and queues the deletion of a mirror Pod, if it has been deleted by anyone but Holdfast.
func (ds *deletions) note(r *record) {
	if r.GetDeletionTimestamp() == nil || r.mark.Retired {
		return
	}
	ds.mu.Lock()
	ds.byKey[r.key()] = &deletion{record: r}
	ds.mu.Unlock()
	ds.requests.Add(r.key())
}

// pending returns the deletion of that name that has yet to reach the target, or nil.
func (ds *deletions) pending(k key) *deletion {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if d := ds.byKey[k]; d != nil && !d.done {
		return d
	}
	return nil
}

// complete records that the real Pod has been deleted.
func (ds *deletions) complete(d *deletion) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	d.done = true
}

// dismiss forgets a deletion that leaves the real Pod alone. A later one of the same name stays.
func (ds *deletions) dismiss(d *deletion) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.byKey[d.key()] == d {
		delete(ds.byKey, d.key())
	}
}

// underWay reports whether a cached real Pod, which may be nil, may be about to go although the cache does not
// show that yet. It queues a pending deletion again, and forgets a completed one that the cache has caught up with.
func (ds *deletions) underWay(k key, pod *mirror.Object) bool {
	ds.mu.Lock()
	d := ds.byKey[k]
	underWay := d != nil && pod != nil && pod.GetUID() == d.mark.UID && pod.GetDeletionTimestamp() == nil
	pending := d != nil && !d.done
	if !pending && !underWay {
		delete(ds.byKey, k)
	}
	ds.mu.Unlock()
	if pending {
		ds.requests.Add(k)
	}
	return underWay
}

// keepOnly forgets the deletions in namespaces that have left the target.
func (ds *deletions) keepOnly(placed map[string]Placed) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	maps.DeleteFunc(ds.byKey, func(k key, _ *deletion) bool {
		_, stays := placed[k.namespace]
		return !stays
	})
}
