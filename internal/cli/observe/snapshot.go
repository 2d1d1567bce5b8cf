package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/diagnosis"
	"github.com/holdfast-dev/holdfast/internal/cli/distinct"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// readSnapshot reads all that the hub has on an object's way to its copies.
func readSnapshot(ctx context.Context, hub client.Client, object *unstructured.Unstructured, resource v1alpha1.GroupResource) (diagnosis.Snapshot, error) {
	r := snapshotReader{from: hubReader{hub: hub}, into: diagnosis.Snapshot{Object: object, Resource: resource}}
	err := r.read(ctx)
	r.into.Now, r.into.Omitted = time.Now(), r.from.omitted
	return r.into, err
}

// snapshotReader fills a Snapshot in steps, each of which needs what the earlier ones read.
type snapshotReader struct {
	from hubReader
	into diagnosis.Snapshot
}

func (r *snapshotReader) read(ctx context.Context) error {
	namespace := r.into.Object.GetNamespace()
	if namespace == "" {
		r.into.Namespace.Name = v1alpha1.RootNamespace
	} else if err := r.from.hub.Get(ctx, client.ObjectKey{Name: namespace}, &r.into.Namespace); apierrors.IsForbidden(err) {
		r.into.Namespace.Name = namespace
		r.from.omit("namespaces")
	} else if err != nil {
		return fmt.Errorf("reading namespace %s: %w", namespace, err)
	}
	workspaces, err := r.from.workspaces(ctx, r.into.Namespace.Name)
	if err != nil {
		return err
	}
	r.into.Tree = workspace.NewTree(workspaces, session.OperatorNamespace)
	if r.into.Operator, err = r.from.operator(ctx); err != nil || namespace == "" {
		return err
	}
	if w := r.into.Tree.Of(&r.into.Namespace); w != nil {
		if err := r.readHome(ctx, w.Spec.Namespace); err != nil {
			return err
		}
	}
	return r.readNamespace(ctx)
}

func (r *snapshotReader) readHome(ctx context.Context, home string) error {
	var placements v1alpha1.PlacementList
	var assignments v1alpha1.AssignmentList
	if _, err := r.from.list(ctx, "placements", home, &placements); err != nil {
		return err
	}
	if _, err := r.from.list(ctx, "assignments", home, &assignments, client.MatchingFields{v1alpha1.AssignmentNamespaceField: r.into.Namespace.Name}); err != nil {
		return err
	}
	r.into.Placements, r.into.Assignments = placements.Items, assignments.Items

	paths := []string{""}
	for i := range r.into.Placements {
		paths = distinct.Append(paths, r.into.Placements[i].Spec.LocationWorkspace)
	}
	for i := range r.into.Assignments {
		paths = distinct.Append(paths, r.into.Assignments[i].Spec.TargetRef.Workspace)
	}
	var homes []string
	if r.into.Resource == translate.Secrets.Ref() {
		homes = append(homes, r.into.Namespace.Name) // It may be the kubeconfig of a SyncTarget in its namespace.
	}
	for _, path := range paths {
		if w := r.into.Tree.Resolve(home, path); w != nil {
			homes = distinct.Append(homes, w.Spec.Namespace)
		}
	}
	for _, namespace := range homes {
		var targets v1alpha1.SyncTargetList
		if _, err := r.from.list(ctx, "synctargets", namespace, &targets); err != nil {
			return err
		}
		r.into.Targets = append(r.into.Targets, targets.Items...)
	}
	return nil
}

// readNamespace reads the warnings, Pods and Pods' owners in the object's own namespace.
func (r *snapshotReader) readNamespace(ctx context.Context) error {
	namespace := r.into.Namespace.Name
	var events corev1.EventList
	if _, err := r.from.list(ctx, "events", namespace, &events, client.MatchingFields{"type": corev1.EventTypeWarning}); err != nil {
		return err
	}
	r.into.Warnings = events.Items
	switch r.into.Resource {
	case translate.Secrets.Ref():
		return r.readReferences(ctx)
	case translate.ConfigMaps.Ref(), translate.Pods.Ref(), translate.Claims.Ref():
		return nil
	}
	var pods corev1.PodList
	_, err := r.from.list(ctx, "pods", namespace, &pods)
	r.into.Pods = pods.Items
	return errors.Join(err, r.readOwners(ctx))
}

// readOwners lists the kinds through which the object can own Pods. For a custom resource that is every kind of
// workload, and whatever owns one of those or a Pod, as a TaskRun does for its PipelineRun.
func (r *snapshotReader) readOwners(ctx context.Context) error {
	kinds := []schema.GroupKind{{Group: appsv1.GroupName, Kind: "ReplicaSet"}, {Group: batchv1.GroupName, Kind: "Job"}}
	follow := func(o metav1.Object) {
		for _, owner := range o.GetOwnerReferences() {
			if r.into.Custom() && owner.UID != r.into.Object.GetUID() {
				kinds = distinct.Append(kinds, schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind())
			}
		}
	}
	for _, kind := range translate.Kinds {
		if r.into.Custom() && (kind.Workload || kind == translate.CronJobs) {
			kinds = distinct.Append(kinds, schema.GroupKind{Group: kind.Group, Kind: kind.Name})
		}
	}
	for i := range r.into.Pods {
		follow(&r.into.Pods[i])
	}
	for next := 0; next < len(kinds); next++ {
		mapping, err := r.from.hub.RESTMapper().RESTMapping(kinds[next])
		if meta.IsNoMatchError(err) || (err == nil && mapping.Scope.Name() == meta.RESTScopeNameRoot) {
			continue
		} else if err != nil {
			return fmt.Errorf("finding kind %s: %w", kinds[next], err)
		}
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(mapping.Resource.GroupVersion().WithKind(kinds[next].Kind + "List"))
		if _, err := r.from.list(ctx, mapping.Resource.Resource, r.into.Namespace.Name, &list); err != nil {
			return err
		}
		for i := range list.Items {
			list.Items[i].Kind = kinds[next].Kind
			follow(&list.Items[i])
		}
		r.into.Owners = append(r.into.Owners, list.Items...)
	}
	return nil
}

// readReferences finds out whether anything that is sent names the Secret.
func (r *snapshotReader) readReferences(ctx context.Context) error {
	if !r.into.SecretNeedsReference() {
		return nil
	}
	for _, kind := range translate.Kinds {
		if !kind.NeedsExport() || (r.into.Tree.HubPolicy().RunsControllers && translate.StaysOnClusterHub(kind.Ref())) {
			continue
		}
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Name + "List"))
		if _, err := r.from.list(ctx, kind.Resource, r.into.Namespace.Name, &list); err != nil {
			return err
		}
		for i := range list.Items {
			if o := &list.Items[i]; !translate.Detached(o) && !kind.NeverSent(o) && slices.Contains(kind.SecretNames(o), r.into.Object.GetName()) {
				r.into.Referred = true
				return nil
			}
		}
	}
	return nil
}
