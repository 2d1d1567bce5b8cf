package envtest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("A new runner", Label("deletion"), func() {
	It("knows how the originals went that its target was not there to hear of", func(ctx SpecContext) {
		const many = 25 // Enough for the brake, had nobody seen them deleted.
		t := newTenant(ctx)
		east := t.joinBy(ctx, direct, "east", env.Targets[2], withGrace(time.Hour))
		kept, deleted := t.configMap("kept"), t.configMaps(many)
		t.create(ctx, append(deleted, kept)...)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(many + 1))

		east.link.Cut()
		Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatLost))
		t.edit(ctx, kept, func() { annotated(kept, v1alpha1.SendAnnotation, "false") })
		t.delete(ctx, append(deleted, kept)...)
		// Another address takes another runner, as another replica would.
		other, err := east.cluster.NewLink()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(other.Cut)
		Expect(env.Hub.SetKubeconfig(ctx, other, east.target, "")).To(Succeed())

		Eventually(east.copyOf(ctx, kept)).Should(beOrphan("Detached"))
		for _, o := range deleted {
			Eventually(exists(east.copyOf(ctx, o))).Should(BeFalse())
		}
	})
})
