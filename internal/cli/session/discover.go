package session

import (
	"context"
	"errors"
	"slices"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/holdfast-dev/holdfast/internal/cli/distinct"
	"github.com/holdfast-dev/holdfast/internal/cli/resourcename"
)

// Discover returns the APIs that a server has. A broken aggregated API is common,
// so groups that fail are only recorded. It is an error if nothing is listed.
func Discover(ctx context.Context, config *rest.Config) (*resourcename.Discovery, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	_, lists, err := discovery.ServerGroupsAndResourcesWithContext(ctx, server)
	failed, partly := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partly {
		return nil, err
	}
	if len(lists) == 0 {
		return nil, errors.New("it lists no APIs")
	}
	found := &resourcename.Discovery{Lists: lists}
	for groupVersion := range failed {
		found.FailedGroups = distinct.Append(found.FailedGroups, groupVersion.Group)
	}
	slices.Sort(found.FailedGroups)
	return found, nil
}
