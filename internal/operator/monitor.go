package operator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

const (
	// monitorInterval is shorter than any restart of an API server.
	monitorInterval = time.Second
	monitorTimeout  = 10 * time.Second
)

var errHubAway = errors.New("the hub does not answer")

// monitor polls the hub. It returns, with the reason, when the hub stops answering, has been
// restored from a backup, or turns out to run workload controllers that its policy rules out.
func (o *operator) monitor(ctx context.Context, policy workspace.HubPolicy) error {
	var newest string
	failed := false
	return wait.PollUntilContextCancel(ctx, monitorInterval, true, func(ctx context.Context) (bool, error) {
		version, _, err := o.checkCanary(ctx)
		if errors.Is(err, errWorkloadControllers) {
			if policy.RunsControllers {
				return false, nil // The canary was left from detection, or from the hub's time as a control plane.
			}
			return false, err
		}
		// It takes two failures in a row: one may be a broken connection, or one bad server behind a load balancer.
		if err != nil && failed {
			return false, fmt.Errorf("%w: %w", errHubAway, err)
		}
		if failed = err != nil; failed {
			return false, nil
		}
		if order, err := resourceversion.CompareResourceVersion(version, newest); err == nil && order < 0 {
			return false, fmt.Errorf("the hub has been restored: its resource version went back from %s to %s", newest, version)
		}
		newest = version
		return false, nil
	})
}
