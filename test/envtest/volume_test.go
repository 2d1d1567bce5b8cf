package envtest_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func storage(size string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
}

func haveStorage(field, size string) OmegaMatcher {
	return HaveField(field, WithTransform(func(list corev1.ResourceList) string { return list.Storage().String() }, Equal(size)))
}

// awaitVolume waits until a claim of the hub is bound, and returns the inert volume that shows its copy's.
func (s *site) awaitVolume(ctx context.Context, claim *corev1.PersistentVolumeClaim, class string) *corev1.PersistentVolume {
	GinkgoHelper()
	Eventually(s.read(ctx, claim), longTimeout).Should(And(HaveField("Status.Phase", corev1.ClaimBound), haveStorage("Status.Capacity", "1Gi")))
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: claim.Spec.VolumeName}}
	Eventually(s.read(ctx, volume)).Should(And(
		HaveField("Status.Phase", corev1.VolumeBound), HaveField("Spec.StorageClassName", class), haveStorage("Spec.Capacity", "1Gi"),
		HaveField("Spec.ClaimRef.UID", claim.UID), HaveField("Spec.CSI.Driver", v1alpha1.InertDriver)))
	return volume
}

// grow doubles a claim on the hub, and plays the target's resizer.
func (s *site) grow(ctx context.Context, claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) {
	GinkgoHelper()
	// The hub's admission learns of a new class from a cache.
	Eventually(func() error {
		after := claim.DeepCopy()
		after.Spec.Resources.Requests = storage("2Gi")
		return s.hub.Client.Patch(ctx, after, client.MergeFrom(claim))
	}).Should(Succeed())
	Eventually(s.copyOf(ctx, claim)).Should(haveStorage("Spec.Resources.Requests", "2Gi"))
	there := awaitCopy(ctx, s, claim)
	before := there.DeepCopy()
	there.Status.Capacity = storage("2Gi")
	Expect(s.cluster.Client.Status().Patch(ctx, there, client.MergeFrom(before))).To(Succeed())
	Eventually(s.read(ctx, claim)).Should(haveStorage("Status.Capacity", "2Gi"))
	Eventually(s.read(ctx, volume)).Should(haveStorage("Spec.Capacity", "2Gi"))
}

// checkClaimsOfClusterHub needs a placed namespace on a hub whose own default class, standard, would provision at once.
func (s *site) checkClaimsOfClusterHub(ctx context.Context) {
	onlyThere := &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{Name: uniqueName("fast")}, Provisioner: "holdfast.dev/simulated", AllowVolumeExpansion: new(true),
	}
	s.createThere(ctx, onlyThere)
	DeferCleanup(func(ctx SpecContext) error { return s.cluster.Client.Delete(ctx, onlyThere) })
	plain, fast, standard := s.claim("plain"), s.claim("fast"), s.claim("standard")
	fast.Spec.StorageClassName, standard.Spec.StorageClassName = &onlyThere.Name, new("standard")
	s.create(ctx, plain, fast, standard)
	Expect(plain.Spec.StorageClassName).To(HaveValue(Equal(v1alpha1.TargetDefaultClass)))

	for claim, itsClass := range map[*corev1.PersistentVolumeClaim]string{plain: "standard", fast: onlyThere.Name, standard: "standard"} {
		s.grow(ctx, claim, s.awaitVolume(ctx, claim, itsClass))
	}
	volumes := func() ([]corev1.PersistentVolume, error) {
		var list corev1.PersistentVolumeList
		err := s.hub.Client.List(ctx, &list)
		return list.Items, err
	}
	Expect(volumes()).To(HaveEach(HaveField("Spec.CSI.Driver", v1alpha1.InertDriver)))

	By("losing a copy's volume, over which the hub's controller and the runner do not fight")
	lost := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: awaitCopy(ctx, s, plain).Spec.VolumeName}}
	version := present(s.read(ctx, plain)).GetResourceVersion()
	Expect(s.cluster.Client.Delete(ctx, lost)).To(Succeed())
	editOn(ctx, s.cluster.Client, lost, func() { lost.Finalizers = nil })
	Eventually(s.copyOf(ctx, plain)).Should(HaveField("Status.Phase", corev1.ClaimLost))
	Consistently(s.read(ctx, plain), time.Second).Should(And(HaveField("ResourceVersion", version), HaveField("Status.Phase", corev1.ClaimBound)))

	s.delete(ctx, plain, fast, standard)
	Eventually(volumes).Should(BeEmpty())
	Eventually(func() (string, error) { return s.hub.Kubectl(ctx, "get", "storageclasses", "-o", "name") }).
		Should(Equal("storageclass.storage.k8s.io/standard\n"))
}

var _ = Describe("A bound claim", Label("volume"), func() {
	It("has an inert volume with the real class and size, grows, and takes the volume with it", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		claim, unbound := t.claim("files"), t.claim("unbound")
		unbound.Spec.StorageClassName = new("missing")
		t.create(ctx, claim, unbound)
		t.place(ctx)
		volume := east.awaitVolume(ctx, claim, "standard")
		Expect(t.hub.Kubectl(ctx, "get", "pvc", "-n", t.app, claim.Name)).To(containing("Bound", volume.Name, "1Gi", "RWO"))
		Expect(awaitCopy(ctx, east, claim).Spec.VolumeName).NotTo(Equal(volume.Name))

		east.grow(ctx, claim, volume)
		Expect(t.events(ctx, claim)()).NotTo(ContainElement(Or(HavePrefix("FieldNotSent"), HavePrefix("SyncFailed"))))
		Expect(t.read(ctx, unbound)()).To(And(HaveField("Status.Phase", corev1.ClaimPending), HaveField("Spec.VolumeName", "")))

		By("sparing a real volume that was written from its manifest")
		lookalike := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: uniqueName("real"), Labels: volume.Labels}, Spec: *volume.Spec.DeepCopy()}
		lookalike.Spec.CSI.Driver = "disks.example.com"
		t.create(ctx, lookalike)
		DeferCleanup(func(ctx SpecContext) { t.delete(ctx, lookalike) })

		t.delete(ctx, claim)
		Eventually(exists(t.read(ctx, volume))).Should(BeFalse())
		Expect(t.read(ctx, lookalike)()).To(HaveField("DeletionTimestamp", BeNil()))
	})
})
