package mirror

import "github.com/holdfast-dev/holdfast/internal/decide/translate"

// RunsUnowned reports whether a real object runs with no original behind it, as what `kubectl delete --cascade=orphan`
// leaves does. A move would not start it on the new target.
func (k *Kind) RunsUnowned(o *Object) bool {
	if OmissionOf(o) != "" || len(o.GetOwnerReferences()) > 0 || o.GetDeletionTimestamp() != nil {
		return false
	}
	return (k == Pods && !translate.Finished(o)) || (k == ReplicaSets && translate.Replicas(o) > 0)
}
