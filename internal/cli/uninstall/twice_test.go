package uninstall

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestWouldRunTwice(t *testing.T) {
	const lookalike = "holdfast-real-0123456789"
	facts := podFacts{ownNodes: map[string]bool{"node": true, lookalike: true}, onTargets: map[string]bool{"shop": true}}
	for name, tc := range map[string]struct {
		change func(*corev1.Pod)
		want   bool
	}{
		"on a target":                   {func(*corev1.Pod) {}, true},
		"on a target that was deleted":  {func(p *corev1.Pod) { p.Namespace = "unplaced" }, true},
		"older than its workspace":      {func(p *corev1.Pod) { p.Spec.SchedulerName = corev1.DefaultSchedulerName }, true},
		"being evicted":                 {func(p *corev1.Pod) { p.DeletionTimestamp = new(metav1.Now()) }, true},
		"waiting, with copies about":    {func(p *corev1.Pod) { p.Spec.NodeName = "" }, true},
		"waiting, with none":            {func(p *corev1.Pod) { p.Spec.NodeName, p.Namespace = "", "unplaced" }, false},
		"finished":                      {func(p *corev1.Pod) { p.Status.Phase = corev1.PodSucceeded }, false},
		"without a controller":          {func(p *corev1.Pod) { p.OwnerReferences = nil }, false},
		"on the hub":                    {func(p *corev1.Pod) { p.Spec.NodeName = "node" }, false},
		"on a Node with a virtual name": {func(p *corev1.Pod) { p.Spec.NodeName = lookalike }, false},
	} {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", OwnerReferences: []metav1.OwnerReference{{Controller: new(true)}}},
			Spec:       corev1.PodSpec{SchedulerName: translate.SchedulerName, NodeName: translate.NodeName(v1alpha1.TargetReference{Workspace: "root", Name: "east"})},
		}
		if tc.change(pod); facts.wouldRunTwice(pod) != tc.want {
			t.Errorf("%s: want %t", name, tc.want)
		}
	}
}
