package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// onHubPoll is how often the Pods that run on the hub are looked for again, while there are any. No cache has them.
const onHubPoll = 10 * time.Second

var replicatedKinds = []*translate.Kind{
	translate.Lookup(v1alpha1.GroupResource{Group: "apps", Resource: "deployments"}),
	translate.Lookup(v1alpha1.GroupResource{Group: "apps", Resource: "statefulsets"}),
}

func unfinishedPods(objects []*translate.Object) []schedule.Pod {
	var pods []schedule.Pod
	for _, o := range objects {
		if pod, unfinished := schedule.PodOf(o); unfinished {
			pods = append(pods, pod)
		}
	}
	return pods
}

// workloadReader reads, for one plan, the namespaces that the plan asks about.
type workloadReader struct {
	hub
	// from is the reader that the rest of the plan came from.
	from client.Reader
	read map[string]schedule.Workloads
	// err makes the plan worthless.
	err error
}

func (r *workloadReader) workloads(ctx context.Context, namespace string) schedule.Workloads {
	if found, ok := r.read[namespace]; ok {
		return found
	}
	// The cache lacks the Pods on the hub's own Nodes, so only a live plan, which any commit needs, counts replicas.
	if r.from != r.Live {
		r.read[namespace] = schedule.Workloads{Pods: unfinishedPods(r.Originals.List(translate.Pods, namespace))}
		return r.read[namespace]
	}
	pods, err := r.livePods(ctx, namespace)
	r.err = errors.Join(r.err, err)
	found := schedule.Workloads{Pods: pods}
	for _, kind := range replicatedKinds {
		for _, o := range r.Originals.List(kind, namespace) {
			if replicas, _, _ := unstructured.NestedInt64(o.Object, "spec", "replicas"); o.GetDeletionTimestamp() == nil {
				found.Replicas += int(replicas)
			}
		}
	}
	r.read[namespace] = found
	return found
}

func (h hub) livePods(ctx context.Context, namespace string) ([]schedule.Pod, error) {
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(translate.Pods.GroupVersion().WithKind("PodList"))
	if err := h.Live.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("listing the Pods of %s: %w", namespace, err)
	}
	return unfinishedPods(pointers(list.Items)), nil
}

// leaving returns the cached Assignments of a cluster hub's namespace that have a withdrawal, and so wait on its Pods.
func (h hub) leaving(ctx context.Context, namespace string) []v1alpha1.Assignment {
	var list v1alpha1.AssignmentList
	if h.HubKind != workspace.ClusterHub || h.List(ctx, &list, client.MatchingFields{lookup.ByNamespace: namespace}, client.UnsafeDisableDeepCopy) != nil {
		return nil // A cache that has yet to be filled brings its own events.
	}
	var leaving []v1alpha1.Assignment
	for _, a := range list.Items {
		if a.Spec.Withdrawal != nil {
			leaving = append(leaving, a)
		}
	}
	return leaving
}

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

// writePodsOnHub names those Pods, and returns when to look again. They may have data on the hub, so they are left to the user.
func (r *assignmentReconciler) writePodsOnHub(ctx context.Context, a *v1alpha1.Assignment) (time.Time, error) {
	if r.HubKind != workspace.ClusterHub {
		return time.Time{}, nil
	}
	key := client.ObjectKeyFromObject(a)
	stored, _ := r.onHub.Load(key)
	found, known := stored.(podsOnHub)
	if !known || (len(found.names) > 0 && !time.Now().Before(found.due())) {
		pods, err := r.livePods(ctx, a.Spec.Namespace)
		if err != nil {
			return time.Time{}, err
		}
		found = podsOnHub{readAt: time.Now()}
		for _, pod := range pods {
			if pod.OnHub() && !pod.Terminating {
				found.names = append(found.names, pod.Name)
			}
		}
		r.onHub.Store(key, found)
	}
	if len(found.names) == 0 {
		meta.RemoveStatusCondition(&a.Status.Conditions, v1alpha1.ConditionPodsOnHub)
	} else {
		conditions.Set(&a.Status.Conditions, a.Generation, v1alpha1.ConditionPodsOnHub, metav1.ConditionTrue, v1alpha1.ReasonStartedOnHub,
			fmt.Sprintf("These Pods started on the hub's own Nodes, and are not copied: %s. Replace them, as `kubectl rollout restart` does, to run them on the target.",
				schedule.FirstFew(found.names)))
	}
	return found.due(), nil
}
