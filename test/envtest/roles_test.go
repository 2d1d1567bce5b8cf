package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("The ready roles", Label("commands", "roles"), func() {
	It("let an admin run a workspace, and a user see why, and neither go further", func(ctx SpecContext) {
		t, other := newTenant(ctx), newTenant(ctx)
		admin, user := uniqueName("admin"), uniqueName("user")
		kubectl := func(args ...string) error {
			_, err := env.Hub.Kubectl(ctx, args...)
			return err
		}
		bind := func(who, role, namespace string) {
			GinkgoHelper()
			Expect(kubectl("create", "rolebinding", who, "--user", who, "--clusterrole", role, "-n", namespace)).To(Succeed())
		}
		bind(admin, "holdfast-workspace-admin", t.home)
		bind(admin, "holdfast-workspace-admin", t.app)
		bind(user, "holdfast-workspace-user", t.home)
		bind(user, "edit", t.app)
		Expect(kubectl("create", "clusterrolebinding", admin, "--user", admin, "--user", user, "--clusterrole", "holdfast-workspace-browser")).To(Succeed())
		Eventually(kubectl).WithArguments("get", "workspaces", "--as", user).Should(Succeed())
		as := func(who string, args ...string) *gexec.Session {
			return newTerminal(t.app).run(append(args, "--as", who)...)
		}

		By("adding a target and placing the workspace, as its admin")
		east := t.newSite("east", env.Targets[0])
		kubeconfig := "--target-kubeconfig=" + saveKubeconfig(east.ownKubeconfig())
		Expect(outputOf(as(admin, "workload", "sync", "east", kubeconfig, "--resources=leases", "--timeout=1m"))).To(ContainSubstring("It is ready."))
		outputOf(as(admin, "bind", "compute", t.path(), "--namespace-selector=kubernetes.io/metadata.name="+t.app))
		for _, command := range [][]string{{"cordon", "east"}, {"uncordon", "east"}, {"prune", "east", "--yes"}, {"reset", "east", "--yes"}} {
			outputOf(as(admin, append([]string{"workload"}, command...)...))
		}

		By("deploying and looking, as a user")
		Expect(kubectl("create", "deployment", "web", "--image=web", "-n", t.app, "--as", user)).To(Succeed())
		t.awaitWhy([]string{"deployment/web", "--as", user}, whyWell, "east")
		Expect(outputOf(as(user, "status"))).To(containing(t.path(), "east"))

		By("refusing the rest")
		forbidden := ContainSubstring("forbidden")
		Expect(complaintOf(as(user, "workload", "cordon", "east"))).To(forbidden)
		Expect(kubectl("get", "secrets", "-n", t.home, "--as", user)).To(MatchError(forbidden))
		Expect(kubectl("get", "synctargets", "-n", other.home, "--as", admin)).To(MatchError(forbidden))
		Expect(complaintOf(as(admin, "bind", "compute", other.path()))).To(And(forbidden, ContainSubstring("bind")))
		Expect(complaintOf(as(admin, "ws", "add", other.app, "--move"))).To(forbidden)
	})
})
