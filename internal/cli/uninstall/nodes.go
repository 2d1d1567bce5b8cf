package uninstall

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/virtualnode"
)

var nodeKind = corev1.SchemeGroupVersion.WithKind("Node")

// removeNodes deletes the virtual Nodes, and then the Pods that only Holdfast could have run or finished deleting.
func (u *uninstaller) removeNodes(ctx context.Context) error {
	if err := u.keepCopies(ctx); err != nil {
		return err
	}
	var nodes corev1.NodeList
	if err := u.hub.List(ctx, &nodes); err != nil {
		return fmt.Errorf("listing Nodes: %w", err)
	}
	var errs []error
	hubsOwn := map[string]bool{}
	for i := range nodes.Items {
		if node := &nodes.Items[i]; virtualnode.Is(node) {
			errs = append(errs, u.remove(ctx, metadataOf(nodeKind, node.Name)))
		} else {
			hubsOwn[node.Name] = true
		}
	}
	return errors.Join(append(errs, u.removePods(ctx, hubsOwn))...)
}

func (u *uninstaller) removePods(ctx context.Context, hubsOwn map[string]bool) error {
	var errs []error
	deleted, remade := 0, 0
	err := u.eachPod(ctx, func(pod *corev1.Pod) {
		diverted := pod.Spec.SchedulerName == translate.SchedulerName && metav1.GetControllerOfNoCopy(pod) != nil
		bound := translate.MayBeVirtual(pod.Spec.NodeName) && !hubsOwn[pod.Spec.NodeName]
		if !bound && (pod.Spec.NodeName != "" || !diverted) {
			return
		}
		// No kubelet runs this Pod, so with a grace period it would stay Terminating for ever.
		if err := u.hub.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID}); client.IgnoreNotFound(err) != nil {
			errs = append(errs, fmt.Errorf("deleting Pod %s: %w", client.ObjectKeyFromObject(pod), err))
		} else if deleted++; diverted {
			remade++
		}
	})
	if deleted > 0 {
		u.changed = true
		u.out.Say("Deleted %d Pod(s) that were bound to a virtual Node, or waiting for one.", deleted)
	}
	if remade > 0 {
		u.out.Say("The controllers of %d of them may now make new ones on the hub's own Nodes.", remade)
	}
	return errors.Join(append(errs, err)...)
}

func (u *uninstaller) eachPod(ctx context.Context, visit func(*corev1.Pod)) error {
	for next, more := "", true; more; more = next != "" {
		var page corev1.PodList
		if err := u.hub.List(ctx, &page, client.Limit(pageSize), client.Continue(next)); err != nil {
			return fmt.Errorf("listing Pods: %w", err)
		}
		for i := range page.Items {
			visit(&page.Items[i])
		}
		next = page.Continue
	}
	return nil
}
