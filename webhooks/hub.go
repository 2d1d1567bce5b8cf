package webhooks

// +kubebuilder:rbac:groups=workload.kcp.io,resources=workspaces;synctargets;placements,verbs=list
// +kubebuilder:rbac:groups=workload.kcp.io,resources=apiexports,verbs=get
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/access"
	"github.com/holdfast-dev/holdfast/internal/kube/kubeconfig"
)

// hub answers the webhooks' questions with live reads.
type hub struct {
	client            client.Client
	kinds             discovery.ServerResourcesInterfaceWithContext
	operatorNamespace string
	reach             kubeconfig.Reach
}

func (h hub) tree(ctx context.Context) (workspace.Tree, error) {
	var workspaces v1alpha1.WorkspaceList
	if err := h.client.List(ctx, &workspaces); err != nil {
		return workspace.Tree{}, fmt.Errorf("listing Workspaces: %w", err)
	}
	return workspace.NewTree(workspaces.Items, h.operatorNamespace), nil
}

// find reads an object, and reports whether it exists.
func (h hub) find(ctx context.Context, namespace, name string, into client.Object) (bool, error) {
	key := client.ObjectKey{Namespace: namespace, Name: name}
	err := h.client.Get(ctx, key, into)
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("reading %s: %w", key, err)
	}
	return err == nil, nil
}

// list returns the metadata of a kind's objects. A kind whose CRD has been
// removed has none.
func (h hub) list(ctx context.Context, kind schema.GroupVersionKind, opts ...client.ListOption) ([]metav1.PartialObjectMetadata, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := h.client.List(ctx, &list, opts...); err != nil && !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("listing %ss: %w", kind.Kind, err)
	}
	return list.Items, nil
}

func (h hub) allows(ctx context.Context, user authenticationv1.UserInfo, action authorizationv1.ResourceAttributes) (bool, error) {
	return access.Allows(ctx, h.client, user, action)
}
