package overrides

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

type objectKey struct {
	kind *translate.Kind
	name string
}

// census remembers which rules match each of a namespace's originals, so that a change costs the reading of that one object.
// Only changed is shared with other goroutines than the namespace's reconcile.
type census struct {
	// specs identifies the Overrides that set was compiled from.
	specs []string
	set   *override.Set
	// kinds are those that have been counted.
	kinds   []*translate.Kind
	matches map[objectKey][]override.Match

	mu      sync.Mutex
	changed sets.Set[objectKey]
}

// note takes a change of an original, and reports whether it can alter a count. Most are of a status, and cannot.
func (c *census) note(kind *translate.Kind, change watchcache.Change) bool {
	if old, o := change.Old, change.New; old != nil && o != nil && old.GetGeneration() == o.GetGeneration() && isSent(kind, old) == isSent(kind, o) &&
		maps.Equal(old.GetLabels(), o.GetLabels()) && reflect.DeepEqual(old.Object["spec"], o.Object["spec"]) {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changed.Insert(objectKey{kind, change.Object().GetName()})
	return true
}

func isSent(kind *translate.Kind, o *translate.Object) bool {
	return o != nil && !kind.NeverSent(o) && !translate.Detached(o)
}

// update reads the originals that have changed, or all that a rule can reach if the Overrides or the kinds have.
func (c *census) update(store *originals.Store, namespace string, overrides []v1alpha1.Override, kinds []*translate.Kind) {
	c.mu.Lock()
	due := c.changed
	c.changed = sets.New[objectKey]()
	c.mu.Unlock()

	var specs []string
	for i := range overrides {
		specs = append(specs, fmt.Sprint(overrides[i].UID, "/", overrides[i].Generation))
	}
	if slices.Sort(specs); !slices.Equal(specs, c.specs) {
		c.specs, c.set, c.matches = specs, override.Compile(overrides), nil
	}
	kinds = slices.DeleteFunc(slices.Clone(kinds), func(k *translate.Kind) bool { return !c.set.Reaches(k) })
	if c.matches == nil || !slices.Equal(kinds, c.kinds) {
		c.kinds, c.matches = kinds, map[objectKey][]override.Match{}
		for _, kind := range kinds {
			for _, name := range store.Names(kind, namespace) {
				due.Insert(objectKey{kind, name})
			}
		}
	}
	for key := range due {
		if delete(c.matches, key); !slices.Contains(kinds, key.kind) {
			continue
		}
		if o := store.Get(key.kind, namespace, key.name); isSent(key.kind, o) {
			c.matches[key] = c.set.Matches(key.kind, o)
		}
	}
}

// kindOf returns nil for a resource that is not sent.
func (c *census) kindOf(resource v1alpha1.GroupResource) *translate.Kind {
	if i := slices.IndexFunc(c.kinds, func(k *translate.Kind) bool { return k.Ref() == resource }); i >= 0 {
		return c.kinds[i]
	}
	return nil
}
