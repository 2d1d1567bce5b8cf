package envtest_test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

var _ = Describe("Guests of a target", Label("guest"), func() {
	var (
		host *tenant
		east *site
	)
	BeforeEach(func(ctx SpecContext) {
		host = newTenant(ctx)
		east = host.join(ctx, "east", env.Targets[2])
	})
	atHost := func(p *v1alpha1.Placement) { p.Spec.LocationWorkspace = host.path() }
	assignmentOf := func(ctx context.Context, guest *tenant) func() (client.Object, error) {
		return guest.read(ctx, &v1alpha1.Assignment{ObjectMeta: metav1.ObjectMeta{Namespace: guest.home, Name: schedule.AssignmentName(guest.app, east.ref())}})
	}

	It("get nothing of each other's, keep a namespace that moves, and prune only their own", func(ctx SpecContext) {
		alice, bob := newTenant(ctx), newTenant(ctx)
		data, password := alice.claim("data"), &corev1.Secret{ObjectMeta: alice.meta("password")}
		alice.create(ctx, data, password)
		placement := alice.place(ctx, atHost)
		stillThere := east.untouched(ctx, data, password)
		alice.delete(ctx, placement)
		Eventually(alice.assignments(ctx)).Should(BeEmpty())
		alice.delete(ctx, namespace(alice.app))
		Eventually(exists(alice.read(ctx, namespace(alice.app)))).Should(BeFalse())

		bob.app = alice.app
		bob.create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: bob.app, Labels: map[string]string{v1alpha1.WorkspaceLabel: bob.home, appLabel: "true"}}}, bob.claim("data"))
		bob.place(ctx, atHost)
		Eventually(assignmentOf(ctx, bob)).Should(And(haveAvailable(1), HaveField("Status.TargetNamespace", HavePrefix(bob.app+"-"))))
		bobs := bob.claim("data")
		bobs.Namespace = present(assignmentOf(ctx, bob)).(*v1alpha1.Assignment).Status.TargetNamespace
		bobsStays := east.untouched(ctx, bobs)
		Expect(east.copyOf(ctx, data)()).To(beOrphan("Unplaced"))

		By("moving Bob's namespace to a third workspace")
		carol, moved := newTenant(ctx), namespace(bob.app)
		carol.app = bob.app
		carol.place(ctx, atHost, func(p *v1alpha1.Placement) { p.Spec.NamespaceSelector.MatchLabels[corev1.LabelMetadataName] = bob.app })
		bob.edit(ctx, moved, func() { moved.Labels[v1alpha1.WorkspaceLabel] = carol.home })
		Eventually(assignmentOf(ctx, carol)).Should(And(haveAvailable(1), HaveField("Status.TargetNamespace", bobs.Namespace)))
		stillThere()
		bobsStays()

		By("pruning")
		prune := func(guest *tenant) *gexec.Session {
			return launchCommand(guest.hub, nil, "workload", "prune", "east", "--namespace", guest.home, "--yes")
		}
		Expect(complaintOf(prune(carol))).To(ContainSubstring("has no SyncTarget"))
		Expect(outputOf(prune(alice))).To(containing("secrets/password", "Deleted 2 orphan(s)"))
		Expect(east.deletes()).To(HaveEach(Or(HaveField("Namespace", alice.app), HaveField("Name", alice.app))))
		Eventually(exists(east.copyOf(ctx, password))).Should(BeFalse())
	})

	It("keep a namespace from before locators had tenants", func(ctx SpecContext) {
		alice := newTenant(ctx)
		data, there := alice.claim("data"), namespace(alice.app)
		alice.create(ctx, data)
		alice.place(ctx, atHost)
		Eventually(assignmentOf(ctx, alice)).Should(haveAvailable(1))
		stillThere := east.untouched(ctx, data)
		whileStopped(ctx, env, func() {
			Expect(east.cluster.Client.Get(ctx, client.ObjectKeyFromObject(there), there)).To(Succeed())
			withoutTenant, _, _ := strings.Cut(there.Annotations[v1alpha1.LocatorAnnotation], `,"tenant"`)
			there.Annotations[v1alpha1.LocatorAnnotation] = withoutTenant + "}"
			Expect(east.cluster.Client.Update(ctx, there)).To(Succeed())
		})
		Eventually(east.copyOf(ctx, there)).Should(HaveField("GetAnnotations()", HaveKeyWithValue(v1alpha1.LocatorAnnotation, ContainSubstring(alice.path()))))
		Expect(assignmentOf(ctx, alice)()).To(HaveField("Status.TargetNamespace", alice.app))
		stillThere()
	})

	It("send nothing new once the author has lost the right, while deletions follow", func(ctx SpecContext) {
		guest, user := newTenant(ctx), admissionAs(uniqueName("alice"))
		user.grant(ctx, "*", "placements.workload.kcp.io", guest.home, "")
		user.grant(ctx, "get", "secrets", "", "")
		right := &rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: host.home, Name: "guest"},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "holdfast-workspace-admin"}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user.name}},
		}
		host.create(ctx, right)
		placement := &v1alpha1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: guest.home, Name: "p"}, Spec: v1alpha1.PlacementSpec{LocationWorkspace: host.path()}}
		Eventually(func() error { return user.Create(ctx, placement) }).Should(Succeed())
		kept, deleted, added := guest.configMap("kept"), guest.configMap("deleted"), guest.configMap("added")
		guest.create(ctx, kept, deleted)
		Eventually(assignmentOf(ctx, guest)).Should(haveAvailable(2))

		host.delete(ctx, right)
		Eventually(guest.read(ctx, placement)).Should(beUnready(v1alpha1.ReasonBindRevoked, user.name, "kubectl annotate"))
		Eventually(assignmentOf(ctx, guest)).Should(WithTransform(func(a *v1alpha1.Assignment) bool { return a.Spec.Frozen && a.Status.ObservedGeneration == a.Generation }, BeTrue()))
		for _, patch := range []string{`{"spec":{"statefulPolicy":"Recreate"}}`, `{"metadata":{"annotations":{"workload.kcp.io/author":"{\"username\":\"admin\"}"}}}`} {
			Expect(user.Patch(ctx, placement, admissionPatch(patch))).To(Or(Succeed(), admissionForbidden("bind")))
			Expect(guest.read(ctx, placement)()).To(And(HaveField("Generation", BeEquivalentTo(1)), HaveField("GetAnnotations()", ContainElement(ContainSubstring(user.name)))))
		}
		guest.create(ctx, added)
		guest.edit(ctx, kept, func() { kept.Data["key"] = "second" })
		guest.delete(ctx, deleted)
		Eventually(exists(east.copyOf(ctx, deleted))).Should(BeFalse())
		Eventually(assignmentOf(ctx, guest)).Should(haveState(v1alpha1.AssignmentPaused))
		Expect(exists(east.copyOf(ctx, added))()).To(BeFalse())
		Expect(east.copyOf(ctx, kept)()).To(haveData("first"))

		Expect(guest.hub.Kubectl(ctx, "annotate", "placement", "p", "-n", guest.home, v1alpha1.AuthorAnnotation+"-")).Error().NotTo(HaveOccurred())
		awaitCopy(ctx, east, added)
		Eventually(east.copyOf(ctx, kept)).Should(haveData("second"))
	})
})
