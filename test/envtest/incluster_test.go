package envtest_test

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// tokenSecret polls the Secret that a copy's pods mount in place of a ServiceAccount's token.
func (s *site) tokenSecret(ctx context.Context, namespace string, pod corev1.PodSpec) func() (*corev1.Secret, error) {
	GinkgoHelper()
	mounts := pod.Containers[0].VolumeMounts
	Expect(mounts).To(ConsistOf(HaveField("MountPath", "/var/run/secrets/kubernetes.io/serviceaccount")))
	volume := pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mounts[0].Name })]
	return func() (*corev1.Secret, error) {
		secret := &corev1.Secret{}
		return secret, s.cluster.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: volume.Secret.SecretName}, secret)
	}
}

// inClusterConfig is what client-go makes of a pod's variables and files.
func inClusterConfig(pod corev1.PodSpec, files *corev1.Secret) *rest.Config {
	variables := map[string]string{}
	for _, v := range pod.Containers[0].Env {
		variables[v.Name] = v.Value
	}
	return &rest.Config{
		Host:        "https://" + net.JoinHostPort(variables["KUBERNETES_SERVICE_HOST"], variables["KUBERNETES_SERVICE_PORT"]),
		BearerToken: string(files.Data["token"]), TLSClientConfig: rest.TLSClientConfig{CAData: files.Data["ca.crt"]},
	}
}

// whoAmI polls the name under which a server knows a client.
func whoAmI(ctx context.Context, config *rest.Config) func() (string, error) {
	return func() (string, error) {
		review, err := kubernetes.NewForConfigOrDie(config).AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		if apierrors.IsUnauthorized(err) {
			return nobody, nil
		} else if err != nil {
			return "", err
		}
		return review.Status.UserInfo.Username, nil
	}
}

const nobody = "nobody"

var _ = Describe("In-cluster config", Label("incluster"), func() {
	var (
		t    *tenant
		east *site
	)
	secretWrites := envtest.Writes("secrets")
	BeforeEach(func(ctx SpecContext) {
		before := env.Operator
		DeferCleanup(func(ctx SpecContext) { restartWith(ctx, func(o *envtest.OperatorOptions) { *o = before }) })
		t = newTenant(ctx)
	})
	deploymentAs := func(name, account string) *appsv1.Deployment {
		d := t.deployment(name)
		d.Spec.Replicas, d.Spec.Template.Spec.ServiceAccountName = new(int32(1)), account
		return d
	}

	It("comes without disturbing what runs, leads to the hub, and is renewed and revoked", func(ctx SpecContext) {
		east = t.join(ctx, "east", env.Targets[0])
		Expect(east.status(ctx)()).To(haveCondition(v1alpha1.ConditionInClusterConfig, v1alpha1.ReasonNoHubURL, "--hub-url"))
		web, job := deploymentAs("web", "robot"), t.endlessJob("old")
		t.create(ctx, web, job)
		placement := t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))
		plain := awaitCopy(ctx, east, web).Spec.Template

		By("giving the operator the hub's address, which writes nothing, and scaling, which replaces no pod")
		east.link.ForgetRequests()
		restartWith(ctx, func(o *envtest.OperatorOptions) { o.HubURL = env.Hub.Config.Host })
		Eventually(east.status(ctx)).Should(haveCondition(v1alpha1.ConditionInClusterConfig, v1alpha1.ReasonLeadsToHub, env.Hub.Config.Host))
		t.edit(ctx, web, func() { web.Spec.Replicas = new(int32(2)) })
		Eventually(east.copyOf(ctx, web)).Should(And(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(2))), HaveField("Spec.Template", plain)))
		Expect(east.writes()).To(HaveLen(1))

		By("rolling out, which fails until the account exists")
		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:2" })
		Eventually(east.assignment(ctx)).Should(haveFailure("web", "ServiceAccount robot does not exist on the hub"))
		suspended := t.job("suspended")
		suspended.Spec.Suspend, suspended.Spec.Template.Spec.ServiceAccountName = new(true), "robot"
		t.create(ctx, &corev1.ServiceAccount{ObjectMeta: t.meta("robot")}, suspended)
		Eventually(east.assignment(ctx)).Should(haveAvailable(3))
		pod := awaitCopy(ctx, east, web).Spec.Template.Spec
		files := east.tokenSecret(ctx, t.app, pod)
		first, robot := present(files), "system:serviceaccount:"+t.app+":robot"
		Expect(first.Data).To(HaveKeyWithValue("namespace", BeEquivalentTo(t.app)))
		Expect(whoAmI(ctx, inClusterConfig(pod, first))()).To(Equal(robot))
		onTarget := rest.AnonymousClientConfig(east.cluster.Config)
		onTarget.BearerToken = string(first.Data["token"])
		Expect(whoAmI(ctx, onTarget)()).To(Equal(nobody))
		Expect(pod.AutomountServiceAccountToken).To(HaveValue(BeFalse()))
		var secrets corev1.SecretList
		Expect(east.cluster.Client.List(ctx, &secrets, client.InNamespace(t.app))).To(Succeed())
		Expect(secrets.Items).To(HaveLen(1), "only the account that is named gets a token, and the anchor stays on the hub")

		lone := t.barePod("lone")
		lone.Spec.ServiceAccountName = "robot"
		t.runPods(ctx, lone)

		By("changing the address, which keeps the token and leaves Jobs and Pods alone")
		east.link.ForgetRequests()
		_, port, _ := net.SplitHostPort(env.Hub.Config.Host[len("https://"):])
		restartWith(ctx, func(o *envtest.OperatorOptions) { o.HubURL = "https://localhost:" + port })
		Eventually(east.copyOf(ctx, web)).Should(HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Env", ContainElement(HaveField("Value", "localhost"))))))
		Consistently(east.writes, time.Second).Should(HaveLen(1))

		lone.Spec.EphemeralContainers = []corev1.EphemeralContainer{{EphemeralContainerCommon: corev1.EphemeralContainerCommon{Name: "debug", Image: "image:1"}}}
		lone.ResourceVersion = ""
		Expect(t.hub.Client.SubResource("ephemeralcontainers").Update(ctx, lone)).To(Succeed())
		Eventually(east.copyOf(ctx, lone)).Should(HaveField("Spec.EphemeralContainers", ConsistOf(And(
			HaveField("Env", pod.Containers[0].Env), HaveField("VolumeMounts", pod.Containers[0].VolumeMounts)))))

		By("damaging the Secret, and then waiting for two renewals")
		damaged := first.DeepCopy()
		editOn(ctx, east.cluster.Client, damaged, func() { delete(damaged.Data, "ca.crt") })
		Eventually(files).Should(HaveField("Data", HaveKey("ca.crt")))
		generation := awaitCopy(ctx, east, web).Generation
		restartWith(ctx, func(o *envtest.OperatorOptions) { o.HubTokenRenewal = time.Second })
		latest := present(files)
		for range 2 {
			Eventually(files).ShouldNot(HaveField("Data", latest.Data))
			latest = present(files)
		}
		Expect(whoAmI(ctx, inClusterConfig(pod, latest))()).To(Equal(robot))
		Expect(east.copyOf(ctx, web)()).To(HaveField("Generation", generation))
		Expect(east.link.Requests(secretWrites)).NotTo(BeEmpty())

		By("leaving the target while it is cut off")
		east.link.Cut()
		t.delete(ctx, placement)
		Eventually(whoAmI(ctx, inClusterConfig(pod, latest)), longTimeout).Should(Equal(nobody))
		east.reconnect()
		Eventually(east.copyOf(ctx, namespace(t.app)), longTimeout).ShouldNot(HaveField("GetDeletionTimestamp()", BeNil()))
	})

	It("serves a home namespace, audiences and the target's own accounts, and clears expired tokens away", func(ctx SpecContext) {
		restartWith(ctx, func(o *envtest.OperatorOptions) { o.HubURL = env.Hub.Config.Host })
		t.app = t.home
		east = t.joinBy(ctx, direct, "east", env.Targets[0], func(target *v1alpha1.SyncTarget) { target.Spec.NamespaceNames = v1alpha1.NamespaceNamesHashed })
		t.place(ctx, func(p *v1alpha1.Placement) {
			p.Spec.NamespaceSelector.MatchLabels = map[string]string{corev1.LabelMetadataName: t.home}
		})
		Eventually(east.assignment(ctx)).Should(haveAvailable(0))
		anchor := &corev1.Secret{ObjectMeta: t.meta(translate.AnchorName(east.ref()))}
		Expect(exists(t.read(ctx, anchor))()).To(BeFalse(), "a namespace without pods needs no anchor")
		there := present(east.assignment(ctx)).(*v1alpha1.Assignment).Status.TargetNamespace
		on := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: there, Name: name} }
		// The hub's authorizer learns of a binding from a cache.
		awaitRight := func(account *corev1.ServiceAccount, verb, namespace string) {
			GinkgoHelper()
			Eventually(func() (string, error) {
				return t.hub.Kubectl(ctx, "auth", "can-i", verb, "secrets", "--namespace="+namespace, fmt.Sprint("--all-namespaces=", namespace == ""),
					"--as=system:serviceaccount:"+account.Namespace+":"+account.Name)
			}).Should(HavePrefix("yes"))
		}

		By("holding back the token of an account that can read the target's credentials")
		account, web := &corev1.ServiceAccount{ObjectMeta: t.meta("deployer")}, deploymentAs("web", "deployer")
		vault := translate.Grant{Account: "deployer", Audience: "vault", Seconds: 600}
		web.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "vault", VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
			Sources: []corev1.VolumeProjection{{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "jwt", Audience: vault.Audience, ExpirationSeconds: &vault.Seconds}}},
		}}}}
		t.create(ctx,
			&rbacv1.Role{ObjectMeta: t.meta("secrets"), Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"list"}}}},
			&rbacv1.RoleBinding{
				ObjectMeta: t.meta("secrets"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "secrets"},
				Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: account.Name}},
			}, account)
		awaitRight(account, "list", t.home)
		t.create(ctx, web)
		Eventually(east.assignment(ctx)).Should(haveFailure(vault.SecretName(), "ServiceAccount deployer may read Secret", "holdfast workload trust"))
		Expect(east.link.Requests(secretWrites)).To(BeEmpty())
		t.edit(ctx, account, func() { annotated(account, v1alpha1.SendAnnotation, "true") })
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
		sent := awaitCopy(ctx, east, &appsv1.Deployment{ObjectMeta: on("web")})
		Expect(present(east.tokenSecret(ctx, there, sent.Spec.Template.Spec)).Data).To(HaveKeyWithValue("namespace", BeEquivalentTo(t.home)))
		jwt := awaitCopy(ctx, east, &corev1.Secret{ObjectMeta: on(sent.Spec.Template.Spec.Volumes[0].Projected.Sources[0].Secret.Name)})
		for audience, valid := range map[string]bool{"vault": true, "other": false} {
			review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: string(jwt.Data["token"]), Audiences: []string{audience}}}
			t.create(ctx, review)
			Expect(review.Status.Authenticated).To(Equal(valid))
		}

		By("holding one back that can read them from another namespace")
		reader, readers := &corev1.ServiceAccount{ObjectMeta: t.meta("reader")}, metav1.ObjectMeta{Name: uniqueName("readers")}
		t.create(ctx,
			&rbacv1.ClusterRole{ObjectMeta: readers, Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"get"}}}},
			&rbacv1.ClusterRoleBinding{
				ObjectMeta: readers, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: readers.Name},
				Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: t.home, Name: reader.Name}},
			}, reader)
		awaitRight(reader, "get", metav1.NamespaceAll)
		t.create(ctx, deploymentAs("reader", "reader"))
		Eventually(east.assignment(ctx)).Should(haveFailure(translate.Grant{Account: "reader"}.SecretName(), "the Secrets of every namespace"))

		By("sending a workload whose account never comes, without a token")
		stray := deploymentAs("stray", "nobody")
		t.create(ctx, stray)
		Expect(awaitCopy(ctx, east, &appsv1.Deployment{ObjectMeta: on("stray")}).Spec.Template.Spec.Volumes).To(BeEmpty())
		Eventually(t.events(ctx, stray)).Should(ContainElement(containing("get no token", "ServiceAccount nobody")))

		By("deleting the anchor, which replaces the tokens")
		t.delete(ctx, anchor)
		Eventually(east.copyOf(ctx, jwt)).ShouldNot(HaveField("Data", jwt.Data))

		By("choosing the target's API server for the namespace")
		east.createThere(ctx, &corev1.ServiceAccount{ObjectMeta: on("deployer")})
		home := namespace(t.home)
		t.edit(ctx, home, func() { annotated(home, v1alpha1.APIServerAnnotation, string(v1alpha1.APIServerTarget)) })
		Eventually(east.copyOf(ctx, sent)).Should(HaveField("Spec.Template.Spec", web.Spec.Template.Spec))

		By("letting a token that is no longer needed expire")
		editOn(ctx, east.cluster.Client, jwt, func() {
			annotated(jwt, v1alpha1.TokenAnnotation, `{"name":"`+jwt.Name+`","expires":"2020-01-01T00:00:00Z"}`)
		})
		Eventually(exists(east.copyOf(ctx, jwt))).Should(BeFalse())
		Expect(east.deletes()).To(HaveLen(1))
		Expect(east.status(ctx)()).To(haveOrphans(0))
	})
})
