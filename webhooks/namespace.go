package webhooks

// A namespace's labels can also be written through its subresources.

// +kubebuilder:webhook:name=namespace.workload.kcp.io,path=/validate--v1-namespace,mutating=false,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,groups="",versions=v1,resources=namespaces;namespaces/status;namespaces/finalize,verbs=create;update,patch=`{"objectSelector":{"matchExpressions":[{"key":"workload.kcp.io/workspace","operator":"Exists"}]},"matchConditions":[{"name":"workspace-changes","expression":"request.operation != 'UPDATE' || object.metadata.?labels[?'workload.kcp.io/workspace'] != oldObject.metadata.?labels[?'workload.kcp.io/workspace']"}]}`

// The operator labels the homes that it creates.
// +kubebuilder:rbac:groups=workload.kcp.io,resources=workspaces,verbs=bind

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/access"
)

const reservedNamespace = "kube-* namespaces and the operator's own never belong to a workspace"

var labelPath = field.NewPath("metadata", "labels").Key(v1alpha1.WorkspaceLabel)

func reviewNamespace(ctx context.Context, r *review, old, namespace *corev1.Namespace) error {
	name, labelled := namespace.Labels[v1alpha1.WorkspaceLabel]
	if !labelled {
		if r.tree.Reserved(namespace.Name) {
			return nil // It joins no workspace, and has been in none.
		}
		if r.tree.HubPolicy().RootOwnsUnlabelled {
			name = v1alpha1.RootWorkspaceName
		}
	} else if r.refuse(validateWorkspaceLabel(r.tree, namespace.Name, name)) {
		return nil
	}
	if old != nil {
		if was := old.Labels[v1alpha1.WorkspaceLabel]; was != name && r.tree.ByName(was) != nil {
			if _, err := r.require(ctx, labelPath, "taking a namespace out of a workspace", access.Bind("workspaces", "", was)); err != nil {
				return err
			}
		}
	}
	switch {
	case name == "":
		return nil // On a cluster hub, a namespace without the label is in no workspace.
	case labelled && r.tree.ByName(name) == nil:
		return reviewUnknownWorkspace(ctx, r, old, name)
	case old != nil && r.tree.HubPolicy().HasNodes && old.Labels[v1alpha1.WorkspaceLabel] == "":
		r.warn(labelPath, "new Pods of this namespace no longer run on the hub's own Nodes: they wait until a Placement gives it a target")
	}
	_, err := r.require(ctx, labelPath, "putting a namespace in a workspace", access.Bind("workspaces", "", name))
	return err
}

func validateWorkspaceLabel(tree workspace.Tree, namespace, name string) *field.Error {
	switch owner := tree.ByHome(namespace); {
	case tree.Reserved(namespace):
		return field.Invalid(labelPath, name, reservedNamespace)
	case name == "":
		return field.Required(labelPath, "must be the name of a Workspace")
	case owner != nil && owner.Name != name:
		return field.Invalid(labelPath, name, fmt.Sprintf("this namespace is the home of Workspace %q", owner.Name))
	}
	return nil
}

// reviewUnknownWorkspace lets a new namespace come before its Workspace, as in
// "kubectl apply -f dir/", if the user may bind that name. An existing one may
// be placed, and a typo would withdraw it from its targets.
func reviewUnknownWorkspace(ctx context.Context, r *review, old *corev1.Namespace, name string) error {
	hint := `; "kubectl get workspaces" lists them`
	if near := r.tree.NearestName(name); near != "" {
		hint = fmt.Sprintf("; did you mean %q?", near)
	}
	if old == nil {
		allowed, err := r.hub.allows(ctx, r.user, access.Bind("workspaces", "", name))
		if err != nil {
			return err
		}
		if allowed {
			r.warn(labelPath, "the namespace belongs to no workspace until Workspace %q exists%s", name, hint)
			return nil
		}
	}
	r.refuse(field.Invalid(labelPath, name, "no such Workspace"+hint))
	return nil
}
