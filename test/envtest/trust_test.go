package envtest_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/test/envtest"
	"github.com/holdfast-dev/holdfast/test/internal/sampleoperator"
)

var _ = Describe("Trusting a target with a namespace", Label("route"), func() {
	It("sends the tokens that are held back, to that target alone, and revokes them", func(ctx SpecContext) {
		restartForSpec(ctx, func(o *envtest.OperatorOptions) { o.HubURL = env.Hub.Config.Host })
		t := newTenant(ctx)
		east, west := t.join(ctx, "east", env.Targets[0]), t.join(ctx, "west", env.Targets[1])
		role := &rbacv1.ClusterRole{
			ObjectMeta: metav1.ObjectMeta{Name: uniqueName("secrets")},
			Rules:      []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"get"}}},
		}
		controller := t.deployment("controller")
		controller.Spec.Template.Spec.ServiceAccountName = "controller"
		t.create(ctx, &rbacv1.ClusterRoleBinding{
			ObjectMeta: role.ObjectMeta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: t.app, Name: "controller"}},
		}, role, &corev1.ServiceAccount{ObjectMeta: t.meta("controller")}, controller)
		other := t.addNamespace(ctx)
		t.place(ctx, onAll)
		token := &corev1.Secret{ObjectMeta: t.meta(translate.Grant{Account: "controller"}.SecretName())}
		heldBack := func(s *site) {
			GinkgoHelper()
			Eventually(s.assignment(ctx)).Should(haveFailure(token.Name, fmt.Sprintf("holdfast workload trust %s %s", s.name, t.app)))
		}
		heldBack(east)
		t.awaitBlocked("deployment/controller", "holdfast workload trust")

		Expect(east.trust("--pod-security=privileged")).To(containing("is trusted with "+t.app, "other targets' credentials", "privileged"))
		sent := awaitCopy(ctx, east, token)
		valid := func() (bool, error) {
			review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: string(sent.Data["token"])}}
			err := t.hub.Client.Create(ctx, review)
			return review.Status.Authenticated, err
		}
		Expect(valid()).To(BeTrue())
		Expect(outputOf(launchCommand(t.hub, nil, "status", "--all"))).To(ContainSubstring("Target east is trusted with " + t.app))
		level := func(name string) OmegaMatcher {
			return HaveField("Labels", HaveKeyWithValue("pod-security.kubernetes.io/enforce", name))
		}
		Eventually(east.copyOf(ctx, namespace(t.app))).Should(level("privileged"))
		Eventually(east.copyOf(ctx, namespace(other))).Should(level("baseline"))
		heldBack(west)
		Expect(exists(west.copyOf(ctx, token))()).To(BeFalse())

		east.trust("--revoke")
		Eventually(valid).Should(BeFalse())
		Eventually(east.copyOf(ctx, namespace(t.app))).Should(level("baseline"))
		heldBack(east)
	})

	It("needs the right to read every Secret, and says what is wrong with its arguments", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		role := &rbacv1.Role{
			ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: "all"},
			Rules:      []rbacv1.PolicyRule{{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"*"}}},
		}
		t.create(ctx, role, &rbacv1.RoleBinding{
			ObjectMeta: role.ObjectMeta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: role.Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "tenant"}},
		})
		patch := func(exceptions string) error {
			_, err := t.hub.Kubectl(ctx, "--as=tenant", "-n", t.home, "patch", "synctarget/east", "--type=merge", `--patch={"spec":{"exceptions":`+exceptions+`}}`)
			return err
		}
		Eventually(patch).WithArguments(`[{"namespace":"a","podSecurity":"privileged"}]`).Should(Succeed())
		Expect(patch(`[{"namespace":"a","trusted":true}]`)).To(MatchError(containing("spec.exceptions[0].trusted", "secrets in all namespaces")))

		Expect(outputOf(t.workload("trust", "east", "a", "b", "a"))).To(containing("no namespace b yet"))
		Expect(t.read(ctx, east.target)()).To(HaveField("Spec.Exceptions", Equal([]v1alpha1.NamespaceException{
			{Namespace: "a", Trusted: true, PodSecurity: v1alpha1.PodSecurityPrivileged}, {Namespace: "b", Trusted: true},
		})))
		Expect(patch(`[{"namespace":"b","trusted":true}]`)).To(Succeed(), "anyone who may edit the target can take trust away")
		Expect(t.hub.Kubectl(ctx, "--as=tenant", "-n", t.home, "patch", "synctarget/east", "--type=json", `--patch=[{"op":"replace","path":"/spec/connection","value":`+
			`{"type":"Agent","agentTokenHashes":["sha256:`+strings.Repeat("a", 64)+`"]}}]`)).Error().To(MatchError(ContainSubstring("connection of a trusted target")))
		for complaint, args := range map[string][]string{
			"at least one namespace": {"east"}, "not a namespace's name": {"east", "a,b"}, "must be restricted": {"east", "a", "--pod-security=root"},
			"no workspace": {"east", "kube-system"}, "did you mean east": {"eastt", "a"}, "takes back any level": {"east", "a", "--revoke", "--pod-security=baseline"},
		} {
			Expect(complaintOf(t.workload(append([]string{"trust"}, args...)...))).To(ContainSubstring(complaint))
		}
	})
})

var _ = Describe("An operator on the hub", Label("route"), func() {
	It("is told what its Pod webhook misses, and that its node agent cannot work", func(ctx SpecContext) {
		t := newTenantOn(ctx, startEnvironment(ctx, envtest.Options{Operator: envtest.OperatorOptions{HubURL: "https://hub.example.com"}}).Hub)
		t.join(ctx, "east", env.Targets[0])
		t.place(ctx)
		apply := func(manifest string) (string, error) {
			return t.hub.KubectlWithInput(ctx, manifest, "create", "-n", t.app, "-f", "-")
		}
		Expect(apply(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: mesh}, webhooks: [{
			name: mesh.example.com, sideEffects: None, admissionReviewVersions: [v1], failurePolicy: Ignore, objectSelector: {matchLabels: {name: meshed}},
			clientConfig: {service: {namespace: kube-system, name: mesh}}, rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}]}`)).
			To(containing("Warning", "not those that a target makes"))
		t.create(ctx, t.deployment("meshed"), t.deployment("plain"), &corev1.ServiceAccount{ObjectMeta: t.meta("agent")})
		t.awaitWhy([]string{"deployment/meshed"}, whyWell, "not applied to its pods: MutatingWebhookConfiguration mesh")
		t.awaitWell("deployment/plain")
		Expect(outputOf(launchCommand(t.hub, nil, "why", "-n", t.app, "deployment/plain"))).NotTo(ContainSubstring("mesh"))

		Expect(apply(`{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {selector: {matchLabels: {name: agent}}, template: {
			metadata: {labels: {name: agent}}, spec: {serviceAccountName: agent, containers: [{name: main, image: "image:1",
			env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}]}}}}`)).To(containing("Warning", "node agent"))
		t.awaitBlocked("daemonset/agent", "NodeAgent")
	})

	It("has its resources followed to their Pods by why", func(ctx SpecContext) {
		t := newTenantOn(ctx, ownHub(ctx).Hub)
		east := t.join(ctx, "east", env.Targets[0])
		east.placeForPods(ctx, func() { t.place(ctx) })
		const apiVersion = "runs." + sampleoperator.Group + "/v1"
		custom := func(kind, plural string) *unstructured.Unstructured {
			Expect(t.hub.KubectlWithInput(ctx, fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]s.runs.%[3]s}, spec: {
				group: runs.%[3]s, scope: Namespaced, names: {kind: %[1]s, plural: %[2]s}, versions: [{name: v1, served: true, storage: true,
				schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, kind, plural, sampleoperator.Group), "create", "-f", "-")).Error().NotTo(HaveOccurred())
			return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"namespace": t.app, "name": "build"}}}
		}
		pipeline, task := custom("Pipeline", "pipelines"), custom("Task", "tasks")
		for _, o := range []*unstructured.Unstructured{pipeline, task} {
			Eventually(func() error { return t.hub.Client.Create(ctx, o.DeepCopy(), client.DryRunAll) }).Should(Succeed())
		}
		t.create(ctx, pipeline)
		t.awaitBlocked("pipeline/build", "NotExported", "has not acted on it yet")
		t.create(ctx, under(task, apiVersion, "Pipeline", pipeline))
		t.runPods(ctx, under(t.barePod("step"), apiVersion, "Task", task))
		t.awaitWhy([]string{"pipeline/build"}, whyWell, "its controller acts on the hub", "1 of 1 Pod ready")

		refused := under(t.barePod("refused"), apiVersion, "Task", task)
		refused.Spec.HostNetwork = true
		t.create(ctx, refused)
		t.awaitBlocked("pipeline/build", "pods/refused", "violates PodSecurity")
		t.delete(ctx, refused)

		stuck := under(t.deployment("stuck"), apiVersion, "Task", task)
		stuck.Spec.Template.Spec.NodeSelector = map[string]string{"no": "such-node"}
		t.create(ctx, stuck)
		t.awaitBlocked("pipeline/build", "No node of the target takes Pod stuck-")
		t.delete(ctx, &appsv1.Deployment{ObjectMeta: t.meta("stuck")})

		t.edit(ctx, pipeline, func() {
			pipeline.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Succeeded", "status": "False", "reason": "TimedOut", "message": "It took too long"}}}
		})
		t.awaitBlocked("pipeline/build", "TimedOut", "It took too long")
	})
})
