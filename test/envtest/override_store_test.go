package envtest_test

import (
	"context"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/holdfast-dev/holdfast/internal/hub/overrides"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
)

var _ = Describe("The Overrides in force", Label("override"), func() {
	It("lose one that a user deletes, and none that goes with its namespace or its CRD", func(ctx SpecContext) {
		own := ownHub(ctx)
		t := newTenantOn(ctx, own.Hub)
		start := func() *overrides.Store {
			store := overrides.NewStore(dynamic.NewForConfigOrDie(own.Hub.Config), removal.Detector{Live: own.Hub.Client, OperatorNamespace: "holdfast-system"})
			running, stop := context.WithCancel(context.WithoutCancel(ctx))
			DeferCleanup(stop)
			go func() { _ = store.Start(running) }()
			return store
		}
		const spec = `{rules: [{omit: true}]}`
		kept, deleted, doomed, slow := t.overrideOf("kept", spec), t.overrideOf("deleted", spec), t.overrideOf("doomed", spec), t.overrideOf("slow", spec)
		doomed.Namespace, slow.Finalizers = t.addNamespace(ctx), []string{"example.com/hold"}
		hold := t.configMap("hold")
		hold.Namespace, hold.Finalizers = doomed.Namespace, slow.Finalizers
		t.create(ctx, kept, deleted, doomed, slow, hold)
		store, changes := start(), &atomic.Int32{}
		has := func(o metav1.Object) func() bool {
			return func() bool {
				return store.In(o.GetNamespace()).Covers(map[string]string{o.GetName(): o.GetResourceVersion()})
			}
		}
		Eventually(store.Filled()).Should(BeClosed())
		Expect(has(kept)()).To(BeTrue())
		defer store.Listen(t.app, func() { changes.Add(1) })()

		By("following a change that leaves the rules alone, and a deletion")
		set := store.In(t.app).Set()
		t.edit(ctx, kept, func() { kept.Labels = map[string]string{"a": "b"} })
		Eventually(has(kept)).Should(BeTrue())
		Expect(store.In(t.app).Set()).To(BeIdenticalTo(set))
		Eventually(changes.Load).ShouldNot(BeZero())
		t.delete(ctx, deleted)
		Eventually(has(deleted)).Should(BeFalse())

		By("keeping one until its namespace has gone")
		t.delete(ctx, namespace(doomed.Namespace))
		Eventually(exists(t.read(ctx, doomed.DeepCopy())), longTimeout).Should(BeFalse())
		Consistently(has(doomed)).Should(BeTrue())
		t.edit(ctx, hold, func() { hold.Finalizers = nil })
		Eventually(store.In, longTimeout).WithArguments(doomed.Namespace).Should(BeNil())

		By("keeping one while its CRD is deleted, when a new store cannot know what there was")
		t.delete(ctx, &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: overrides.Resource.GroupResource().String()}})
		Eventually(exists(t.read(ctx, kept.DeepCopy()))).Should(BeFalse())
		late := start()
		Consistently(func(g Gomega) {
			g.Expect(has(kept)()).To(BeTrue())
			g.Expect(late.Filled()).NotTo(BeClosed())
		}).Should(Succeed())
	})
})
