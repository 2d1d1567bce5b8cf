package envtest_test

import (
	"encoding/json"
	"errors"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("A target's refusal", Label("refusal"), func() {
	var t *tenant
	var east *site
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[0])
	})

	It("replaces no copy because a policy says that it is immutable", func(ctx SpecContext) {
		web := t.deployment("web")
		t.create(ctx, web)
		t.place(ctx)
		check := east.untouched(ctx, web)

		name := metav1.ObjectMeta{Name: uniqueName("policy")}
		policy := &registrationv1.ValidatingAdmissionPolicy{ObjectMeta: name, Spec: registrationv1.ValidatingAdmissionPolicySpec{
			MatchConstraints: &registrationv1.MatchResources{
				NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: t.app}},
				ResourceRules: []registrationv1.NamedRuleWithOperations{{RuleWithOperations: registrationv1.RuleWithOperations{
					Operations: []registrationv1.OperationType{registrationv1.Update},
					Rule:       registrationv1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"v1"}, Resources: []string{"deployments"}},
				}}},
			},
			Validations: []registrationv1.Validation{{Expression: "false", Message: "a release is immutable"}},
		}}
		enforced := &registrationv1.ValidatingAdmissionPolicyBinding{ObjectMeta: name, Spec: registrationv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: name.Name, ValidationActions: []registrationv1.ValidationAction{registrationv1.Deny},
		}}
		east.createThere(ctx, policy, enforced)
		DeferCleanup(func(ctx SpecContext) error {
			return errors.Join(east.cluster.Client.Delete(ctx, enforced), east.cluster.Client.Delete(ctx, policy))
		})
		Eventually(func() error {
			return east.cluster.Client.Update(ctx, awaitCopy(ctx, east, web), client.DryRunAll)
		}).Should(MatchError(ContainSubstring("a release is immutable")))

		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:2" })
		Eventually(east.assignment(ctx)).Should(haveFailure("web", "a release is immutable"))
		check()
	})

	It("is not silence, so the target never expires", func(ctx SpecContext) {
		web := t.deployment("web")
		t.create(ctx, web)
		t.place(ctx)
		check := east.untouched(ctx, web)
		t.join(ctx, "west", env.Targets[1])
		t.edit(ctx, east.target, func() { withGrace(0)(east.target) })

		inject(east.link, envtest.Match{}, envtest.FailWith(http.StatusUnauthorized))
		// Without a grace period, a silent target goes from Healthy straight to Expired.
		Eventually(east.status(ctx)).Should(haveCondition(v1alpha1.ConditionHeartbeatHealthy, string(v1alpha1.HeartbeatLost), "refuses Holdfast"))
		Expect(east.target).To(And(beUnready(v1alpha1.ReasonUnauthorized), HaveField("Status.GraceDeadline", BeNil())))
		Expect(t.assignments(ctx)()).To(ConsistOf(HaveField("Spec.Withdrawal", BeNil())))
		check()

		By("falling silent after that")
		east.link.Cut()
		Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatExpired))
	})

	It("is no silence either if the hub has lost the target's kubeconfig", func(ctx SpecContext) {
		north := t.joinBy(ctx, direct, "north", env.Targets[2], withGrace(0))
		t.delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: north.target.Spec.Connection.KubeconfigSecretRef.Name}})
		Eventually(north.status(ctx)).Should(haveCondition(v1alpha1.ConditionHeartbeatHealthy, string(v1alpha1.HeartbeatLost), "kubeconfig cannot be used"))
		Expect(north.target).To(And(beUnready(v1alpha1.ReasonSecretNotFound), HaveField("Status.GraceDeadline", BeNil())))
	})

	It("runs a Pod whose create met a conflict over its quota", func(ctx SpecContext) {
		east.placeForPods(ctx, func() { t.place(ctx) })
		conflict := apierrors.NewConflict(corev1.Resource("resourcequotas"), "pods", errors.New("the object has been modified")).ErrStatus
		conflict.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		busy := inject(east.link, podCreation, envtest.AnswerWith(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusConflict)
			_ = json.NewEncoder(w).Encode(conflict)
		})))
		pod := t.barePod("web")
		t.create(ctx, pod)
		Eventually(east.podCreates).Should(ContainElement(HaveField("Code", http.StatusConflict)))
		busy.Remove()
		Eventually(t.read(ctx, pod)).Should(bePodInPhase(corev1.PodRunning))
	})
})
