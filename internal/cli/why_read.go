package cli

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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/diagnosis"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/operator"
)

// inquiry reads what lies between one object and its copies.
type inquiry struct {
	survey
	diagnosis.Snapshot
}

func (q *inquiry) read(ctx context.Context) error {
	defer func() { q.Now, q.Omitted = time.Now(), q.omitted }()
	namespace := q.Object.GetNamespace()
	if namespace == "" {
		q.Namespace.Name = v1alpha1.RootNamespace
	} else if err := q.hub.Get(ctx, client.ObjectKey{Name: namespace}, &q.Namespace); apierrors.IsForbidden(err) {
		q.Namespace.Name = namespace
		q.omit("namespaces")
	} else if err != nil {
		return fmt.Errorf("reading namespace %s: %w", namespace, err)
	}
	workspaces, err := q.workspaces(ctx, q.Namespace.Name)
	if err != nil {
		return err
	}
	q.Tree = workspace.NewTree(workspaces, operator.DefaultNamespace)
	if q.Operator, err = q.operator(ctx); err != nil || namespace == "" {
		return err
	}
	if w := q.Tree.Of(&q.Namespace); w != nil {
		if err := q.readHome(ctx, w.Spec.Namespace); err != nil {
			return err
		}
	}
	return q.readNeighbours(ctx)
}

func (q *inquiry) readHome(ctx context.Context, home string) error {
	var placements v1alpha1.PlacementList
	var assignments v1alpha1.AssignmentList
	if _, err := q.list(ctx, "placements", home, &placements); err != nil {
		return err
	}
	if _, err := q.list(ctx, "assignments", home, &assignments, client.MatchingFields{v1alpha1.AssignmentNamespaceField: q.Namespace.Name}); err != nil {
		return err
	}
	q.Placements, q.Assignments = placements.Items, assignments.Items

	paths := []string{""}
	for i := range q.Placements {
		paths = appendMissing(paths, q.Placements[i].Spec.LocationWorkspace)
	}
	for i := range q.Assignments {
		paths = appendMissing(paths, q.Assignments[i].Spec.TargetRef.Workspace)
	}
	var homes []string
	if q.Resource == translate.Secrets.Ref() {
		homes = append(homes, q.Namespace.Name) // A SyncTarget beside it may name it.
	}
	for _, path := range paths {
		if w := q.Tree.Resolve(home, path); w != nil {
			homes = appendMissing(homes, w.Spec.Namespace)
		}
	}
	for _, namespace := range homes {
		var targets v1alpha1.SyncTargetList
		if _, err := q.list(ctx, "synctargets", namespace, &targets); err != nil {
			return err
		}
		q.Targets = append(q.Targets, targets.Items...)
	}
	return nil
}

// readNeighbours reads what, in the object's own namespace, can tell of it.
func (q *inquiry) readNeighbours(ctx context.Context) error {
	namespace := q.Namespace.Name
	var events corev1.EventList
	if _, err := q.list(ctx, "events", namespace, &events, client.MatchingFields{"type": corev1.EventTypeWarning}); err != nil {
		return err
	}
	q.Warnings = events.Items
	switch q.Resource {
	case translate.Secrets.Ref():
		return q.readReferences(ctx)
	case translate.ConfigMaps.Ref(), translate.Pods.Ref(), translate.Claims.Ref():
		return nil
	}
	var pods corev1.PodList
	_, err := q.list(ctx, "pods", namespace, &pods)
	q.Pods = pods.Items
	return errors.Join(err,
		q.readOwners(ctx, "replicasets", appsv1.SchemeGroupVersion.WithKind("ReplicaSetList")),
		q.readOwners(ctx, "jobs", batchv1.SchemeGroupVersion.WithKind("JobList")))
}

func (q *inquiry) readOwners(ctx context.Context, resource string, kind schema.GroupVersionKind) error {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind)
	_, err := q.list(ctx, resource, q.Namespace.Name, &list)
	q.Owners = append(q.Owners, list.Items...)
	return err
}

// readReferences finds out whether anything that is sent names the Secret.
func (q *inquiry) readReferences(ctx context.Context) error {
	if !q.SecretNeedsReference() {
		return nil
	}
	for _, kind := range translate.Kinds {
		if !kind.NeedsExport() || (q.Tree.HubKind() == workspace.ClusterHub && translate.StaysOnClusterHub(kind.Ref())) {
			continue
		}
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Name + "List"))
		if _, err := q.list(ctx, kind.Resource, q.Namespace.Name, &list); err != nil {
			return err
		}
		for i := range list.Items {
			if o := &list.Items[i]; !translate.Detached(o) && !kind.NeverSent(o) && slices.Contains(kind.SecretNames(o), q.Object.GetName()) {
				q.Referred = true
				return nil
			}
		}
	}
	return nil
}
