package session

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// CurrentWorkspace returns the workspace that the context's namespace belongs to.
func (s *Session) CurrentWorkspace(ctx context.Context, hub client.Client) (*v1alpha1.Workspace, error) {
	tree, err := ReadTree(ctx, hub)
	if err != nil {
		return nil, err
	}
	return s.CurrentIn(ctx, hub, tree)
}

// CurrentIn is CurrentWorkspace for a caller that has read the tree already.
func (s *Session) CurrentIn(ctx context.Context, hub client.Client, tree workspace.Tree) (*v1alpha1.Workspace, error) {
	name, err := s.Namespace()
	if err != nil {
		return nil, err
	}
	// A namespace that existed before it became a Workspace's home has no workspace
	// label, so going by the label alone would give the root workspace.
	if owner := tree.ByHome(name); owner != nil {
		return owner, nil
	}
	const advice = `enter one with "holdfast ws PATH", or choose another namespace with --namespace`
	var namespace corev1.Namespace
	if err := hub.Get(ctx, client.ObjectKey{Name: name}, &namespace); apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("there is no current workspace, as %w: %s", err, advice)
	} else if err != nil {
		return nil, fmt.Errorf("finding the current workspace: %w", err)
	}
	current := tree.Of(&namespace)
	if current == nil {
		return nil, fmt.Errorf("namespace %s belongs to no workspace: %s", name, advice)
	}
	return current, nil
}

// ErrNotAHub means that the server lacks Holdfast's CRDs.
var ErrNotAHub = errors.New("the kubeconfig's server is not a Holdfast hub: it does not serve Workspaces")

// ReadTree lists the hub's Workspaces.
func ReadTree(ctx context.Context, hub client.Client) (workspace.Tree, error) {
	var workspaces v1alpha1.WorkspaceList
	if err := hub.List(ctx, &workspaces); meta.IsNoMatchError(err) {
		return workspace.Tree{}, ErrNotAHub
	} else if err != nil {
		return workspace.Tree{}, fmt.Errorf("listing workspaces: %w", err)
	}
	return workspace.NewTree(workspaces.Items, OperatorNamespace), nil
}
