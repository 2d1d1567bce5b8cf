package standalone

import (
	"context"
	"fmt"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

// An empty hub needs a few MiB, and etcd advises against more than 8 GiB.
var minQuota, maxQuota = resource.MustParse("32Mi"), resource.MustParse("8Gi")

// Quota is the size of an etcd, as a quantity such as 4Gi. Empty means the default.
type Quota string

// Bytes returns the size, or 0 for the default.
func (q Quota) Bytes() (int64, error) {
	if q == "" {
		return 0, nil
	}
	size, err := resource.ParseQuantity(string(q))
	if err != nil || size.Cmp(minQuota) < 0 || size.Cmp(maxQuota) > 0 {
		return 0, fmt.Errorf("--%s is %q: it must be a size from %s to %s", quotaFlag, q, &minQuota, &maxQuota)
	}
	return size.Value(), nil
}

// keepEtcds keeps the hub's etcd, and each demo target's, from filling up until ctx ends.
func (s *stack) keepEtcds(ctx context.Context) {
	clusters := []*localhub.Cluster{s.hub}
	for _, target := range s.targets {
		clusters = append(clusters, target.cluster)
	}
	notify := func(message string) {
		logr.FromContextOrDiscard(ctx).Info(message)
		// A log that is not in the folder is on the terminal already.
		if s.Log == nil {
			s.OnNotice(message)
		}
	}
	for _, cluster := range clusters {
		s.background.Go(func() { cluster.KeepEtcd(ctx, notify) })
	}
}
