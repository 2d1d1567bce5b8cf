package envtest_test

import (
	"context"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// hubPods polls the Pods of the app namespace on the hub.
func (t *tenant) hubPods(ctx context.Context, options ...client.ListOption) func() ([]corev1.Pod, error) {
	return func() ([]corev1.Pod, error) {
		var pods corev1.PodList
		err := t.hub.Client.List(ctx, &pods, append(options, client.InNamespace(t.app))...)
		return pods.Items, err
	}
}

// awaitRunningMirrors waits until the hub has just n Pods, all ready and none terminating, and returns them.
func (t *tenant) awaitRunningMirrors(ctx context.Context, n int, matchers ...OmegaMatcher) (pods []corev1.Pod) {
	GinkgoHelper()
	Eventually(func() (_ []corev1.Pod, err error) {
		pods, err = t.hubPods(ctx)()
		return pods, err
	}).Should(And(HaveLen(n), HaveEach(And(append(matchers, beReady(), HaveField("DeletionTimestamp", BeNil()))...))))
	return pods
}

// awaitMirror waits for the hub's object of a real one's name, and returns it.
func awaitMirror[T client.Object](ctx context.Context, t *tenant, born T) T {
	GinkgoHelper()
	found := blank(born)
	Eventually(func() error { return t.hub.Client.Get(ctx, client.ObjectKeyFromObject(born), found) }).Should(Succeed())
	Expect(found).To(beMirror())
	return found.(T)
}

func beMirror() OmegaMatcher { return HaveField("ObjectMeta.Labels", HaveKey(v1alpha1.MirrorLabel)) }

func haveOwner(owner client.Object) OmegaMatcher {
	return HaveField("OwnerReferences", ConsistOf(And(HaveField("Name", owner.GetName()), HaveField("UID", owner.GetUID()))))
}

func haveNames(names ...string) OmegaMatcher {
	matchers := make([]OmegaMatcher, len(names))
	for i, name := range names {
		matchers[i] = HaveField("Name", name)
	}
	return ConsistOf(matchers)
}

func haveMirrors(reason string, texts ...string) OmegaMatcher {
	return haveCondition(v1alpha1.ConditionMirrorsCurrent, reason, texts...)
}

func mirroring(resources ...v1alpha1.GroupResource) targetOption {
	return func(t *v1alpha1.SyncTarget) {
		t.Spec.Upsync.Resources = append([]v1alpha1.GroupResource{}, resources...)
	}
}

// idlePod is one that no scheduler takes, so that only its spec writes its status.
func (t *tenant) idlePod(name string) *corev1.Pod {
	pod := t.barePod(name)
	pod.Spec.SchedulerName = "nobody"
	return pod
}

// under gives an object an owner of that kind.
func under[T client.Object](o T, apiVersion, kind string, owner client.Object) T {
	o.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: owner.GetName(), UID: owner.GetUID(), Controller: new(true)}})
	return o
}

// mirrorWrites polls the operator's writes to the hub's app namespace, but for its own events.
func (t *tenant) mirrorWrites() []envtest.Request {
	return slices.DeleteFunc(env.OperatorLink.Requests(envtest.Writes("pods", "replicasets", "jobs", "secrets", "events")), func(r envtest.Request) bool {
		return r.Namespace != t.app || r.Group == "events.k8s.io"
	})
}
