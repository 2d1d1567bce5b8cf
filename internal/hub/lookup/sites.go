package lookup

import (
	"context"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/virtualnode"
)

// Sites returns the targets on which a hub namespace runs, from the cache.
func (w Workspaces) Sites(ctx context.Context, cache client.Reader, namespace string) ([]route.Site, error) {
	tree, err := w.Tree(ctx, cache)
	if err != nil {
		return nil, err
	}
	var assignments v1alpha1.AssignmentList
	if err := cache.List(ctx, &assignments, client.MatchingFields{ByNamespace: namespace}); err != nil {
		return nil, fmt.Errorf("listing the Assignments of %s: %w", namespace, err)
	}
	var sites []route.Site
	for i := range assignments.Items {
		site := route.Site{Assignment: &assignments.Items[i]}
		if site.Target, err = TargetOf(ctx, cache, tree, site.Assignment); err != nil {
			return nil, err
		}
		if site.Replica, err = ReplicaOf(ctx, cache, site.Ref()); err != nil {
			return nil, err
		}
		if site.Target != nil {
			sites = append(sites, site)
		}
	}
	return sites, nil
}

// ReplicaOf returns the address of the replica that owns a target, as its virtual Node has it. That is invalid if there is none.
func ReplicaOf(ctx context.Context, cache client.Reader, target v1alpha1.TargetReference) (netip.AddrPort, error) {
	node := &corev1.Node{}
	if err := cache.Get(ctx, client.ObjectKey{Name: translate.NodeName(target)}, node); client.IgnoreNotFound(err) != nil {
		return netip.AddrPort{}, fmt.Errorf("reading the Node of %s: %w", target, err)
	}
	return virtualnode.Kubelet(node), nil
}
