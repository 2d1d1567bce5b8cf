package envtest_test

import (
	"context"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

// podsNamed polls the Pods, terminating ones included, that podTemplate labelled with a name.
func podsNamed(ctx context.Context, cluster *envtest.Cluster, namespace, name string) func() ([]corev1.Pod, error) {
	return func() ([]corev1.Pod, error) {
		var list corev1.PodList
		err := cluster.Client.List(ctx, &list, client.InNamespace(namespace), client.MatchingLabels{"name": name})
		return list.Items, err
	}
}

// identities turns a poll of Pods into one of the UIDs of those that are not being deleted.
func identities(poll func() ([]corev1.Pod, error)) func() ([]string, error) {
	return func() ([]string, error) {
		pods, err := poll()
		var uids []string
		for i := range pods {
			if pods[i].DeletionTimestamp == nil {
				uids = append(uids, string(pods[i].UID))
			}
		}
		slices.Sort(uids)
		return uids, err
	}
}

func beBoundTo(s *site) types.GomegaMatcher {
	return HaveField("Spec.NodeName", s.virtualNode().Name)
}

func runOn(s *site) types.GomegaMatcher {
	return And(beBoundTo(s), beReady(), HaveField("DeletionTimestamp", BeNil()))
}

func runOnHub() types.GomegaMatcher {
	return And(HaveField("Spec.NodeName", HavePrefix("hub-node-")), beReady())
}

func beTainted(key string) types.GomegaMatcher {
	return HaveField("Spec.Taints", ContainElement(And(HaveField("Key", key), HaveField("Effect", corev1.TaintEffectNoExecute))))
}

// lonePod has no controller, and is bound to the Node if one is named.
func lonePod(namespace, name, node string) *corev1.Pod {
	template := podTemplate(name)
	template.Namespace, template.Name, template.Spec.NodeName = namespace, name, node
	return &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
}

// createPod waits for the namespace's ServiceAccount, which an ordinary cluster demands.
func (t *tenant) createPod(ctx context.Context, pod *corev1.Pod) {
	GinkgoHelper()
	Eventually(exists(t.read(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: "default"}}))).Should(BeTrue())
	t.create(ctx, pod)
}

func (t *tenant) disruptionBudget(name string, minAvailable int32) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{ObjectMeta: t.meta(name), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector: selectorOf(name), MinAvailable: new(intstr.FromInt32(minAvailable)),
	}}
}
