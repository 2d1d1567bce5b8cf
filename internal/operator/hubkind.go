package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// settleHubKind finds the kind of hub to run as: the flag's, else the recorded
// one, else what the hub looks like. It records that before any controller
// starts, since the kind decides which workspace an unlabelled namespace belongs to.
func (o *operator) settleHubKind(ctx context.Context, live client.Client) (workspace.HubKind, error) {
	root := &v1alpha1.Workspace{}
	if err := live.Get(ctx, client.ObjectKey{Name: v1alpha1.RootWorkspaceName}, root); client.IgnoreNotFound(err) != nil {
		return "", fmt.Errorf("reading the root Workspace: %w", err)
	}
	recorded := workspace.HubKind(root.Annotations[v1alpha1.HubKindAnnotation])
	kind := cmp.Or(o.HubKind, recorded)
	var err error
	switch {
	case kind == "":
		kind, err = o.detectHubKind(ctx, live)
	case !kind.Known():
		err = refusal{fmt.Errorf("the hub's kind is given as %q: start with --hub-kind=%s or --hub-kind=%s", kind, workspace.ClusterHub, workspace.ControlPlaneHub)}
	case recorded.Known() && recorded != kind:
		err = checkChangeOfKind(ctx, live, recorded, kind)
	}
	if err != nil {
		return "", err
	}
	if !kind.Policy().RunsControllers {
		if err := o.ensureCanary(ctx); err != nil {
			return "", err
		}
	}
	// If there is no root Workspace yet, the workspace reconciler records the kind when it creates one.
	if root.UID == "" || recorded == kind {
		return kind, nil
	}
	patch := client.MergeFrom(root.DeepCopy())
	metav1.SetMetaDataAnnotation(&root.ObjectMeta, v1alpha1.HubKindAnnotation, string(kind))
	// The webhooks are not served yet. Their match conditions let this field manager change the kind without them.
	if err := live.Patch(ctx, root, patch, client.FieldOwner(translate.FieldManager)); err != nil {
		return "", fmt.Errorf("recording the hub's kind: %w", err)
	}
	return kind, nil
}

// detectHubKind finds a cluster hub if there is any sign of an ordinary cluster. The canary
// alone would miss controllers that are slow or restarting, and a cluster that is mistaken
// for a control plane has all its unlabelled namespaces put in the root workspace.
func (o *operator) detectHubKind(ctx context.Context, live client.Reader) (workspace.HubKind, error) {
	sign, err := signOfCluster(ctx, live)
	if sign == "" && err == nil {
		if err = o.ensureCanary(ctx); errors.Is(err, errWorkloadControllers) {
			sign, err = "runs workload controllers", nil
		}
	}
	if err != nil {
		return "", err
	}
	kind := workspace.ClusterHub
	if sign == "" {
		kind, sign = workspace.ControlPlaneHub, "has no Nodes, scheduler or workload controllers"
	}
	log.FromContext(ctx).Info("Detected the kind of hub", "kind", kind, "cause", "it "+sign)
	return kind, nil
}

// signOfCluster returns a phrase for the first thing found that only an ordinary cluster has, or "".
func signOfCluster(ctx context.Context, live client.Reader) (string, error) {
	for _, sign := range []struct {
		says, name string
		object     client.Object
	}{
		{"has a scheduler", "kube-scheduler", &coordinationv1.Lease{}},
		{"has a Deployment controller", "deployment-controller", &corev1.ServiceAccount{}},
	} {
		err := live.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: sign.name}, sign.object)
		if err == nil {
			return sign.says, nil
		} else if client.IgnoreNotFound(err) != nil {
			return "", fmt.Errorf("detecting the kind of hub: %w", err)
		}
	}
	var nodes metav1.PartialObjectMetadataList
	nodes.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("NodeList"))
	if err := live.List(ctx, &nodes); err != nil {
		return "", fmt.Errorf("detecting the kind of hub: %w", err)
	}
	if slices.ContainsFunc(nodes.Items, func(n metav1.PartialObjectMetadata) bool { return !translate.MayBeVirtual(n.Name) }) {
		return "has Nodes", nil
	}
	return "", nil
}

// checkChangeOfKind allows the change only while no target runs anything for the hub.
func checkChangeOfKind(ctx context.Context, live client.Reader, from, to workspace.HubKind) error {
	var (
		placements  v1alpha1.PlacementList
		assignments v1alpha1.AssignmentList
		targets     v1alpha1.SyncTargetList
	)
	if err := errors.Join(live.List(ctx, &placements), live.List(ctx, &assignments), live.List(ctx, &targets)); err != nil {
		return fmt.Errorf("reading what the hub has placed: %w", err)
	}
	orphans := 0
	for i := range targets.Items {
		orphans += int(targets.Items[i].Status.Orphans.Count)
	}
	if len(placements.Items)+len(assignments.Items)+orphans == 0 {
		return nil
	}
	return refusal{fmt.Errorf("this is a %s hub with %d Placement(s), %d Assignment(s) and %d orphan(s), and as a %s hub it would run workloads twice or withdraw them. "+
		"Start with --hub-kind=%s. To change the kind, first delete the Placements, wait for the Assignments to end, and prune the orphans",
		from, len(placements.Items), len(assignments.Items), orphans, to, from)}
}
