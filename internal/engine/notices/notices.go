// Package notices finds what keeps a copy that the target has accepted from working as its original would on
// a plain cluster, where that depends on what else is on the target: its classes, and the names of its namespaces.
package notices

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
)

const maxClasses = 256

// Finder looks at one target.
type Finder struct {
	target    *target.Target
	inventory *inventory.Inventory
	bindings  *binding.Set
	originals *originals.Store
	// lacks holds, for each translate.Class that was asked about within memory, whether the target lacks it.
	lacks  *cache.LRUExpireCache
	memory time.Duration
}

// NewFinder returns a Finder that asks the target about a class at most once within memory.
func NewFinder(t *target.Target, inv *inventory.Inventory, bindings *binding.Set, store *originals.Store, memory time.Duration) *Finder {
	return &Finder{target: t, inventory: inv, bindings: bindings, originals: store, lacks: cache.NewLRUExpireCache(maxClasses), memory: memory}
}

// WarnOfClasses warns of each class that a copy names and the target lacks, unless the copy works without it, as a claim
// with a volume of its class does. It reports whether there is one: no watch tells when that arrives.
func (f *Finder) WarnOfClasses(ctx context.Context, kind *translate.Kind, want *translate.Copy, existing *translate.Object) (lacking bool) {
	if existing == nil || kind.WorksWithoutClasses(existing) {
		return false
	}
	for _, class := range want.Classes() {
		if f.lacksClass(ctx, class) {
			lacking = true
			want.Warn(v1alpha1.WarningMissingClass, fmt.Sprintf("the target has no %s %s; create it there, or name one that it has", class.Kind, class.Name))
		}
	}
	return lacking
}

// lacksClass is false if the target does not say, as under a role without the right to ask.
func (f *Finder) lacksClass(ctx context.Context, class translate.Class) bool {
	if lacks, known := f.lacks.Get(class); known {
		return lacks.(bool)
	}
	_, err := f.target.Metadata().Resource(schema.GroupResource(class.GroupResource).WithVersion("v1")).Get(ctx, class.Name, metav1.GetOptions{})
	lacks := apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err)
	f.lacks.Add(class, lacks, f.memory)
	return lacks
}

// WarnOfNames warns of the first DNS name in an original that means one of the hub's Services, and does not lead to its copy.
func (f *Finder) WarnOfNames(kind *translate.Kind, original *translate.Object, want *translate.Copy) {
	for _, service := range kind.ServiceNames(original) {
		b := f.bindings.Get(service.Namespace)
		if b == nil {
			continue
		}
		there, onHub := b.View().TargetNamespace, f.originals.Get(translate.Services, service.Namespace, service.Name)
		if there != "" && there != service.Namespace && onHub != nil && !translate.Services.NeverSent(onHub) {
			want.Warn(v1alpha1.WarningRenamedNamespace, fmt.Sprintf(
				"%[1]s.%[2]s.svc does not lead to Service %[1]s there, since namespace %[2]s is called %[3]s on the target; "+
					"within that namespace use %[1]s alone, or else a namespace whose name is free there", service.Name, service.Namespace, there))
			return
		}
	}
}

// SelectsAny reports whether a selector matches one of Holdfast's namespaces on the target.
func (f *Finder) SelectsAny(selector *metav1.LabelSelector) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return false
	}
	for _, ns := range f.inventory.Namespaces.List("") {
		if parsed.Matches(labels.Set(ns.GetLabels())) {
			return true
		}
	}
	return false
}
