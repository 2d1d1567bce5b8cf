package envtest_test

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("What a target has", Label("loss"), func() {
	It("is not replaced by an empty claim, across a restart, until the claim is made anew", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, data := t.join(ctx, "east", env.Targets[0]), t.claim("data")
		t.create(ctx, data)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(HaveField("Status.BoundClaims", Not(BeNil())))

		whileStopped(ctx, env, func() {
			Expect(east.cluster.Client.Delete(ctx, awaitCopy(ctx, east, data))).To(Succeed())
			Eventually(exists(east.copyOf(ctx, data))).Should(BeFalse())
		})
		Eventually(east.assignment(ctx)).Should(haveFailure("data", "No empty claim takes its place"))
		Expect(exists(east.copyOf(ctx, data))()).To(BeFalse())

		t.delete(ctx, data)
		Eventually(exists(t.read(ctx, data))).Should(BeFalse())
		t.create(ctx, t.claim("data"))
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
	})

	It("is repaired after it is restored from a snapshot", func(ctx SpecContext) {
		cluster, t := ownTarget(ctx, envtest.NoControllers), newTenant(ctx)
		east, edited, deleted, added := t.join(ctx, "east", cluster, withGrace(time.Hour)), t.configMap("edited"), t.configMap("deleted"), t.configMap("added")
		t.create(ctx, edited, deleted)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))
		snapshot, err := cluster.Snapshot(ctx)
		Expect(err).NotTo(HaveOccurred())
		t.delete(ctx, deleted)
		Eventually(exists(east.copyOf(ctx, deleted))).Should(BeFalse())
		t.edit(ctx, edited, func() { edited.Data["key"] = "second" })
		t.create(ctx, added)
		awaitCopy(ctx, east, added)
		Eventually(east.copyOf(ctx, edited)).Should(haveData("second"))

		// By the time that it is reached, its resource versions have passed the old ones again.
		east.link.Cut()
		Expect(cluster.Restore(ctx, snapshot)).To(Succeed())
		east.createThere(ctx, t.configMaps(50)...)
		Expect(east.copyOf(ctx, edited)()).To(haveData("first"))
		east.reconnect()
		Eventually(east.copyOf(ctx, edited)).Should(haveData("second"))
		awaitCopy(ctx, east, added)
		Eventually(exists(east.copyOf(ctx, deleted))).Should(BeFalse())
	})

	It("stays if its original was told to stay on the hub, however long the target is away", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, kept := t.join(ctx, "east", env.Targets[2], withGrace(time.Hour)), t.configMap("kept")
		t.create(ctx, kept)
		t.place(ctx)
		stillThere := east.untouched(ctx, kept)
		east.link.Cut()
		t.edit(ctx, kept, func() { annotated(kept, v1alpha1.SendAnnotation, "false") })
		Eventually(east.assignment(ctx)).Should(HaveField("Spec.Tombstones", HaveLen(1)))

		whileStopped(ctx, env, func() { t.delete(ctx, kept) })
		east.reconnect()
		Eventually(east.copyOf(ctx, kept)).Should(beOrphan("TakenByHub"))
		Eventually(east.assignment(ctx)).Should(HaveField("Spec.Tombstones", BeEmpty()))
		stillThere()
	})

	It("outlives a claim that went with its owner's CRD, but not one whose owner a user deleted", func(ctx SpecContext) {
		t, kind := newTenant(ctx), newDatabases()
		east, crd := t.join(ctx, "east", env.Targets[2]), kind.crd(sizeSchema)
		installOn(ctx, env.Hub.Cluster, crd)
		owned := func(name string) (*unstructured.Unstructured, *corev1.PersistentVolumeClaim) {
			owner := kind.object(t.app, name)
			t.createWhenServed(ctx, owner)
			claim := under(t.claim(name), owner.GetAPIVersion(), owner.GetKind(), owner)
			t.create(ctx, claim)
			return owner, claim
		}
		t.place(ctx)
		unwanted, itsClaim := owned("unwanted")
		_, kept := owned("kept")
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))

		// The hub's garbage collector finds a new kind only after half a minute, so the spec does its part.
		t.delete(ctx, unwanted, itsClaim)
		Eventually(exists(east.copyOf(ctx, itsClaim))).Should(BeFalse())
		t.delete(ctx, crd)
		Expect(client.IgnoreNotFound(t.hub.Client.Delete(ctx, kept))).To(Succeed())
		Eventually(exists(t.read(ctx, kept))).Should(BeFalse())
		Expect(east.copyOf(ctx, kept)()).To(beOrphan("TakenByHub"))
	})
})

var _ = Describe("Fifty Jobs on a slow link that keeps breaking", Label("job"), func() {
	It("each run once, and at most one for each cut is left in doubt", func(ctx SpecContext) {
		const jobs, cuts = 50, 3
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2], withGrace(time.Hour))
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(0))
		creates := func() []envtest.Request { return east.link.Requests(envtest.Writes("jobs")) }
		slow := inject(east.link, envtest.Match{Resources: []string{"jobs"}}, envtest.Delay(300*time.Millisecond))
		for i := range jobs {
			t.create(ctx, t.job(fmt.Sprint("job-", i)))
			if i%(jobs/cuts) == jobs/cuts-1 {
				sent := len(creates())
				Eventually(func() int { return len(creates()) }).Should(BeNumerically(">", sent))
				east.link.DropConnections()
			}
		}
		slow.Remove()

		var onHub, there batchv1.JobList
		unknown := 0
		Eventually(func(g Gomega) {
			g.Expect(t.hub.Client.List(ctx, &onHub, client.InNamespace(t.app))).To(Succeed())
			g.Expect(east.cluster.Client.List(ctx, &there, client.InNamespace(t.app))).To(Succeed())
			unknown = len(slices.DeleteFunc(onHub.Items, func(job batchv1.Job) bool { return len(job.Status.Conditions) == 0 }))
			g.Expect(len(there.Items) + unknown).To(Equal(jobs))
		}, longTimeout).Should(Succeed())
		AddReportEntry("Jobs whose outcome is unknown", unknown)
		Expect(unknown).To(BeNumerically("<=", cuts))
		Expect(len(creates())).To(BeNumerically(">", len(there.Items)), "the cuts met some creates")
		Expect(east.deletes()).To(BeEmpty())
	})
})
