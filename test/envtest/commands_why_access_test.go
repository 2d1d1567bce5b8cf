package envtest_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("why, short of access", Label("commands", "why"), func() {
	const subject = "cm/settings"
	var t *tenant
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		t.create(ctx, t.configMap("settings"))
	})

	It("tells a guest what it can of a target that it may not read", func(ctx SpecContext) {
		host := newTenant(ctx)
		east := host.join(ctx, "east", env.Targets[2], withGrace(time.Hour))
		t.create(ctx, t.service("web"), &corev1.Secret{ObjectMeta: t.meta("login"), StringData: map[string]string{"kubeconfig": "clusters: []\nusers: []"}})
		t.place(ctx, func(p *v1alpha1.Placement) { p.Spec.LocationWorkspace = host.path() })
		user := admissionAs(t.home)
		as := func(subject string) []string { return []string{subject, "--as", user.name, "--as-group", user.name} }
		for _, resource := range []string{"configmaps", "services", "secrets"} {
			user.grant(ctx, "get", resource, t.app, "")
		}
		t.awaitWhy(as(subject), whyUnknown, "You may not get namespace "+t.app)
		user.grant(ctx, "get", "namespaces", t.app, "")
		user.grant(ctx, "get", "workspaces.workload.kcp.io", metav1.NamespaceAll, t.home)
		t.awaitWhy(as(subject), whyUnknown, "You may not list both Placements and Assignments")
		user.grant(ctx, "list", "placements.workload.kcp.io", t.home, "")
		user.grant(ctx, "list", "assignments.workload.kcp.io", t.home, "")
		t.awaitWhy(as(subject), whyWell, "which you may not read", "All is well")
		t.awaitWhy(as("svc/web"), whyUnknown, "says whether it takes services")
		t.awaitWhy(as("secret/login"), whyUnknown, "Nothing that you may list refers to this one")

		host.edit(ctx, east.target, func() { east.target.Spec.Paused = true })
		Eventually(east.status(ctx)).Should(haveCondition(v1alpha1.ConditionReady, v1alpha1.ReasonReady, "paused"))
		t.create(ctx, t.configMap("late"))
		t.awaitWhy(as("cm/late"), whyBlocked, "Paused", "Tell the administrator of "+host.path())
		host.edit(ctx, east.target, func() { east.target.Spec.Paused = false })
		east.link.Cut()
		t.awaitWhy(as(subject), whyBlocked, "Unreachable", "Tell the administrator of "+host.path())
	})

	It("names what keeps the operator from a target", func(ctx SpecContext) {
		east := t.joinBy(ctx, direct, "east", env.Targets[2], withGrace(time.Hour))
		t.place(ctx)
		t.awaitWell(subject)

		secret := t.homeSecret(east.target.Spec.Connection.KubeconfigSecretRef.Name)
		t.edit(ctx, secret, func() { secret.Data = map[string][]byte{"kubeconfig": []byte("{")} })
		t.heed(ctx, subject, v1alpha1.ReasonInvalidKubeconfig, "FILE", saveKubeconfig(east.ownKubeconfig()))
		t.awaitWell(subject)

		broken := inject(east.link, envtest.Watches("namespaces"), envtest.FailWith(http.StatusInternalServerError)).EndWatches()
		t.awaitBlocked(subject, v1alpha1.ReasonWatchFailed, "Cannot watch namespaces")
		broken.Remove()
		t.awaitWell(subject)

		t.newSite("twin", env.Targets[2]).connectBy(ctx, direct)
		t.awaitWhy([]string{"synctarget/twin", "-n", t.home}, whyBlocked, v1alpha1.ReasonDuplicateTarget, "SyncTarget east already stands")
		Expect(east.link.PointAt(t.hub.Cluster)).To(Succeed())
		t.awaitBlocked(subject, v1alpha1.ReasonTargetIsHub)
	})
})
