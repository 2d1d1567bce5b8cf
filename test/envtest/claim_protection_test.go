package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

var _ = DescribeTable("A deleted claim that loses its protection on the hub waits for running pods, and not for finished ones", Label("volume"),
	func(ctx SpecContext, bornThere bool) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		east.placeForPods(ctx, func() { t.place(ctx) })
		claim, pod := t.claim("files"), t.barePod("step")
		if bornThere {
			east.createThere(ctx, claim)
			claim = awaitMirror(ctx, t, claim)
		} else {
			t.create(ctx, claim)
		}
		pod.Spec.RestartPolicy = corev1.RestartPolicyNever
		pod.Spec.Volumes = []corev1.Volume{{Name: "files", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}}}
		t.runPods(ctx, pod)

		t.delete(ctx, claim)
		t.edit(ctx, claim, func() { controllerutil.RemoveFinalizer(claim, translate.ClaimProtection) })
		Eventually(east.copyOf(ctx, claim)).Should(beTerminating())
		Consistently(east.copyOf(ctx, claim)).Should(beTerminating())

		setPodStatus(ctx, east.cluster.Client, pod, `{"phase":"Succeeded"}`)
		Eventually(exists(east.copyOf(ctx, claim))).Should(BeFalse())
		Eventually(exists(t.read(ctx, claim))).Should(BeFalse())
	}, Entry("an original", false), Entry("a mirror", true))
