package pods

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

var virtualNode = translate.NodeName(v1alpha1.TargetReference{Workspace: "root", Name: "east"})

func podOn(t *testing.T, node string, changes ...func(*corev1.Pod)) *translate.Object {
	pod := &corev1.Pod{TypeMeta: metav1.TypeMeta{Kind: "Pod"}, ObjectMeta: metav1.ObjectMeta{Name: "web", UID: "web"}, Spec: corev1.PodSpec{NodeName: node}}
	for _, change := range changes {
		change(pod)
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return &translate.Object{Object: fields}
}

func inPhase(phase corev1.PodPhase) func(*corev1.Pod) {
	return func(p *corev1.Pod) { p.Status.Phase = phase }
}

func TestChangesFate(t *testing.T) {
	adopted := func(p *corev1.Pod) {
		p.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", UID: "owner", Controller: new(true)}}
	}
	bound := podOn(t, virtualNode)
	for name, tc := range map[string]struct {
		before, after *translate.Object
		want          bool
	}{
		"created":                           {nil, podOn(t, ""), true},
		"created on one of the hub's Nodes": {nil, podOn(t, "worker-1"), false},
		"bound":                             {podOn(t, ""), bound, true},
		"its status":                        {bound, podOn(t, virtualNode, inPhase(corev1.PodRunning)), false},
		"adopted":                           {bound, podOn(t, virtualNode, adopted), true},
		"replaced under the same name":      {bound, podOn(t, virtualNode, func(p *corev1.Pod) { p.UID = "new" }), true},
		"left to the hub's scheduler":       {podOn(t, ""), podOn(t, "", adopted), false},
		"finished":                          {bound, podOn(t, virtualNode, inPhase(corev1.PodSucceeded)), false},
		"gone":                              {bound, nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(changesFate(watchcache.Change{Old: tc.before, New: tc.after})).To(Equal(tc.want))
		})
	}
}

func TestUnexplained(t *testing.T) {
	for name, tc := range map[string]struct {
		pod  *translate.Object
		want bool
	}{
		"on another cluster's Node": {podOn(t, "worker-1"), true},
		"not bound":                 {podOn(t, ""), false},
		"on a virtual Node":         {podOn(t, virtualNode), false},
		"already explained":         {podOn(t, "worker-1", func(p *corev1.Pod) { p.Status.Reason = v1alpha1.ReasonNoSuchNode }), false},
		"finished":                  {podOn(t, "worker-1", inPhase(corev1.PodFailed)), false},
		"deleted":                   {podOn(t, "worker-1", func(p *corev1.Pod) { p.DeletionTimestamp = new(metav1.Now()) }), false},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(unexplained(tc.pod)).To(Equal(tc.want)) })
	}
}
