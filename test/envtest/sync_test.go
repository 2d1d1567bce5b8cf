package envtest_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/hub/history"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

func (t *tenant) autoscaler(name string) *autoscalingv2.HorizontalPodAutoscaler {
	return &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: t.meta(name), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: name}, MaxReplicas: 10,
	}}
}

// everyKind returns one original of each kind that is sent.
func (t *tenant) everyKind() []client.Object {
	return []client.Object{
		t.configMap("settings"),
		&corev1.Secret{ObjectMeta: t.meta("password"), StringData: map[string]string{"key": "first"}},
		t.claim("files"), t.deployment("web"), t.statefulSet("db"), t.job("once"), t.cronJob("nightly"), t.service("web"), t.autoscaler("other"),
		&appsv1.DaemonSet{ObjectMeta: t.meta("logs"), Spec: appsv1.DaemonSetSpec{Selector: selectorOf("logs"), Template: podTemplate("logs")}},
		&networkingv1.Ingress{ObjectMeta: t.meta("web"), Spec: networkingv1.IngressSpec{DefaultBackend: &networkingv1.IngressBackend{
			Service: &networkingv1.IngressServiceBackend{Name: "web", Port: networkingv1.ServiceBackendPort{Number: 80}},
		}}},
		&networkingv1.NetworkPolicy{ObjectMeta: t.meta("deny")},
		&policyv1.PodDisruptionBudget{ObjectMeta: t.meta("web"), Spec: policyv1.PodDisruptionBudgetSpec{
			Selector: selectorOf("web"), MaxUnavailable: new(intstr.FromInt32(1)),
		}},
	}
}

// hubWrites polls the operator's writes that concern a tenant, or the hub's history.
func (t *tenant) hubWrites() []envtest.Request {
	return slices.DeleteFunc(env.OperatorLink.Requests(envtest.Writes()), func(r envtest.Request) bool {
		// A target's controllers repeat their events for ever, and those are mirrored. The operator's own have a group.
		mirroredEvent := r.Resource == "events" && r.Group == ""
		return mirroredEvent || (r.Namespace != t.home && r.Namespace != t.app && r.Name != t.home && r.Name != history.ConfigMapName)
	})
}

var _ = Describe("Sending originals", Label("sync"), func() {
	It("runs a Deployment of the hub on exactly one target, and kubectl sees it roll out", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, west := t.join(ctx, "east", env.Targets[0]), t.join(ctx, "west", env.Targets[1])
		placement := t.place(ctx)
		Expect(env.Hub.Kubectl(ctx, "create", "deployment", "web", "--image=web", "--replicas=3", "-n", t.app)).Error().NotTo(HaveOccurred())
		Expect(env.Hub.Kubectl(ctx, "rollout", "status", "deployment/web", "-n", t.app, "--timeout", timeout.String())).
			To(ContainSubstring("successfully rolled out"))

		for cluster, want := range map[*envtest.Cluster]int{east.cluster: 3, west.cluster: 0} {
			var pods corev1.PodList
			Expect(cluster.Client.List(ctx, &pods, client.InNamespace(t.app))).To(Succeed())
			Expect(pods.Items).To(HaveLen(want), cluster.Name)
		}
		Eventually(t.read(ctx, placement)).Should(And(beReady(), HaveField("Status.Chosen", BeEquivalentTo(1)), HaveField("Status.Available", BeEquivalentTo(1))))
		Eventually(func() (string, error) { return env.Hub.Kubectl(ctx, "get", "assignments", "-n", t.home) }).
			Should(MatchRegexp(t.app + `\s+east\s+Available\s+1\s+1\s+0`))
		Eventually(east.status(ctx)).Should(And(
			HaveField("Status.KubernetesVersion", HavePrefix("v1.")), HaveField("Status.Capacity", HaveKey(corev1.ResourceCPU)),
			HaveField("Status.Exports", ConsistOf(v1alpha1.APIExportReference{Path: t.path(), Export: "kubernetes"})),
			HaveField("Status.SyncedResources", And(HaveLen(len(defaultExport)), HaveEach(HaveField("State", v1alpha1.ResourceAccepted)))),
			haveTrue(v1alpha1.ConditionSyncerAuthorized), haveTrue(v1alpha1.ConditionAPIsCompatible)))
	})

	It("sends every default kind, and then neither the settled system nor a restart writes anything", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		originals := t.everyKind()
		t.create(ctx, originals...)
		t.place(ctx)
		check := east.untouched(ctx, originals...)
		Eventually(t.read(ctx, t.job("once"))).Should(haveTrue(string(batchv1.JobComplete)))
		Eventually(t.read(ctx, t.claim("files"))).Should(HaveField("Status.Phase", corev1.ClaimBound))
		Eventually(t.read(ctx, t.autoscaler("other")), longTimeout).Should(HaveField("Status.Conditions", Not(BeEmpty())))
		Eventually(t.read(ctx, &policyv1.PodDisruptionBudget{ObjectMeta: t.meta("web")})).Should(HaveField("Status.CurrentHealthy", BeEquivalentTo(2)))
		Eventually(east.assignment(ctx)).Should(haveAvailable(len(originals)))

		quiet := func(g Gomega) {
			east.link.ForgetRequests()
			env.OperatorLink.ForgetRequests()
			g.Consistently(func() []envtest.Request { return append(east.writes(), t.hubWrites()...) }).Should(BeEmpty())
		}
		Eventually(quiet).Should(Succeed())

		whileStopped(ctx, env, func() {})
		Eventually(func() []envtest.Request { return east.link.Requests(envtest.Watches("poddisruptionbudgets")) }).ShouldNot(BeEmpty())
		Consistently(func() []envtest.Request { return append(east.writes(), t.hubWrites()...) }, 2*quietPeriod).Should(BeEmpty())
		Expect(east.link.Requests(envtest.Match{Verbs: []string{"get"}, Namespace: t.app})).To(BeEmpty(), "no object is read by itself")

		By("still syncing")
		settings := t.configMap("settings")
		t.edit(ctx, settings, func() { settings.Data["key"] = "second" })
		Eventually(east.copyOf(ctx, settings)).Should(haveData("second"))
		check()
	})

	It("costs one write on the target, and none on the hub, for each stateless object", func(ctx SpecContext) {
		const objects = 200
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		t.create(ctx, t.configMaps(objects)...)
		env.OperatorLink.ForgetRequests()
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(objects))

		Expect(east.link.Requests(envtest.Writes("configmaps"))).To(HaveLen(objects))
		Expect(t.hubWrites()).NotTo(ContainElement(And(HaveField("Resource", "configmaps"), HaveField("Namespace", t.app))))
	})

	It("leaves on the hub what the hub allocated or made for itself", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		service, headless, web, owner := t.service("ports"), t.service("headless"), t.deployment("web"), t.configMap("owner")
		service.Spec.Type = corev1.ServiceTypeNodePort
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: "chosen", Port: 81, NodePort: 30007})
		headless.Spec.ClusterIP = corev1.ClusterIPNone
		t.create(ctx, service, headless, owner)
		web.Spec.Template.Spec.ServiceAccountName = "only-on-the-hub"
		web.Finalizers = []string{"example.com/hold"}
		web.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: owner.Name, UID: owner.UID}}
		t.create(ctx, annotated(annotated(web, corev1.LastAppliedConfigAnnotation, "{}"), "note", "kept"))

		By("taking, on the target, the port that the hub allocated")
		taken := t.service(uniqueName("taken"))
		taken.Namespace, taken.Spec.Type, taken.Spec.Ports[0].NodePort = metav1.NamespacePublic, corev1.ServiceTypeNodePort, service.Spec.Ports[0].NodePort
		Expect(east.cluster.Client.Create(ctx, taken)).To(Or(Succeed(), MatchError(ContainSubstring("already allocated"))))
		t.place(ctx)

		ports := awaitCopy(ctx, east, service).Spec.Ports
		Expect(ports[0].NodePort).NotTo(Equal(service.Spec.Ports[0].NodePort))
		Expect(ports[1].NodePort).To(BeEquivalentTo(30007))
		Expect(awaitCopy(ctx, east, headless).Spec.ClusterIP).To(Equal(corev1.ClusterIPNone))
		sent := awaitCopy(ctx, east, web)
		Expect(sent.Finalizers).To(BeEmpty())
		Expect(sent.OwnerReferences).NotTo(ContainElement(HaveField("UID", owner.UID)))
		Expect(sent.Annotations).To(And(HaveKeyWithValue("note", "kept"), Not(HaveKey(corev1.LastAppliedConfigAnnotation))))
		Expect(sent.Spec.Template.Spec.ServiceAccountName).To(BeEmpty())
		Expect(sent.Spec.Template.Spec.AutomountServiceAccountToken).To(HaveValue(BeFalse()))

		t.delete(ctx, service)
		Eventually(exists(east.copyOf(ctx, service))).Should(BeFalse())
	})

	It("never sends RBAC, tokens, Helm releases or a target's credentials, and from a home only the Secrets in use", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.joinBy(ctx, direct, "east", env.Targets[2])
		t.app = t.home
		secret := func(name string, as corev1.SecretType) *corev1.Secret {
			return &corev1.Secret{ObjectMeta: t.meta(name), Type: as}
		}
		offered := func(s *corev1.Secret) *corev1.Secret { return annotated(s, v1alpha1.SendAnnotation, "true") }
		credentials := secret(east.target.Spec.Connection.KubeconfigSecretRef.Name, "")
		t.edit(ctx, credentials, func() { offered(credentials) })
		late := secret("late", "")
		withheld := []client.Object{
			late, offered(secret("release", "helm.sh/release.v1")),
			&corev1.ServiceAccount{ObjectMeta: t.meta("robot")}, &rbacv1.Role{ObjectMeta: t.meta("admin")},
			annotated(offered(secret("token", corev1.SecretTypeServiceAccountToken)), corev1.ServiceAccountNameKey, "robot"),
			annotated(t.configMap("private"), v1alpha1.SendAnnotation, "false"),
		}
		web := t.deployment("web")
		uses := func(name string) corev1.EnvFromSource {
			return corev1.EnvFromSource{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}}
		}
		container := &web.Spec.Template.Spec.Containers[0]
		container.EnvFrom = []corev1.EnvFromSource{uses("used"), uses(credentials.Name)}
		sent := []client.Object{secret("used", ""), offered(secret("offered", "")), web}
		t.create(ctx, slices.Concat(withheld, sent)...)
		t.place(ctx, func(p *v1alpha1.Placement) {
			p.Spec.NamespaceSelector.MatchLabels = map[string]string{corev1.LabelMetadataName: t.home}
		})

		Eventually(east.assignment(ctx)).Should(HaveField("Status.Synced", BeEquivalentTo(len(sent))))
		east.untouched(ctx, sent...)()
		for _, o := range append(withheld, credentials) {
			Expect(exists(east.copyOf(ctx, o))()).To(BeFalse(), o.GetName())
		}
		Eventually(t.events(ctx, credentials)).Should(ContainElement(containing("CredentialsNotSent", "east")))

		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{uses("late")} })
		awaitCopy(ctx, east, late)
	})

	It("keeps a kubeconfig on the hub even outside a home, since a SyncTarget may be about to name it", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		kubeconfig, err := east.link.Kubeconfig("")
		Expect(err).NotTo(HaveOccurred())
		access := &corev1.Secret{ObjectMeta: t.meta("access"), Data: map[string][]byte{"kubeconfig": kubeconfig}}
		t.create(ctx, access)
		t.place(ctx)
		Eventually(t.events(ctx, access)).Should(ContainElement(containing("CredentialsNotSent", v1alpha1.SendAnnotation)))
		Expect(exists(east.copyOf(ctx, access))()).To(BeFalse())
		t.edit(ctx, access, func() { annotated(access, v1alpha1.SendAnnotation, "true") })
		awaitCopy(ctx, east, access)
	})

	It("fails an object of a kind that the target does not serve only for as long as there is one", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.newSite("east", env.Targets[2])
		inject(east.link, envtest.Match{Resources: []string{"cronjobs"}}, envtest.FailWith(404))
		east.connect(ctx)
		nightly := t.cronJob("nightly")
		t.create(ctx, nightly)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveFailure("nightly", "does not serve batch/v1 CronJob"))
		t.delete(ctx, nightly)
		Eventually(east.assignment(ctx)).Should(haveAvailable(0))
	})

	It("stops updating, and deletes nothing, when an original is told to stay or its kind leaves the export", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		settings, service := t.configMap("settings"), t.service("web")
		t.create(ctx, settings, service)
		t.place(ctx)
		check := east.untouched(ctx, settings, service)

		export := &v1alpha1.APIExport{ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: "kubernetes"}}
		var services v1alpha1.ExportedResource
		services.Resource = "services"
		t.edit(ctx, export, func() {
			export.Spec.Resources = slices.DeleteFunc(export.Spec.Resources, func(r v1alpha1.ExportedResource) bool { return r == services })
		})
		t.edit(ctx, settings, func() { annotated(settings, v1alpha1.SendAnnotation, "false").Data["key"] = "second" })
		Eventually(east.assignment(ctx)).Should(haveAvailable(0))
		t.edit(ctx, service, func() { service.Spec.Ports[0].Port = 81 })
		Eventually(east.copyOf(ctx, settings)).Should(And(beOrphan("Detached"), haveData("first")))
		Consistently(east.copyOf(ctx, service)).Should(HaveField("Spec.Ports", ConsistOf(HaveField("Port", BeEquivalentTo(80)))))

		t.edit(ctx, export, func() { export.Spec.Resources = append(export.Spec.Resources, services) })
		t.edit(ctx, settings, func() { settings.Annotations = nil })
		Eventually(east.copyOf(ctx, settings)).Should(And(beManaged(), haveData("second")))
		Eventually(east.copyOf(ctx, service)).Should(HaveField("Spec.Ports", ConsistOf(HaveField("Port", BeEquivalentTo(81)))))
		check()
	})

	It("fails a bad object by itself, with its cause, and recovers when it is mended", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(0))
		theirs := t.configMap("taken")
		theirs.Data["key"] = "theirs"
		east.createThere(ctx, theirs)
		taken, typo, good := t.configMap("taken"), annotated(t.configMap("typo"), v1alpha1.SendAnnotation, "no"), t.configMap("good")
		t.create(ctx, taken, typo, good)

		Eventually(east.assignment(ctx)).Should(And(haveState(v1alpha1.AssignmentFailing), HaveField("Status.Synced", BeEquivalentTo(1)),
			haveFailure("taken", "Holdfast did not make"), haveFailure("typo", `must be "true" or "false", not "no"`)))
		Eventually(t.events(ctx, taken)).Should(ContainElement(containing("SyncFailed", "east", "Holdfast did not make")))
		Expect(east.status(ctx)()).To(beReady())

		t.delete(ctx, taken)
		t.edit(ctx, typo, func() { typo.Annotations = nil })
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))
		Expect(east.copyOf(ctx, theirs)()).To(HaveField("ResourceVersion", theirs.ResourceVersion))
	})

	It("keeps another workspace's Services from external addresses, and its pods from system priority", func(ctx SpecContext) {
		host, guest := newTenant(ctx), newTenant(ctx)
		east := host.join(ctx, "east", env.Targets[2])
		originals := func(t *tenant) []client.Object {
			service, web := t.service("external"), t.deployment("critical")
			service.Spec.ExternalIPs = []string{"192.0.2.1"}
			web.Spec.Template.Spec.PriorityClassName = "system-node-critical"
			t.create(ctx, service, web)
			return []client.Object{service, web}
		}
		hosts, guests := originals(host), originals(guest)
		host.place(ctx)
		guest.place(ctx, func(p *v1alpha1.Placement) { p.Spec.LocationWorkspace = host.path() })

		east.untouched(ctx, hosts...)()
		Eventually(guest.assignments(ctx)).Should(ConsistOf(And(
			haveFailure("external", "externalIPs", "another workspace"), haveFailure("critical", "system-node-critical"))))
		for _, o := range guests {
			Expect(exists(east.copyOf(ctx, o))()).To(BeFalse())
		}
	})

	It("says why a Placement cannot be met", func(ctx SpecContext) {
		t := newTenant(ctx)
		placement := t.place(ctx, onSite("east"))
		Eventually(t.read(ctx, placement)).Should(beUnready(v1alpha1.ReasonNotEnoughTargets, "no SyncTarget"))
		t.join(ctx, "west", env.Targets[1])
		east := t.join(ctx, "east", env.Targets[2], func(t *v1alpha1.SyncTarget) { t.Spec.Unschedulable = true })
		Eventually(t.read(ctx, placement)).Should(HaveField("Status.Rejected", ConsistOf(
			v1alpha1.RejectedTargets{Reason: "Cordoned", Count: 1}, v1alpha1.RejectedTargets{Reason: "NotSelected", Count: 1})))

		t.edit(ctx, east.target, func() { east.target.Spec.Unschedulable = false })
		Eventually(t.read(ctx, placement)).Should(beReady())
		Expect(env.Hub.Kubectl(ctx, "get", "holdfast", "-n", t.home, "-o", "name")).To(WithTransform(strings.Fields, ContainElements(
			HavePrefix("synctarget."), HavePrefix("placement."), HavePrefix("assignment."), HavePrefix("apiexport."), HaveSuffix("/compute"))))
	})
})
