package watchcache

import (
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// maxLag bounds the wait for a write to show in a cache. It never shows if the
// object was deleted again while the watch was down.
const maxLag = 5 * time.Second

// Written remembers a write, so that its author does not act on a cache that
// has yet to show it. The zero value remembers none.
type Written struct {
	version string
	at      time.Time
}

// Wrote records a write that has just given an object that resource version.
func Wrote(resourceVersion string) Written { return Written{resourceVersion, time.Now()} }

// Awaited reports whether the cache may still be behind the write, given the resource
// versions that it has shown of the object. Once one of them has caught up, the write is forgotten.
func (w *Written) Awaited(shown ...string) bool {
	if time.Since(w.at) > maxLag {
		return false
	}
	for _, version := range shown {
		if order, err := resourceversion.CompareResourceVersion(version, w.version); version != "" && (err != nil || order >= 0) {
			*w = Written{}
			return false
		}
	}
	return true
}
