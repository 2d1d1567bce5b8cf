package originals

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=delete
// +kubebuilder:rbac:groups="",resources=pods/binding,verbs=create

// runsOnHubNode reports whether a Pod runs on a real Node of the hub. A cluster hub may have any number of
// those, and none can ever be sent. One with Holdfast's finalizer stays in the cache, so that it can be released.
func runsOnHubNode(pod *translate.Object) bool {
	node := translate.NodeOf(pod)
	return node != "" && !translate.MayBeVirtual(node) && !Held(pod)
}

// trimPod cuts a Pod that runs on a Node of the hub down to the fields that show that. The cache
// drops such Pods, but only once a list is complete, and until then they are all in memory.
func trimPod(pod *translate.Object) {
	if !runsOnHubNode(pod) {
		translate.Pods.TrimOriginal(pod)
		return
	}
	stub := &translate.Object{Object: map[string]any{"spec": map[string]any{"nodeName": translate.NodeOf(pod)}}}
	stub.SetNamespace(pod.GetNamespace())
	stub.SetName(pod.GetName())
	stub.SetResourceVersion(pod.GetResourceVersion())
	pod.Object = stub.Object
}

// Bind binds a Pod to a Node. Only one binding of a Pod ever succeeds; any other is a conflict.
func (s *Store) Bind(ctx context.Context, pod *translate.Object, node string) error {
	binding, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.Binding{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Binding"},
		ObjectMeta: metav1.ObjectMeta{Name: pod.GetName(), UID: pod.GetUID(), ResourceVersion: pod.GetResourceVersion()},
		Target:     corev1.ObjectReference{Kind: "Node", Name: node},
	})
	if err == nil {
		_, err = s.resource(translate.Pods, pod.GetNamespace()).
			Create(ctx, &translate.Object{Object: binding}, metav1.CreateOptions{FieldManager: translate.FieldManager}, "binding")
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("binding Pod %s/%s to Node %s: %w", pod.GetNamespace(), pod.GetName(), node, err)
	}
	return nil
}

// PatchPodStatus sends a strategic merge patch, which brings its own preconditions, to a Pod's status.
func (s *Store) PatchPodStatus(ctx context.Context, pod *translate.Object, patch []byte) (*translate.Object, error) {
	return s.send(ctx, translate.Pods, pod, types.StrategicMergePatchType, json.RawMessage(patch), "status")
}

// AddStandIns sends a patch from translate.StandInPatch.
func (s *Store) AddStandIns(ctx context.Context, pod *translate.Object, patch []byte) (*translate.Object, error) {
	return s.send(ctx, translate.Pods, pod, types.StrategicMergePatchType, json.RawMessage(patch), "ephemeralcontainers")
}

// Lingers reports whether a deleted Pod still waits for RemovePod.
func Lingers(pod *translate.Object) bool {
	return pod.GetDeletionTimestamp() != nil && (Held(pod) || translate.DeletionGrace(pod) > 0)
}

// RemovePod finishes the deletion of a Pod: it removes Holdfast's finalizer, and ends the grace period as a kubelet would.
func (s *Store) RemovePod(ctx context.Context, pod *translate.Object) error {
	err := s.removePod(ctx, pod)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (s *Store) removePod(ctx context.Context, pod *translate.Object) (err error) {
	if translate.HeldByOthers(pod) && !translate.Finished(pod) {
		// A Job's controller keeps its finalizer until the Pod has an outcome.
		status := translate.PodFailure(pod, v1alpha1.ReasonDeleted, "The Pod was deleted, and no outcome came from its target.", time.Now())
		if pod, err = s.SetStatus(ctx, translate.Pods, pod, status); err != nil {
			return err
		}
	}
	if Held(pod) {
		err = s.Release(ctx, translate.Pods, pod)
	}
	if err != nil || translate.DeletionGrace(pod) == 0 {
		return err
	}
	if err := s.resource(translate.Pods, pod.GetNamespace()).Delete(ctx, pod.GetName(), metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.GetUID())),
	}); err != nil {
		return fmt.Errorf("removing Pod %s/%s on the hub: %w", pod.GetNamespace(), pod.GetName(), err)
	}
	return nil
}
