package translate_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestMayBeVirtual(t *testing.T) {
	for _, target := range []string{"a", "eu.west-1", strings.Repeat("long.", 50) + "x"} {
		if name := translate.NodeName(v1alpha1.TargetReference{Workspace: "root", Name: target}); !translate.MayBeVirtual(name) {
			t.Errorf("%s is not taken for a virtual Node", name)
		}
	}
	for _, name := range []string{"", "worker-0123456789", "holdfast-worker", "holdfast-control-plane"} {
		if translate.MayBeVirtual(name) {
			t.Errorf("%q is taken for a virtual Node", name)
		}
	}
}

func TestDivertIsUndoneOnTheWayDown(t *testing.T) {
	brief := corev1.Toleration{Key: corev1.TaintNodeNotReady, Operator: corev1.TolerationOpExists, TolerationSeconds: new(int64(5))}
	for name, c := range map[string]struct{ written, want corev1.PodSpec }{
		"a plain Pod":                  {corev1.PodSpec{SchedulerName: corev1.DefaultSchedulerName}, corev1.PodSpec{}},
		"a scheduler of its own":       {corev1.PodSpec{SchedulerName: "batch"}, corev1.PodSpec{SchedulerName: "batch"}},
		"a toleration with a deadline": {corev1.PodSpec{Tolerations: []corev1.Toleration{brief}}, corev1.PodSpec{Tolerations: []corev1.Toleration{brief}}},
		"our toleration as its own": {
			corev1.PodSpec{Tolerations: []corev1.Toleration{brief, translate.HubToleration()}},
			corev1.PodSpec{Tolerations: []corev1.Toleration{translate.HubToleration(), brief}}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			asObject := func(pod *corev1.Pod) *translate.Object {
				content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
				g.Expect(err).NotTo(HaveOccurred())
				return &translate.Object{Object: content}
			}
			pod := &corev1.Pod{Spec: c.written}
			g.Expect(translate.ToleratesLoss(asObject(pod))).To(BeFalse())
			// The hub calls a webhook again after another has changed the Pod.
			translate.Divert(pod)
			translate.Divert(pod)
			g.Expect(pod.Spec.SchedulerName).To(Equal(translate.SchedulerName))
			g.Expect(translate.ToleratesLoss(asObject(pod))).To(BeTrue())

			down, err := translate.Pods.Down(asObject(pod), destination)
			g.Expect(err).NotTo(HaveOccurred())
			var sent corev1.Pod
			g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(down.NewPod(translate.Origin{}).Object, &sent)).To(Succeed())
			g.Expect(sent.Spec).To(And(HaveField("SchedulerName", c.want.SchedulerName), HaveField("Tolerations", c.want.Tolerations)))
		})
	}
}
