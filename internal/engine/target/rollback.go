package target

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// Rollbacks notices that a target has been restored from a backup. The watches do not: one that resumes
// from a version in the target's future delivers nothing, and the caches go on showing what is gone.
type Rollbacks struct {
	Target *Target

	mu sync.Mutex
	// highest is the latest resource version that a watch has shown, and witness the latest version of an object that still exists.
	highest string
	witness witness
	// doubted holds both as they were when the link failed, until Check has passed.
	doubted *doubted
}

type witness struct {
	resource                 schema.GroupVersionResource
	namespace, name, version string
}

type doubted struct {
	highest string
	witness witness
}

// Note takes a change that a watch of the target has seen.
func (r *Rollbacks) Note(resource schema.GroupVersionResource, c watchcache.Change) {
	o := c.Object()
	seen := witness{resource, o.GetNamespace(), o.GetName(), o.GetResourceVersion()}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.highest == "" || watchcache.AtLeast(seen.version, r.highest) {
		r.highest = seen.version
	}
	if c.New != nil && (r.witness.version == "" || watchcache.AtLeast(seen.version, r.witness.version)) {
		r.witness = seen
	} else if seen.version = r.witness.version; c.New == nil && seen == r.witness {
		r.witness = witness{}
	}
}

// Doubt says that the target does not answer, as it does not while it is being restored.
func (r *Rollbacks) Doubt() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.doubted == nil && r.highest != "" {
		r.doubted = &doubted{r.highest, r.witness}
	}
}

// Check spoils the target's State, so that its runner is replaced, unless the target still has the history that the caches had before the doubt.
func (r *Rollbacks) Check(ctx context.Context) error {
	r.mu.Lock()
	before := r.doubted
	r.mu.Unlock()
	if before == nil {
		return nil
	}
	same, err := r.sameHistory(ctx, before)
	if err != nil {
		return err
	}
	r.mu.Lock()
	r.doubted = nil
	r.mu.Unlock()
	if !same {
		log.FromContext(ctx).Info("Reading the target afresh, since it may have been restored")
		r.Target.gate.update(func(s *State) { s.Spoiled = true })
	}
	return nil
}

func (r *Rollbacks) sameHistory(ctx context.Context, before *doubted) (bool, error) {
	w := before.witness
	if w.version == "" {
		_, now, err := r.Target.GetAt(ctx, Namespaces, "", metav1.NamespaceSystem)
		return watchcache.AtLeast(now, before.highest), err
	}
	objects := r.Target.Metadata().Resource(w.resource).Namespace(w.namespace)
	shows := func(list *metav1.PartialObjectMetadataList) bool {
		return len(list.Items) == 1 && list.Items[0].ResourceVersion == w.version
	}
	list, err := objects.List(ctx, named(w.name))
	if err == nil && watchcache.AtLeast(list.ResourceVersion, before.highest) && !shows(list) {
		// It has changed since. The target may still be able to show that it was once as the cache had it.
		then := named(w.name)
		then.ResourceVersion, then.ResourceVersionMatch = before.highest, metav1.ResourceVersionMatchExact
		list, err = objects.List(ctx, then)
	}
	if expired(err) || apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return watchcache.AtLeast(list.ResourceVersion, before.highest) && shows(list), nil
}
