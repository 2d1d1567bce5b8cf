package envtest_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// clustersOwn are the fields that each cluster fills in for itself, or that Holdfast is documented to change.
var clustersOwn = map[string][]string{
	"Service":               {"spec.clusterIP", "spec.clusterIPs"},
	"Job":                   {"spec.selector", "spec.template.metadata.labels"},
	"PersistentVolumeClaim": {"spec.volumeName", "spec.storageClassName"},
	"Pod": {
		"spec.nodeName", "spec.tolerations", "spec.priority", "spec.preemptionPolicy",
		"spec.serviceAccount", "spec.serviceAccountName", "spec.automountServiceAccountToken",
	},
	"": {"status", "spec.template.spec.automountServiceAccountToken", "spec.jobTemplate.spec.template.spec.automountServiceAccountToken"},
}

// meaningOf returns all of an object on a cluster that has to be the same on both sides.
func meaningOf(ctx context.Context, c client.Client, o *unstructured.Unstructured) (map[string]any, error) {
	stored := blank(o).(*unstructured.Unstructured)
	if err := c.Get(ctx, client.ObjectKeyFromObject(o), stored); err != nil {
		return nil, err
	}
	metadata := map[string]any{}
	for name, pairs := range map[string]map[string]string{"labels": stored.GetLabels(), "annotations": stored.GetAnnotations()} {
		maps.DeleteFunc(pairs, func(key, _ string) bool {
			return strings.Contains(key, "/") || key == "controller-uid" || strings.HasPrefix(key, "deprecated.")
		})
		if len(pairs) > 0 {
			metadata[name] = pairs
		}
	}
	stored.Object["metadata"] = metadata
	for _, path := range append(clustersOwn[o.GetKind()], clustersOwn[""]...) {
		unstructured.RemoveNestedField(stored.Object, strings.Split(path, ".")...)
	}
	return stored.Object, nil
}

var _ = Describe("Any valid object of a default kind", Label("sync"), func() {
	const objectsOfEachKind, edits = 3, 3

	It("has the same meaning on the target, and its edits and removed fields follow", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		east.placeForPods(ctx, func() { t.place(ctx) })
		g := generator{rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0)), t}
		generate := func() (all []*unstructured.Unstructured) {
			for i := range objectsOfEachKind {
				for _, o := range g.objects(fmt.Sprint("object-", i)) {
					kind, err := t.hub.Client.GroupVersionKindFor(o)
					Expect(err).NotTo(HaveOccurred())
					o.GetObjectKind().SetGroupVersionKind(kind)
					content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(o)
					Expect(err).NotTo(HaveOccurred())
					all = append(all, &unstructured.Unstructured{Object: content})
				}
			}
			return all
		}
		expectTheSame := func(objects []*unstructured.Unstructured) {
			GinkgoHelper()
			for _, o := range objects {
				onHub, err := meaningOf(ctx, t.hub.Client, o)
				Expect(err).NotTo(HaveOccurred())
				Eventually(meaningOf).WithArguments(ctx, east.cluster.Client, o).Should(BeComparableTo(onHub), func() string {
					assignment, _ := east.assignment(ctx)()
					return fmt.Sprintf("%s %s, with %s", o.GetKind(), o.GetName(), nested.Encode(assignment))
				})
			}
		}

		objects := generate()
		for _, kind := range translate.Kinds {
			Expect(objects).To(ContainElement(HaveField("GetKind()", kind.Name)))
		}
		for _, o := range objects {
			t.create(ctx, o)
		}
		expectTheSame(objects)

		for range edits {
			for i, next := range generate() {
				t.edit(ctx, objects[i], func() { editInto(objects[i], next.DeepCopy()) })
			}
			expectTheSame(objects)
		}

		By("settling")
		Eventually(east.assignment(ctx)).Should(And(HaveField("Status.Failures", BeEmpty()), HaveField("Status.Synced", BeEquivalentTo(len(objects)))))
		Eventually(func() int {
			defer east.link.ForgetRequests()
			return len(east.writes())
		}).WithPolling(quietPeriod / 4).MustPassRepeatedly(3).Should(BeZero())
	})
})

// editInto gives an original the labels, annotations and content of another, as far as its kind lets them change.
func editInto(o, next *unstructured.Unstructured) {
	for name, pairs := range map[string]map[string]string{"labels": next.GetLabels(), "annotations": next.GetAnnotations()} {
		merged := nested.At[map[string]any](o.Object, "metadata", name)
		maps.DeleteFunc(merged, func(key string, _ any) bool { return !strings.Contains(key, "/") })
		if merged == nil {
			merged = map[string]any{}
		}
		for key, value := range pairs {
			merged[key] = value
		}
		nested.At[map[string]any](o.Object, "metadata")[name] = merged
	}
	if kind := o.GetKind(); kind != "Pod" && kind != "Job" && kind != "PersistentVolumeClaim" {
		next.Object["metadata"] = o.Object["metadata"]
		o.Object = next.Object
	}
}
