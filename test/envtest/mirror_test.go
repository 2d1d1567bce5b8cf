package envtest_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/local/install"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("Mirrors", Label("mirror"), func() {
	It("let kubectl list, describe and roll back a Deployment, and cannot be edited or forged", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		kubectl := func(args ...string) func() (string, error) {
			return func() (string, error) { return env.Hub.Kubectl(ctx, append(args, "-n", t.app)...) }
		}
		web := annotated(t.deployment("web"), v1alpha1.StatefulAnnotation, "false")
		web.Spec.Template.Spec.ServiceAccountName = "shop"
		t.create(ctx, &corev1.ServiceAccount{ObjectMeta: t.meta("shop")}, web)
		written := web.Spec.Template.DeepCopy()
		t.place(ctx)

		pod := &t.awaitRunningMirrors(ctx, 2, beMirror(), HaveField("Spec.NodeName", translate.NodeName(east.ref())))[0]
		set := awaitMirror(ctx, t, &appsv1.ReplicaSet{ObjectMeta: t.meta(pod.OwnerReferences[0].Name)})
		Expect(pod).To(haveOwner(set))
		Eventually(t.read(ctx, set)).Should(And(haveOwner(web), HaveField("Status.ReadyReplicas", BeEquivalentTo(2))))
		Eventually(t.events(ctx, pod)).Should(ContainElement(HavePrefix("Scheduled")))
		Eventually(t.events(ctx, web)).ShouldNot(BeEmpty())
		Expect(kubectl("describe", "deployment/web", "pod/"+pod.Name)()).To(
			And(MatchRegexp(`NewReplicaSet:\s+`+set.Name+` \(2/2`), containing("ScalingReplicaSet", "Successfully assigned")))
		Eventually(east.status(ctx)).Should(haveTrue(v1alpha1.ConditionMirrorsCurrent))
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))

		By("refusing edits and forgeries")
		for _, edit := range []func(*corev1.Pod){
			func(p *corev1.Pod) { p.Spec.Containers[0].Image = "other" },
			func(p *corev1.Pod) { delete(p.Labels, v1alpha1.MirrorLabel) },
			func(p *corev1.Pod) { p.Annotations[v1alpha1.MirrorAnnotation] = "{}" },
		} {
			edited := pod.DeepCopy()
			edit(edited)
			Expect(env.Hub.Client.Patch(ctx, edited, client.MergeFrom(pod))).To(MatchError(containing("is a mirror of", "east")))
		}
		forged, own := t.barePod("forged"), t.configMap("own")
		forged.Labels, forged.Annotations = pod.Labels, pod.Annotations
		Expect(env.Hub.Client.Create(ctx, forged)).To(MatchError(containing("only the operator")))
		t.create(ctx, own)
		own.Labels = pod.Labels
		Expect(env.Hub.Client.Update(ctx, own)).To(MatchError(containing("only the operator")))

		By("undoing what cannot be refused, and keeping what a user adds")
		t.edit(ctx, pod, func() { pod.Labels["mine"], pod.Labels["name"] = "kept", "lost" })
		Expect(kubectl("scale", "replicaset", set.Name, "--replicas=7")()).Error().NotTo(HaveOccurred())
		Eventually(t.read(ctx, pod)).Should(HaveField("Labels", And(HaveKeyWithValue("mine", "kept"), HaveKeyWithValue("name", "web"))))
		Eventually(t.read(ctx, set)).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(2))))

		By("rolling out and back")
		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:2" })
		t.awaitRunningMirrors(ctx, 2, haveImages("image:2"))
		Expect(kubectl("rollout", "history", "deployment/web")()).To(MatchRegexp(`(?m)^1 .*\n2 `))
		Expect(kubectl("rollout", "undo", "deployment/web")()).To(ContainSubstring("rolled back"))
		Expect(t.read(ctx, web)()).To(And(HaveField("Spec.Template", *written), HaveField("Annotations", HaveKey(v1alpha1.StatefulAnnotation))))
		t.awaitRunningMirrors(ctx, 2, haveOwner(set))
		Expect(east.deletes()).To(BeEmpty())
	})

	It("show Jobs, a copy's Secrets and its events, overwrite nothing, and leave the rest on the target", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		secret := func(name, value string) *corev1.Secret {
			return &corev1.Secret{ObjectMeta: t.meta(name), Data: map[string][]byte{"key": []byte(value)}}
		}
		holding := func(value string) OmegaMatcher {
			return HaveField("Data", Equal(map[string][]byte{"key": []byte(value)}))
		}
		nightly, once, claim, written := t.cronJob("nightly"), t.job("once"), t.configMap("claim"), t.barePod("written")
		taken := annotated(secret("taken", "the user's"), v1alpha1.SendAnnotation, "false")
		t.create(ctx, nightly, once, claim, taken)
		t.place(ctx)
		owner := awaitCopy(ctx, east, claim)
		t.runPods(ctx, written)

		By("a Job of a CronJob, and the Pod of a Job's copy")
		run := under(t.job("nightly-1"), "batch/v1", "CronJob", awaitCopy(ctx, east, nightly))
		run.Spec.TTLSecondsAfterFinished = new(int32(3600))
		east.createThere(ctx, run)
		shown := awaitMirror(ctx, t, run)
		Eventually(t.read(ctx, shown)).Should(And(haveOwner(nightly), haveTrue(string(batchv1.JobComplete)), HaveField("Spec.TTLSecondsAfterFinished", BeNil())))
		for _, job := range []*batchv1.Job{shown, once} {
			Eventually(t.hubPods(ctx, client.MatchingLabels(job.Spec.Selector.MatchLabels))).Should(
				ConsistOf(And(haveOwner(job), bePodInPhase(corev1.PodSucceeded), HaveField("Finalizers", BeEmpty()))))
		}
		Eventually(func() ([]corev1.Event, error) {
			var events corev1.EventList
			err := env.Hub.Client.List(ctx, &events, client.InNamespace(t.app), client.MatchingFields{"involvedObject.uid": string(written.UID)})
			return events.Items, err
		}).Should(ContainElement(HaveField("Reason", "Scheduled")))
		Expect(t.hubPods(ctx, client.MatchingLabels{"name": "written"})()).To(ConsistOf(Not(beMirror())))

		By("Secrets")
		details, token := under(secret("details", "first"), "v1", "ConfigMap", owner), under(secret("token", "x"), "v1", "ConfigMap", owner)
		token.Type, token.Annotations = corev1.SecretTypeServiceAccountToken, map[string]string{corev1.ServiceAccountNameKey: "default"}
		details.Labels = map[string]string{"stage": "new"}
		east.createThere(ctx, secret("ownerless", "x"), under(secret("of-a-job", "x"), "batch/v1", "Job", run), token,
			under(secret("huge", strings.Repeat("x", mirror.MaxBytes)), "v1", "ConfigMap", owner),
			under(secret("taken", "the target's"), "v1", "ConfigMap", owner), details)
		Expect(awaitMirror(ctx, t, details)).To(And(haveOwner(claim), holding("first")))
		Expect(awaitMirror(ctx, t, secret("taken-east", ""))).To(holding("the target's"))
		Expect(t.read(ctx, taken)()).To(And(holding("the user's"), Not(beMirror())))
		editOn(ctx, east.cluster.Client, details, func() { details.Data["key"], details.Labels = []byte("second"), nil })
		Eventually(t.read(ctx, details.DeepCopy())).Should(And(holding("second"), HaveField("Labels", Not(HaveKey("stage")))))
		Eventually(east.status(ctx)).Should(And(beReady(), haveMirrors(v1alpha1.ReasonMirrorFailed, "huge", "larger than")))
		hubSecrets := func() ([]corev1.Secret, error) {
			var secrets corev1.SecretList
			err := env.Hub.Client.List(ctx, &secrets, client.InNamespace(t.app))
			return secrets.Items, err
		}
		Expect(hubSecrets()).To(haveNames("details", "taken", "taken-east"))
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(4), HaveField("Status.Failed", BeZero())))
		Expect(east.link.Requests(envtest.Writes("secrets"))).To(BeEmpty())
		Expect(east.link.Requests(envtest.Watches("events", "controllerrevisions"))).To(HaveEach(HaveField("Namespace", t.app)))

		By("mirroring nothing")
		t.edit(ctx, east.target, func() { mirroring()(east.target) })
		Eventually(hubSecrets).Should(haveNames("taken"))
		Eventually(t.hubPods(ctx)).Should(haveNames("written"))
		Eventually(east.status(ctx)).Should(haveMirrors(v1alpha1.ReasonMirrored, "Nothing"))
		Expect(east.deletes()).To(BeEmpty())
	})

	It("take other kinds from the allow list alone, and say what the target does not let them read", func(ctx SpecContext) {
		templates := v1alpha1.GroupResource{Resource: "podtemplates"}
		role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: uniqueName("mirrors")}, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{templates.Group}, Resources: []string{templates.Resource}, Verbs: []string{"create", "delete"}},
		}}
		restartForSpec(ctx, func(o *envtest.OperatorOptions) { o.UpsyncAllow = templates.String() })
		t := newTenant(ctx)
		east := t.newSite("east", env.Targets[0], mirroring(templates, mirror.Pods.Ref(), v1alpha1.GroupResource{Resource: "endpoints"}))
		id := east.newIdentity(ctx, []rbacv1.PolicyRule{
			{Verbs: []string{"*"}, APIGroups: []string{"apps", "batch", "autoscaling", "policy", "networking.k8s.io"}, Resources: []string{"*"}},
			{Verbs: []string{"*"}, APIGroups: []string{""}, Resources: []string{"namespaces", "configmaps", "secrets", "persistentvolumeclaims", "services", "pods", "pods/*", "podtemplates"}},
		})
		Expect(env.Hub.JoinAs(ctx, east.link, east.target, id.token)).To(Succeed())
		db := t.statefulSet("db")
		db.Spec.VolumeClaimTemplates = nil
		t.create(ctx, db)
		t.place(ctx)
		t.awaitRunningMirrors(ctx, 1, haveOwner(db))
		born := &corev1.PodTemplate{ObjectMeta: t.meta("born"), Template: podTemplate("born")}
		east.createThere(ctx, born)
		Eventually(east.status(ctx)).Should(haveMirrors(v1alpha1.ReasonResourceNotAllowed, "endpoints", "--upsync-allow"))

		never := east.target.DeepCopy()
		mirroring(v1alpha1.GroupResource{Group: rbacv1.GroupName, Resource: "rolebindings"})(never)
		Expect(env.Hub.Client.Patch(ctx, never, client.MergeFrom(east.target))).To(MatchError(containing("spec.upsync.resources", "never mirrored")))

		t.edit(ctx, east.target, func() { mirroring(templates, mirror.Pods.Ref(), mirror.Events.Ref())(east.target) })
		Eventually(east.status(ctx)).Should(And(beReady(), haveMirrors(v1alpha1.ReasonForbidden, "events"), haveTrue(v1alpha1.ConditionSyncerAuthorized)))
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))

		By("granting the operator the kind on the hub")
		t.edit(ctx, east.target, func() { mirroring(templates, mirror.Pods.Ref())(east.target) })
		Eventually(east.status(ctx)).Should(haveMirrors(v1alpha1.ReasonMirrorFailed, "cannot create", templates.Resource))
		t.create(ctx, role, &rbacv1.RoleBinding{
			ObjectMeta: t.meta("mirrors"), RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: install.Namespace, Name: install.ServiceAccount}},
		})
		Eventually(east.status(ctx), longTimeout).Should(haveTrue(v1alpha1.ConditionMirrorsCurrent))
		awaitMirror(ctx, t, born)
		t.edit(ctx, east.target, func() { mirroring()(east.target) })
		Eventually(func() (string, error) { return env.Hub.Kubectl(ctx, "get", templates.String(), "-n", t.app, "-o=name") }).Should(BeEmpty())
	})
})
