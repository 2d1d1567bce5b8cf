package lookup

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// Workspaces reads the hub's tree of Workspaces for one operator.
type Workspaces struct {
	OperatorNamespace string
	// HubKind is the kind of hub that the operator runs as.
	HubKind workspace.HubKind
}

// Tree reads the hub's Workspaces, from the cache or live.
func (w Workspaces) Tree(ctx context.Context, from client.Reader) (workspace.Tree, error) {
	var workspaces v1alpha1.WorkspaceList
	if err := from.List(ctx, &workspaces); err != nil {
		return workspace.Tree{}, fmt.Errorf("listing Workspaces: %w", err)
	}
	tree := workspace.NewTree(workspaces.Items, w.OperatorNamespace)
	// Under the other kind, unlabelled namespaces would be placed or withdrawn.
	if tree.ByName(v1alpha1.RootWorkspaceName) != nil && tree.HubKind() != w.HubKind {
		return workspace.Tree{}, fmt.Errorf("the root Workspace records a %s hub, and this operator runs a %s hub: restart it if that lasts", tree.HubKind(), w.HubKind)
	}
	return tree, nil
}

// NotAHome returns the message that goes with v1alpha1.ReasonWorkspaceNotFound.
func NotAHome(namespace string) string {
	return fmt.Sprintf("Namespace %s is not the home of a workspace. Create the Workspace.", namespace)
}
