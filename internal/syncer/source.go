// Package syncer is the runner: for one target, it makes and updates the
// copies, brings their status back, and carries out retention's verdicts.
//
// A runner has one lane per kind, each with its own watch, queue and workers,
// so that a kind that hangs delays no other. One more queue does the chores:
// namespaces, surveys and prunes. Every delete goes through door.go.
package syncer

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/history"
	"github.com/holdfast-dev/holdfast/internal/hubtoken"
	"github.com/holdfast-dev/holdfast/internal/originals"
	"github.com/holdfast-dev/holdfast/internal/removal"
	"github.com/holdfast-dev/holdfast/internal/replica"
	"github.com/holdfast-dev/holdfast/internal/upsync"
	"github.com/holdfast-dev/holdfast/internal/workspace"
)

// Source is where a runner's originals and Assignments come from.
type Source struct {
	Originals *originals.Store
	Mirrors   *upsync.Hub
	// Cache has the indexes of Index. Only Live is evidence.
	Cache   client.Client
	Live    client.Reader
	History *history.Recorder
	Removal removal.Detector
	Tokens  *hubtoken.Issuer
	Replica *replica.Member
	Events  events.EventRecorder
	// ClusterID identifies the hub as a cluster, which cannot be its own target.
	ClusterID types.UID
	HubKind   workspace.HubKind

	// widespread holds the namespaces that were just found to be on many targets.
	widespread sync.Map
}

// The cache's indexes of Assignments and Workspaces.
const (
	// ByNamespace finds the Assignments of a hub namespace, and the Workspace whose home it is.
	ByNamespace = "namespace"
	// ByTarget finds the Assignments of a v1alpha1.TargetReference's string.
	ByTarget = "target"
	bySlot   = "slot"
)

// ByCluster finds the SyncTargets that are tied to a cluster, in the cache and live alike.
const ByCluster = "status.clusterID"

func slotKey(namespace string, target v1alpha1.TargetReference) string {
	return namespace + " " + target.String()
}

// Index adds the indexes that runners and controllers read through.
func Index(ctx context.Context, indexer client.FieldIndexer) error {
	for name, key := range map[string]func(v1alpha1.AssignmentSpec) string{
		ByNamespace: func(s v1alpha1.AssignmentSpec) string { return s.Namespace },
		ByTarget:    func(s v1alpha1.AssignmentSpec) string { return s.TargetRef.String() },
		bySlot:      func(s v1alpha1.AssignmentSpec) string { return slotKey(s.Namespace, s.TargetRef) },
	} {
		if err := indexer.IndexField(ctx, &v1alpha1.Assignment{}, name, func(o client.Object) []string {
			return []string{key(o.(*v1alpha1.Assignment).Spec)}
		}); err != nil {
			return fmt.Errorf("indexing Assignments: %w", err)
		}
	}
	if err := indexer.IndexField(ctx, &v1alpha1.SyncTarget{}, ByCluster, func(o client.Object) []string {
		return []string{string(o.(*v1alpha1.SyncTarget).Status.ClusterID)}
	}); err != nil {
		return fmt.Errorf("indexing SyncTargets: %w", err)
	}
	return indexer.IndexField(ctx, &v1alpha1.Workspace{}, ByNamespace, func(o client.Object) []string {
		return []string{o.(*v1alpha1.Workspace).Spec.Namespace}
	})
}

// Tree reads the hub's Workspaces.
func (s *Source) Tree(ctx context.Context, from client.Reader) (workspace.Tree, error) {
	var workspaces v1alpha1.WorkspaceList
	if err := from.List(ctx, &workspaces); err != nil {
		return workspace.Tree{}, fmt.Errorf("listing Workspaces: %w", err)
	}
	tree := workspace.NewTree(workspaces.Items, s.Removal.OperatorNamespace)
	// Under the other kind, unlabelled namespaces would be placed or withdrawn.
	if tree.ByName(v1alpha1.RootWorkspaceName) != nil && tree.HubKind() != s.HubKind {
		return workspace.Tree{}, fmt.Errorf("the root Workspace records a %s hub, and this operator runs a %s hub: restart it if that lasts", tree.HubKind(), s.HubKind)
	}
	return tree, nil
}

// LiveAssignments reads the Assignments of a hub namespace, in every workspace.
func (s *Source) LiveAssignments(ctx context.Context, namespace string) ([]v1alpha1.Assignment, error) {
	var list v1alpha1.AssignmentList
	if err := s.Live.List(ctx, &list, client.MatchingFields{v1alpha1.AssignmentNamespaceField: namespace}); err != nil {
		return nil, fmt.Errorf("listing the Assignments of %s: %w", namespace, err)
	}
	return list.Items, nil
}
