package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// removeNamespace deletes a namespace of ours if it is vacant. Deleting one
// takes all that is in it, so one that cannot be fully listed stays too.
func (r *Runner) removeNamespace(ctx context.Context, verdict retention.Verdict, name string) error {
	ns, err := r.cluster.get(ctx, namespacesResource, "", name)
	if err != nil || ns == nil || ns.GetDeletionTimestamp() != nil {
		return err
	}
	occupant, err := r.cluster.occupant(ctx, name)
	_, partial := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err)
	if _, refused := errors.AsType[*apierrors.StatusError](err); partial || refused {
		occupant, err = "something that cannot be listed ("+describe(err)+")", nil
	}
	if err != nil {
		return err
	}
	if occupant != "" {
		r.source.Events.Eventf(r.Target(), ns, corev1.EventTypeNormal, "NamespaceKept", "Keep",
			"Namespace %s stays on the target, because it holds %s.", name, occupant)
		return r.removeTokens(ctx, verdict, name)
	}
	return r.delete(ctx, verdict, namespacesResource, ns)
}

// namespacedResources maps what a namespace can hold, events aside, to its kind. With an error, it may be partial.
func (c *cluster) namespacedResources(ctx context.Context) (map[schema.GroupVersionResource]string, error) {
	lists, err := c.discovery.ServerPreferredNamespacedResourcesWithContext(ctx)
	resources := map[schema.GroupVersionResource]string{}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists) {
		version, parseErr := schema.ParseGroupVersion(list.GroupVersion)
		if parseErr != nil {
			return nil, parseErr
		}
		for _, resource := range list.APIResources {
			if resource.Name != "events" {
				resources[version.WithResource(resource.Name)] = resource.Kind
			}
		}
	}
	// client-go takes a 403 or a 404 for an empty answer, by which every namespace would look vacant.
	if err == nil && (resources[translate.ConfigMaps.GroupVersionResource] == "" || resources[appsv1.SchemeGroupVersion.WithResource("deployments")] == "") {
		return nil, errNoDiscovery
	}
	return resources, err
}

// occupant names something in a namespace that is worth keeping, or returns "".
func (c *cluster) occupant(ctx context.Context, namespace string) (string, error) {
	resources, err := c.namespacedResources(ctx)
	if err != nil {
		return "", err
	}
	namespaced := map[schema.GroupKind]bool{}
	for resource, kind := range resources {
		namespaced[schema.GroupKind{Group: resource.Group, Kind: kind}] = true
	}
	return search(ctx, resources, func(ctx context.Context, resource schema.GroupVersionResource) (string, error) {
		list, err := c.metadata.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return "", fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
		}
		for i := range list.Items {
			if o := &list.Items[i]; !incidental(resources[resource], o, namespaced) {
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
	group.SetLimit(workers / 2)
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
	case kind == "ServiceAccount" && o.Name == "default", kind == "ConfigMap" && o.Name == translate.RootCAName:
		return true
	case kind == "Secret" && o.Annotations[corev1.ServiceAccountNameKey] == "default" && strings.HasPrefix(o.Name, "default-"):
		return true
	case kind == "Secret" && translate.IsTokenName(o.Name) && o.Annotations[v1alpha1.TokenAnnotation] != "":
		return true // Only there for the copies that mount it.
	case kind == "Endpoints" && o.Labels[v1alpha1.OwnerLabel] != "":
		return true // Made from a Service of ours, whose labels it takes.
	}
	// An owner in the namespace is either judged itself, or gone, and then so is this.
	return len(o.OwnerReferences) > 0 && !slices.ContainsFunc(o.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return !namespaced[schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()]
	})
}
