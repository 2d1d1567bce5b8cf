package assignments

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
	"github.com/holdfast-dev/holdfast/internal/kube/wording"
)

// onHubPoll is how often the Pods that run on the hub are looked for again, while there are any. No cache has them.
const onHubPoll = 10 * time.Second

// podsOnHub is a namespace's Pods that were bound before it joined a workspace. Admission lets no more be added.
type podsOnHub struct {
	names  []string
	readAt time.Time
}

// due returns when to read them again, or zero if there is no need.
func (p podsOnHub) due() time.Time {
	if len(p.names) == 0 {
		return time.Time{}
	}
	return p.readAt.Add(onHubPoll)
}

// writePodsOnHub sets the condition that names the Pods on the hub's own Nodes, and returns when to
// look again. They may have data on the hub, so replacing them is left to the user.
func (r *Reconciler) writePodsOnHub(ctx context.Context, a *v1alpha1.Assignment) (time.Time, error) {
	if !r.Policy.HasNodes {
		return time.Time{}, nil
	}
	key := client.ObjectKeyFromObject(a)
	r.mu.Lock()
	found, known := r.onHub[key]
	r.mu.Unlock()
	if !known || (len(found.names) > 0 && !time.Now().Before(found.due())) {
		pods, err := lookup.LivePods(ctx, r.Live, a.Spec.Namespace)
		if err != nil {
			return time.Time{}, err
		}
		found = podsOnHub{readAt: time.Now()}
		for _, pod := range pods {
			if pod.OnHub() && !pod.Terminating {
				found.names = append(found.names, pod.Name)
			}
		}
		r.mu.Lock()
		r.onHub[key] = found
		r.mu.Unlock()
	}
	if len(found.names) == 0 {
		meta.RemoveStatusCondition(&a.Status.Conditions, v1alpha1.ConditionPodsOnHub)
	} else {
		conditions.Set(&a.Status.Conditions, a.Generation, v1alpha1.ConditionPodsOnHub, metav1.ConditionTrue, v1alpha1.ReasonStartedOnHub,
			fmt.Sprintf("These Pods started on the hub's own Nodes, and are not copied: %s. Replace them, as `kubectl rollout restart` does, to run them on the target.",
				wording.FirstFew(found.names)))
	}
	return found.due(), nil
}
