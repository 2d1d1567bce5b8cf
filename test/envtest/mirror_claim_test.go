package envtest_test

import (
	"bytes"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// hubClaims polls the claims of the app namespace on the hub.
func (t *tenant) hubClaims(ctx SpecContext) func() ([]corev1.PersistentVolumeClaim, error) {
	return func() ([]corev1.PersistentVolumeClaim, error) {
		var claims corev1.PersistentVolumeClaimList
		err := t.hub.Client.List(ctx, &claims, client.InNamespace(t.app))
		return claims.Items, err
	}
}

func beTerminating() OmegaMatcher { return HaveField("ObjectMeta.DeletionTimestamp", Not(BeNil())) }

var _ = Describe("The mirror of a claim", Label("mirror"), func() {
	It("shows a StatefulSet's claims on each target, and lets a user delete them", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		db := t.statefulSet("db")
		db.Spec.Replicas = new(int32(2))
		t.create(ctx, db)
		t.place(ctx, onAll)
		t.awaitRunningMirrors(ctx, 2)
		first := awaitCopy(ctx, east, t.claim("data-db-0"))
		Eventually(t.hubClaims(ctx)).Should(And(haveNames("data-db-0", "data-db-1"), HaveEach(HaveField("Status.Phase", corev1.ClaimBound))))
		shown := awaitMirror(ctx, t, first)
		Expect(shown.Spec).To(Equal(first.Spec))
		Expect(shown.Status).To(Equal(first.Status))
		Eventually(t.events(ctx, shown)).ShouldNot(BeEmpty())
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))

		By("growing, past a hub whose admission refuses that")
		(&site{tenant: t, cluster: t.hub.Cluster}).admit(ctx, "persistentvolumeclaims", t.claim("sample"), func(r admission.Request) admission.Response {
			if bytes.Contains(r.OldObject.Raw, []byte(`"requests":{"storage":"1Gi"}`)) && bytes.Contains(r.Object.Raw, []byte(`"requests":{"storage":"2Gi"}`)) {
				return admission.Denied("only dynamically provisioned pvc can be resized")
			}
			return admission.Allowed("")
		})
		editOn(ctx, east.cluster.Client, first, func() { first.Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("2Gi") })
		Eventually(t.read(ctx, shown)).Should(HaveField("Spec.Resources", first.Spec.Resources))

		By("keeping them when a second target is added")
		kept := shown.UID
		west := t.join(ctx, "west", env.Targets[1])
		Eventually(t.hubClaims(ctx)).Should(haveNames("data-db-0", "data-db-1", "data-db-0-west", "data-db-1-west"))
		Eventually(t.events(ctx, shown)).Should(HaveEach(ContainSubstring("Target east: ")))
		Eventually(t.events(ctx, t.claim("data-db-0-west"))).Should(HaveEach(ContainSubstring("Target west: ")))
		Expect(t.read(ctx, shown)()).To(HaveField("UID", kept))
		Expect(east.link.Requests(envtest.Writes("persistentvolumeclaims"))).To(BeEmpty())

		By("deleting one that is in use, which waits as on a cluster")
		doomed := t.claim("data-db-1-west")
		t.delete(ctx, doomed)
		Eventually(west.copyOf(ctx, t.claim("data-db-1"))).Should(beTerminating())
		Expect(t.read(ctx, doomed)()).To(beTerminating())
		Expect(east.deletes()).To(BeEmpty())

		By("deleting the StatefulSet, and then the claims that it leaves")
		t.delete(ctx, db)
		Eventually(t.hubClaims(ctx)).Should(haveNames("data-db-0", "data-db-1", "data-db-0-west"))
		Expect(env.Hub.Kubectl(ctx, "delete", "pvc", "-l", "name=db", "-n", t.app, "--timeout="+timeout.String())).To(ContainSubstring("deleted"))
		for _, s := range []*site{east, west} {
			Expect(s.cluster.Kubectl(ctx, "get", "pvc", "-n", t.app, "-o=name")).To(BeEmpty())
			Eventually(s.assignment(ctx)).Should(HaveField("Status.HoldsState", BeFalse()))
		}
	})

	It("deletes the claim for a user's request alone, and keeps that through a cut link and a restart", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2], withGrace(time.Hour))
		east.placeForPods(ctx, func() { t.place(ctx) })
		data, held := t.claim("data"), t.claim("held")
		held.Finalizers = []string{keepFinalizer}
		user := t.idlePod("user")
		user.Spec.Volumes = []corev1.Volume{{Name: "held", VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: held.Name},
		}}}
		east.createThere(ctx, data, held, user)
		check, shown := east.untouched(ctx, data, held), awaitMirror(ctx, t, data)
		madeAgain := func() {
			GinkgoHelper()
			before := shown.UID
			Eventually(t.read(ctx, shown)).Should(And(HaveField("UID", Not(Equal(before))), beHeld(), Not(beTerminating())))
		}

		By("an uninstall's way of deleting it, and the garbage collector's")
		whileStopped(ctx, env, func() {
			t.edit(ctx, shown, func() { shown.Finalizers = []string{keepFinalizer} })
			t.delete(ctx, shown)
		})
		Eventually(t.read(ctx, shown)).Should(HaveField("Annotations", HaveKeyWithValue(v1alpha1.MirrorAnnotation, ContainSubstring("retired"))))
		t.edit(ctx, shown, func() { shown.Finalizers = nil })
		madeAgain()
		owner := annotated(t.configMap("owner"), v1alpha1.SendAnnotation, "false")
		t.create(ctx, owner)
		whileStopped(ctx, env, func() {
			t.edit(ctx, shown, func() { under(shown, "v1", "ConfigMap", owner) })
			t.delete(ctx, owner)
			Eventually(t.read(ctx, shown)).Should(beTerminating())
		})
		madeAgain()

		By("no longer mirroring claims, although a Pod names one")
		awaitMirror(ctx, t, user)
		t.edit(ctx, east.target, func() { mirroring(mirror.Pods.Ref())(east.target) })
		Eventually(t.hubClaims(ctx)).Should(BeEmpty())
		t.edit(ctx, east.target, func() { east.target.Spec.Upsync.Resources = nil })
		madeAgain()
		check()

		By("a claim that is deleted on the target")
		Eventually(t.read(ctx, held.DeepCopy())).Should(HaveField("Finalizers", HaveLen(2)))
		Expect(east.cluster.Client.Delete(ctx, held)).To(Succeed())
		Eventually(t.read(ctx, held.DeepCopy())).Should(And(beTerminating(), Not(beHeld())))
		editOn(ctx, east.cluster.Client, held, func() { held.Finalizers = nil })
		Eventually(t.hubClaims(ctx)).Should(haveNames("data"))
		Expect(east.deletes()).To(BeEmpty())

		By("a request that the target refuses")
		refusing := inject(east.link, envtest.Deletes("persistentvolumeclaims"), envtest.FailWith(http.StatusForbidden))
		t.delete(ctx, shown)
		madeAgain()
		Eventually(t.events(ctx, east.target)).Should(ContainElement(containing("DeleteRefused", "PersistentVolumeClaim", data.Name)))
		refusing.Remove()

		By("a request that has to wait")
		east.link.Cut()
		t.delete(ctx, shown)
		whileStopped(ctx, env, func() { Expect(t.read(ctx, shown)()).To(beTerminating()) })
		east.reconnect()
		Eventually(t.hubClaims(ctx)).Should(BeEmpty())
		Expect(exists(east.copyOf(ctx, data))()).To(BeFalse())
	})
})
