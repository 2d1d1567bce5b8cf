package teardown

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
)

// namespacedResources maps what a namespace can hold, events aside, to its kind. With an error, it may be partial.
func (i Inspector) namespacedResources(ctx context.Context) (map[schema.GroupVersionResource]string, error) {
	lists, err := i.Target.Discovery().ServerPreferredNamespacedResourcesWithContext(ctx)
	resources := map[schema.GroupVersionResource]string{}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists) {
		groupVersion, parseErr := schema.ParseGroupVersion(list.GroupVersion)
		if parseErr != nil {
			return nil, parseErr
		}
		for _, resource := range list.APIResources {
			if resource.Name != "events" {
				resources[groupVersion.WithResource(resource.Name)] = resource.Kind
			}
		}
	}
	// By an empty discovery, every namespace would look vacant.
	if err == nil && (resources[translate.ConfigMaps.GroupVersionResource] == "" || resources[appsv1.SchemeGroupVersion.WithResource("deployments")] == "") {
		return nil, target.ErrNoDiscovery
	}
	return resources, err
}

// occupant names something in a namespace that is worth keeping, or returns "".
func (i Inspector) occupant(ctx context.Context, namespace string) (string, error) {
	resources, err := i.namespacedResources(ctx)
	if err != nil {
		return "", err
	}
	namespaced := map[schema.GroupKind]bool{}
	for resource, kind := range resources {
		namespaced[schema.GroupKind{Group: resource.Group, Kind: kind}] = true
	}
	return search(ctx, resources, func(ctx context.Context, resource schema.GroupVersionResource) (string, error) {
		list, err := i.Target.Metadata().Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return "", fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
		}
		for n := range list.Items {
			if o := &list.Items[n]; !incidental(resources[resource], o, namespaced) {
				return resources[resource] + " " + o.Name, nil
			}
		}
		return "", nil
	})
}

// search returns the first thing, or the first error, that look finds among the resources. One
// at a time, the hundreds that a cluster can have would outlast a step on a slow link.
func search(ctx context.Context, resources map[schema.GroupVersionResource]string,
	look func(context.Context, schema.GroupVersionResource) (string, error),
) (string, error) {
	var found atomic.Pointer[string]
	group, looking := errgroup.WithContext(ctx)
	group.SetLimit(target.Workers / 2)
	for resource := range resources {
		group.Go(func() error {
			if found.Load() != nil || looking.Err() != nil {
				return looking.Err()
			}
			thing, err := look(ctx, resource)
			if thing != "" {
				found.Store(&thing)
			}
			return err
		})
	}
	if err := group.Wait(); found.Load() == nil {
		return "", err
	}
	return *found.Load(), nil
}

// incidental reports whether an object is there only by Kubernetes' own doing, or is already on its way out.
func incidental(kind string, o *metav1.PartialObjectMetadata, namespaced map[schema.GroupKind]bool) bool {
	switch {
	case o.DeletionTimestamp != nil:
		return true
	case kind == translate.Claims.Name && !translate.IsEphemeral(o):
		return false // Its data may be wanted, whoever owns it.
	case kind == "ServiceAccount" && o.Name == "default", kind == "ConfigMap" && o.Name == translate.RootCAName, translate.SystemMade(kind, o):
		return true
	case kind == "Secret" && o.Annotations[corev1.ServiceAccountNameKey] == "default" && strings.HasPrefix(o.Name, "default-"):
		return true
	case kind == "Secret" && translate.IsTokenName(o.Name) && o.Annotations[v1alpha1.TokenAnnotation] != "":
		return true // Only there for the copies that mount it.
	case kind == "ConfigMap" && o.Labels["trust.cert-manager.io/bundle"] != "" && o.Labels[v1alpha1.OwnerLabel] == "":
		return true // trust-manager puts its bundles in every namespace.
	case kind == "Endpoints" && o.Labels[v1alpha1.OwnerLabel] != "" && o.Annotations[v1alpha1.OriginAnnotation] == "":
		return true // Made from a Service of ours, whose labels it takes.
	}
	// An owner in the namespace is either judged itself, or gone, and then so is this.
	return len(o.OwnerReferences) > 0 && !slices.ContainsFunc(o.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return !namespaced[schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()]
	})
}
