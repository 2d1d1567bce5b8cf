package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	networkingv1ac "k8s.io/client-go/applyconfigurations/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("An Ingress on a cluster hub", func() {
	const legacy, ours = "kubernetes.io/ingress.class", v1alpha1.IngressClass
	// An empty string stands for a class that is absent.
	haveClasses := func(field, annotation string) OmegaMatcher {
		return WithTransform(func(i *networkingv1.Ingress) []string {
			if i.Spec.IngressClassName == nil {
				return []string{"", i.Annotations[legacy]}
			}
			return []string{*i.Spec.IngressClassName, i.Annotations[legacy]}
		}, Equal([]string{field, annotation}))
	}

	It("has a class that the hub's controllers ignore, and its copy the user's", func(ctx SpecContext) {
		own := startEnvironment(ctx, envtest.Options{Hub: envtest.ClusterHub})
		t := newTenantOn(ctx, own.Hub)
		east := t.join(ctx, "east", env.Targets[0])
		apply := func(name, field, annotation string) *networkingv1.Ingress {
			GinkgoHelper()
			ingress := networkingv1ac.Ingress(name, t.app).WithSpec(networkingv1ac.IngressSpec().WithRules(networkingv1ac.IngressRule().WithHost("shop.example.com")))
			if field != "" {
				ingress.Spec.WithIngressClassName(field)
			}
			if annotation != "" {
				ingress.WithAnnotations(map[string]string{legacy: annotation})
			}
			Expect(t.hub.Client.Apply(ctx, ingress, client.FieldOwner("user"))).To(Succeed())
			stored := &networkingv1.Ingress{ObjectMeta: t.meta(name)}
			Expect(refresh(ctx, t.hub.Client, stored)).To(Succeed())
			return stored
		}
		Expect(exists(t.read(ctx, &networkingv1.IngressClass{ObjectMeta: metav1.ObjectMeta{Name: ours}}))()).To(BeTrue())
		t.create(ctx, annotated(&networkingv1.IngressClass{
			ObjectMeta: metav1.ObjectMeta{Name: "hubs"}, Spec: networkingv1.IngressClassSpec{Controller: "example.com/hubs"},
		}, networkingv1.AnnotationIsDefaultIngressClass, "true"))

		By("leaving an older one to the hub while a Pod runs there")
		t.app = uniqueName("app")
		app, veteran := namespace(t.app), lonePod(t.app, "veteran", "")
		t.create(ctx, app)
		t.createPod(ctx, veteran)
		Eventually(t.read(ctx, veteran)).Should(runOnHub())
		old := apply("old", "nginx", "nginx")
		t.edit(ctx, app, func() { app.Labels[v1alpha1.WorkspaceLabel], app.Labels[appLabel] = t.home, "true" })
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(1), haveTrue(v1alpha1.ConditionPodsOnHub)))
		sent := awaitCopy(ctx, east, old)
		Expect(t.read(ctx, old)()).To(haveClasses("nginx", "nginx"))

		By("giving new ones the class at once, and following edits")
		classless, web := apply("classless", "", ""), apply("web", "nginx", "")
		Expect([]*networkingv1.Ingress{classless, web}).To(HaveEach(haveClasses(ours, "")))
		Expect(awaitCopy(ctx, east, classless)).To(haveClasses("", ""))
		Expect(awaitCopy(ctx, east, web)).To(haveClasses("nginx", ""))
		Expect(apply("web", "nginx", "").ResourceVersion).To(Equal(web.ResourceVersion))
		Expect(apply("web", "", "traefik")).To(haveClasses(ours, ours))
		Eventually(east.copyOf(ctx, web)).Should(haveClasses("", "traefik"))
		apply("web", "haproxy", "")
		Eventually(east.copyOf(ctx, web)).Should(haveClasses("haproxy", ""))

		By("taking the older one once the Pod has gone, which changes nothing on the target")
		Expect(t.hub.Client.Delete(ctx, &corev1.Pod{ObjectMeta: t.meta("veteran")}, client.GracePeriodSeconds(0))).To(Succeed())
		Eventually(t.read(ctx, old), longTimeout).Should(haveClasses(ours, ours))
		Expect(apply("old", "nginx", "nginx")).To(haveClasses(ours, ours))

		t.edit(ctx, web, func() { annotated(web, v1alpha1.SendAnnotation, "false") })
		Expect(t.read(ctx, web)()).To(haveClasses("haproxy", ""))
		Eventually(east.copyOf(ctx, web)).Should(beOrphan("Detached"))
		Expect(east.copyOf(ctx, old)()).To(HaveField("ResourceVersion", sent.ResourceVersion))

		By("giving the class back when the namespace leaves its workspace")
		t.edit(ctx, app, func() { delete(app.Labels, v1alpha1.WorkspaceLabel) })
		Eventually(t.read(ctx, old), longTimeout).Should(haveClasses("nginx", "nginx"))

		By("giving it back at an uninstall")
		t.edit(ctx, app, func() { app.Labels[v1alpha1.WorkspaceLabel] = t.home })
		Eventually(t.read(ctx, old), longTimeout).Should(haveClasses(ours, ours))
		Expect(own.StopOperator()).To(Succeed())
		Expect(outputOf(launchCommand(own.Hub, nil, "uninstall", "--allow-running-twice"))).To(ContainSubstring("Restored the class"))
		Expect(t.read(ctx, old)()).To(haveClasses("nginx", "nginx"))
	})
})
