package envtest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("Withdrawal to nowhere", Label("intent", "commands"), func() {
	var (
		t         *tenant
		east      *site
		placement *v1alpha1.Placement
		settings  *corev1.ConfigMap
	)
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east, placement, settings = t.join(ctx, "east", env.Targets[2]), t.place(ctx), t.configMap("settings")
		t.create(ctx, settings)
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
		Eventually(t.read(ctx, namespace(t.app))).Should(beHeld())
	})
	holdfast := func(args ...string) *gexec.Session { return launchCommand(t.hub, nil, args...) }

	It("does not follow from a typo, and is asked about if a selector takes other namespaces", func(ctx SpecContext) {
		stillThere := east.untouched(ctx, settings)
		bind := func(selector string, more ...string) *gexec.Session {
			return holdfast(append([]string{"bind", "compute", t.path(), "-n", t.home, "--name", placement.Name, "--namespace-selector", selector}, more...)...)
		}
		Expect(complaintOf(bind("app=ture"))).To(containing("selects no namespace", "delete the Placement to stop "+t.app))
		Consistently(east.assignment(ctx), withdrawDelay+time.Second).Should(HaveField("Spec.Withdrawal", BeNil()))
		Expect(outputOf(holdfast("status"))).To(ContainSubstring(v1alpha1.ReasonNothingSelected))
		Expect(t.read(ctx, placement)()).To(HaveField("Status.Available", BeZero()))
		outputOf(bind("app=true"))

		onlyHome := corev1.LabelMetadataName + "=" + t.home
		Expect(outputOf(bind(onlyHome, "--dry-run"))).To(containing("would stop the workloads of namespace "+t.app, "Nothing was changed"))
		Expect(complaintOf(bind(onlyHome))).To(ContainSubstring("not confirmed"))
		Expect(t.read(ctx, placement)()).To(beReady())
		stillThere()

		outputOf(bind(onlyHome, "--yes"))
		Eventually(exists(east.copyOf(ctx, settings))).Should(BeFalse())
		Eventually(t.events(ctx, &corev1.Namespace{ObjectMeta: t.meta(t.app)})).Should(ContainElement(containing(v1alpha1.ReasonWithdrawalRequested, "No Placement selects it")))
	})

	It("is warned of, however it is written", func(ctx SpecContext) {
		stops := ContainSubstring("Warning: this stops the workloads of namespace " + t.app)
		Expect(t.hub.Kubectl(ctx, "label", "namespace", t.app, appLabel+"-", "--dry-run=server")).To(stops)
		Expect(t.hub.Kubectl(ctx, "label", "namespace", t.app, "other=label", "--dry-run=server")).NotTo(stops)
		Expect(t.hub.Kubectl(ctx, "delete", "placement", placement.Name, "-n", t.home, "--dry-run=server")).To(stops)

		other := newTenant(ctx)
		add := holdfast("ws", "add", t.app, "--move", "-n", other.home)
		Expect(complaintOf(add)).To(ContainSubstring("not confirmed"))
		Expect(add).To(gbytes.Say("would stop the workloads of namespace " + t.app))
		Expect(t.read(ctx, namespace(t.app))()).To(HaveField("GetLabels()", HaveKeyWithValue(v1alpha1.WorkspaceLabel, t.home)))

		t.place(ctx)
		Expect(t.hub.Kubectl(ctx, "delete", "placement", placement.Name, "-n", t.home, "--dry-run=server")).NotTo(stops)
	})
})
