package lookup

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// UnfinishedPods returns what scheduling needs to know of those Pods that have neither succeeded nor failed.
func UnfinishedPods(objects []*translate.Object) []schedule.Pod {
	var pods []schedule.Pod
	for _, o := range objects {
		if pod, unfinished := schedule.PodOf(o); unfinished {
			pods = append(pods, pod)
		}
	}
	return pods
}

// LivePods reads a namespace's unfinished Pods, including those on the hub's own Nodes, which no cache has.
func LivePods(ctx context.Context, live client.Reader, namespace string) ([]schedule.Pod, error) {
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(translate.Pods.GroupVersion().WithKind("PodList"))
	if err := live.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("listing the Pods of %s: %w", namespace, err)
	}
	objects := make([]*translate.Object, len(list.Items))
	for i := range list.Items {
		objects[i] = &list.Items[i]
	}
	return UnfinishedPods(objects), nil
}

// HasNoKubelet reports whether a Node is virtual, or was before it was deleted. It reads the Node,
// because a real one could have a name that looks virtual. On a hub without Nodes of its own, any
// Node that does not exist counts too: nothing there would remove the Pods that are bound to it.
func HasNoKubelet(ctx context.Context, live client.Reader, policy workspace.HubPolicy, name string) (bool, error) {
	if name == "" || (policy.HasNodes && !translate.MayBeVirtual(name)) {
		return false, nil
	}
	var node corev1.Node
	err := live.Get(ctx, client.ObjectKey{Name: name}, &node)
	return apierrors.IsNotFound(err) || node.Labels[v1alpha1.VirtualNodeLabel] == "true", client.IgnoreNotFound(err)
}
