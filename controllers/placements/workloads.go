package placements

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

var replicatedKinds = []*translate.Kind{
	translate.Lookup(v1alpha1.GroupResource{Group: "apps", Resource: "deployments"}),
	translate.Lookup(v1alpha1.GroupResource{Group: "apps", Resource: "statefulsets"}),
}

// readWorkloads reads what runs in one namespace.
type readWorkloads func(ctx context.Context, namespace string) (schedule.Workloads, error)

// cachedWorkloads counts no replicas: the cache lacks the Pods on the hub's own Nodes, so some would
// seem to be missing. Only a plan that commits a withdrawal needs the count, and that plan reads live.
func (r *Reconciler) cachedWorkloads(_ context.Context, namespace string) (schedule.Workloads, error) {
	return schedule.Workloads{Pods: lookup.UnfinishedPods(r.Originals.List(translate.Pods, namespace))}, nil
}

func (r *Reconciler) liveWorkloads(ctx context.Context, namespace string) (schedule.Workloads, error) {
	pods, err := lookup.LivePods(ctx, r.Live, namespace)
	found := schedule.Workloads{Pods: pods}
	for _, kind := range replicatedKinds {
		for _, o := range r.Originals.List(kind, namespace) {
			if replicas, _, _ := unstructured.NestedInt64(o.Object, "spec", "replicas"); o.GetDeletionTimestamp() == nil {
				found.Replicas += int(replicas)
			}
		}
	}
	return found, err
}

// workloadMemo reads each namespace that one plan asks about, once.
type workloadMemo struct {
	read  readWorkloads
	known map[string]schedule.Workloads
	// err holds the failed reads, which the planner cannot be told of. If it is set, the plan must be dropped.
	err error
}

func (m *workloadMemo) get(ctx context.Context, namespace string) schedule.Workloads {
	found, ok := m.known[namespace]
	if !ok {
		var err error
		found, err = m.read(ctx, namespace)
		m.known[namespace], m.err = found, errors.Join(m.err, err)
	}
	return found
}
