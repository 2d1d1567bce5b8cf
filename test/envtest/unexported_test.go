package envtest_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/serve/admission"
	"github.com/holdfast-dev/holdfast/webhooks"
)

var _ = Describe("An object that stays behind", func() {
	It("gets a warning, from a webhook that fails open and sees no kind that is sent", func(ctx SpecContext) {
		t, user, kind, hubOnly := newTenant(ctx), admissionAs(""), newDatabases(), newDatabases()
		installOn(ctx, env.Targets[2], kind.crd(sizeSchema))
		east := t.join(ctx, "east", env.Targets[2])
		installOn(ctx, env.Hub.Cluster, kind.crd(sizeSchema))
		installOn(ctx, env.Hub.Cluster, hubOnly.crd(sizeSchema))
		warnings := func(o client.Object) func() ([]string, error) {
			return func() ([]string, error) {
				err := user.try(ctx, o.DeepCopyObject().(client.Object))
				return user.warnings, err
			}
		}
		calledFor := func() (resources []string, err error) {
			var config registrationv1.ValidatingWebhookConfiguration
			if err := t.hub.Client.Get(ctx, client.ObjectKey{Name: admission.ConfigurationName}, &config); err != nil {
				return nil, err
			}
			i := slices.IndexFunc(config.Webhooks, func(w registrationv1.ValidatingWebhook) bool { return w.Name == webhooks.UnexportedName })
			for _, rule := range config.Webhooks[i].Rules {
				for _, resource := range rule.Resources {
					resources = append(resources, v1alpha1.GroupResource{Group: rule.APIGroups[0], Resource: resource}.String())
				}
			}
			return resources, nil
		}
		database, template := kind.object(t.app, "orders"), &corev1.PodTemplate{ObjectMeta: t.meta("web"), Template: podTemplate("web")}
		t.place(ctx)
		Eventually(warnings(database)).Should(ConsistOf(containing("this Database is not sent to target "+east.ref().String(), kind.resource().String())))
		Expect(warnings(template)()).To(ConsistOf(containing("PodTemplate")))
		Expect(calledFor()).NotTo(ContainElement(BeElementOf("*", "configmaps", "secrets", "deployments.apps", "events", hubOnly.resource().String())))
		for _, quiet := range []client.Object{
			&rbacv1.Role{ObjectMeta: t.meta("reader")}, &corev1.ServiceAccount{ObjectMeta: t.meta("robot")}, &coordinationv1.Lease{ObjectMeta: t.meta("leader")},
			hubOnly.object(t.app, "orders"), kind.object(metav1.NamespaceDefault, "unplaced"), annotated(kind.object(t.app, "meant"), v1alpha1.SendAnnotation, "false"),
		} {
			Eventually(warnings(quiet)).Should(BeEmpty(), quiet.GetName())
		}

		whileStopped(ctx, env, func() { Expect(warnings(template)()).To(BeEmpty()) })
		Eventually(warnings(template)).Should(HaveLen(1))

		t.exportResources(ctx, kind.resource())
		Eventually(calledFor).ShouldNot(ContainElement(kind.resource().String()))
		Expect(warnings(database)()).To(BeEmpty())
	})
})
