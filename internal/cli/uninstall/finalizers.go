package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

const pageSize = 500

// removeFinalizers goes on past a kind or an object that fails, and returns all the errors.
// It also returns the namespaced kinds without those that can no longer be read.
func (u *uninstaller) removeFinalizers(ctx context.Context, namespaced []schema.GroupVersionKind) ([]schema.GroupVersionKind, error) {
	var errs []error
	var skipped []schema.GroupVersionKind
	for _, kind := range append(slices.Clone(namespaced), namespaceKind, nodeKind) {
		released, err := u.releaseKind(ctx, kind)
		if err != nil && slices.Contains(u.unconverted, kind.GroupKind()) {
			u.out.Say("Kind %s is left as it is, since it needs a conversion webhook on a target. To read or delete its objects, set its CRD's spec.conversion.strategy to None.", kind.GroupKind())
			skipped, err = append(skipped, kind), nil
		}
		if released > 0 {
			u.changed = true
			u.out.Say("Removed the finalizer from %d object(s) of kind %s.", released, kind.GroupKind())
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		errs = append(errs, err)
	}
	return slices.DeleteFunc(namespaced, func(kind schema.GroupVersionKind) bool { return slices.Contains(skipped, kind) }), errors.Join(errs...)
}

// namespacedKinds returns the hub's namespaced kinds, SyncTarget among them, but for those of some APIServices.
// If other groups cannot be discovered, it returns the remaining kinds with the error.
func (u *uninstaller) namespacedKinds(ctx context.Context, leftOut []string) ([]schema.GroupVersionKind, error) {
	wanted := func(version schema.GroupVersion) bool {
		return !slices.Contains(leftOut, version.Version+"."+version.Group)
	}
	lists, err := u.discovery.ServerPreferredNamespacedResourcesWithContext(ctx)
	if failed, partly := discovery.GroupDiscoveryFailedErrorGroups(err); partly && !slices.ContainsFunc(slices.Collect(maps.Keys(failed)), wanted) {
		err = nil
	} else if err != nil {
		err = fmt.Errorf("discovering the hub's kinds: %w", err)
	}
	var kinds []schema.GroupVersionKind
	// "patch" is not required: a CRD that is being deleted accepts patches, but no longer lists that verb.
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists) {
		for _, resource := range list.APIResources {
			if kind := schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind); wanted(kind.GroupVersion()) {
				kinds = append(kinds, kind)
			}
		}
	}
	slices.SortFunc(kinds, func(a, b schema.GroupVersionKind) int { return cmp.Compare(a.String(), b.String()) })
	return kinds, err
}

func (u *uninstaller) releaseKind(ctx context.Context, kind schema.GroupVersionKind) (released int, err error) {
	return u.each(ctx, kind, func(o *metav1.PartialObjectMetadata) (bool, error) {
		if !controllerutil.ContainsFinalizer(o, v1alpha1.SyncFinalizer) {
			return false, nil
		}
		if err := u.release(ctx, kind, client.ObjectKeyFromObject(o), v1alpha1.SyncFinalizer); err != nil {
			return false, fmt.Errorf("removing the finalizer from %s %s: %w", kind.Kind, client.ObjectKeyFromObject(o), err)
		}
		return true, nil
	})
}

// each visits a kind's objects, going on past failures, and counts those that visit says it has changed.
func (u *uninstaller) each(ctx context.Context, kind schema.GroupVersionKind,
	visit func(*metav1.PartialObjectMetadata) (bool, error), opts ...client.ListOption) (changed int, err error) {
	var errs []error
	for next := ""; ; {
		var page metav1.PartialObjectMetadataList
		page.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		// The kind may vanish meanwhile: a CRD that is being deleted goes with its last object.
		if err := u.hub.List(ctx, &page, append(opts, client.Limit(pageSize), client.Continue(next))...); err != nil && !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err) {
			return changed, errors.Join(append(errs, fmt.Errorf("listing kind %s: %w", kind.GroupKind(), err))...)
		}
		for i := range page.Items {
			if did, err := visit(&page.Items[i]); err != nil {
				errs = append(errs, err)
			} else if did {
				changed++
			}
		}
		if next = page.Continue; next == "" {
			return changed, errors.Join(errs...)
		}
	}
}

// release removes one finalizer. A merge patch replaces the whole list, so without the
// precondition it could undo another controller's change to it.
func (u *uninstaller) release(ctx context.Context, kind schema.GroupVersionKind, key client.ObjectKey, finalizer string) error {
	return client.IgnoreNotFound(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		stored := metadataOf(kind, key.Name)
		if err := u.hub.Get(ctx, key, stored); err != nil {
			return err
		}
		released := stored.DeepCopy()
		controllerutil.RemoveFinalizer(released, finalizer)
		return u.hub.Patch(ctx, released, client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{}))
	}))
}
