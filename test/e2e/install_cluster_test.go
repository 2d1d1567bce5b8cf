//go:build e2e

package e2e_test

import (
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

// The node cluster is the hub, and can be that only once at a time.
var _ = Describe("Installing in an ordinary cluster", Label("install"), Ordered, func() {
	var simulated cluster
	hub := target

	makeTarget := func(args ...string) string {
		GinkgoHelper()
		cmd := exec.Command("make", append(args, "--directory="+setting("E2E_CHECKOUT"), "KUBECTL=kubectl", "HOLDFAST="+setting("E2E_HOLDFAST"),
			"INSTALLER="+filepath.Join(GinkgoT().TempDir(), "install.yaml"))...)
		cmd.Env = append(cmd.Environ(), "KUBECONFIG="+hub.kubeconfig)
		return output(cmd)
	}
	finalizers := func() string {
		GinkgoHelper()
		resources := strings.Fields(hub.kubectl("api-resources", "--verbs=list,patch", "--output=name"))
		return hub.kubectl("get", strings.Join(resources, ","), "--all-namespaces", "--output=jsonpath={.items[*].metadata.finalizers}")
	}
	expectNoTrace := func() {
		GinkgoHelper()
		Expect(finalizers()).NotTo(ContainSubstring(v1alpha1.SyncFinalizer))
		Expect(hub.kubectl("get", "validatingwebhookconfigurations,mutatingwebhookconfigurations,validatingadmissionpolicies,nodes", "--output=name")).
			To(Equal("node/node\n"))
		Expect(hub.kubectl("get", "clusterroles,clusterrolebindings", "--output=name")).NotTo(MatchRegexp(`/holdfast-(operator|uninstall)`))
	}

	BeforeAll(func(ctx SpecContext) {
		dir := GinkgoT().TempDir()
		servers, err := localhub.Open(localhub.Config{
			Name: "simulated", Dir: dir, Role: localhub.RoleTarget, Controllers: localhub.Workloads,
			Durability: localhub.Disposable, ExternalHostname: hostAddress(),
		})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(servers.Stop)
		Expect(servers.Start(ctx)).To(Succeed())
		simulated = cluster{kubeconfig: filepath.Join(dir, "admin.kubeconfig")}
		Expect(servers.WriteAdminKubeconfig(simulated.kubeconfig)).To(Succeed())
	})

	It("installs, upgrades and uninstalls with the chart", func() {
		r := installChart("holdfast-system", "image.repository="+operatorImage, "hubURL=https://"+hostAddress()+":6443",
			"agents.url=https://"+hostAddress()+":30443", "agents.service.type=NodePort", "agents.service.nodePort=30443")
		Expect(r.kubectl("get", "poddisruptionbudget/holdfast-operator", "--output=jsonpath={.status.expectedPods}")).To(Equal("2"))
		Expect(hub.kubectl("get", "workspaces", "--output=name")).To(ContainSubstring("/root"))

		By("enrolling the target, whose agent runs beside it since its pods are simulated")
		manifest := filepath.Join(GinkgoT().TempDir(), "agent.yaml")
		hub.holdfast("workload", "sync", "edge", "--agent-namespace=agent", "-o", manifest)
		simulated.kubectl("create", "namespace", "agent")
		simulated.kubectl("apply", "--filename="+manifest)
		agent := simulated.in("agent")
		secret := agent.kubectl("get", "secrets", "--output=jsonpath={.items[0].metadata.name}")
		launch(exec.Command(setting("E2E_HOLDFAST"), "agent", "--kubeconfig="+simulated.kubeconfig, "--server="+agent.secretValue(secret, "server"),
			"--ca-file="+writeTemp("ca.crt", agent.secretValue(secret, "ca.crt")), "--token-file="+writeTemp("token", agent.secretValue(secret, "token"))))

		w := runWorkload(hub, simulated, "charted")
		Eventually(w.app.poll("get", "pods", "--output=jsonpath={.items[*].spec.nodeName}")).Should(HavePrefix("holdfast-edge-"))
		r.expectGuardedMetrics()

		By("upgrading")
		r.upgrade()
		w.expectUndisturbed(2)

		By("refusing to uninstall while the workload would run twice")
		stopped := finish(r.command("helm", "uninstall", "holdfast", "--wait", "--timeout="+commandTimeout.String()))
		Expect(stopped).To(gexec.Exit(1))
		Expect(r.kubectl("logs", "job/holdfast-uninstall-check")).To(ContainSubstring("--allow-running-twice"))
		w.expectUndisturbed(3)

		By("uninstalling")
		w.app.kubectl("scale", "deployment/web", "--replicas=0")
		Eventually(w.app.poll("get", "pods", "--output=name")).Should(BeEmpty())
		Expect(finalizers()).To(ContainSubstring(v1alpha1.SyncFinalizer))
		r.helm("uninstall", "holdfast")
		expectNoTrace()
		refused := finish(hub.command(setting("E2E_HOLDFAST"), "wait", "--timeout=1s"))
		Expect(refused).To(gexec.Exit(1))
		Expect(string(refused.Err.Contents())).To(ContainSubstring("does not call the webhooks"))
		Expect(hub.kubectl("get", "synctargets,placements", "--output=name")).To(And(ContainSubstring("synctarget"), ContainSubstring("placement")))

		hub.kubectl("delete", "namespace", w.app.namespace, "--wait=false")
		makeTarget("uninstall")
		r.kubectl("get", "secret/holdfast-agent-ca")
	})

	It("deploys with make, takes the samples, and undeploys", func() {
		DeferCleanup(release{hub.in("holdfast-system")}.report)
		makeTarget("deploy", "IMG="+operatorImage+":"+oldTag)

		samples := filepath.Join(setting("E2E_CHECKOUT"), "config", "samples")
		hub.in("").kubectl("apply", "--kustomize="+samples)
		Expect(hub.in("").kubectl("apply", "--filename="+samples)).To(MatchRegexp(`^(\S+ unchanged\n)+$`))
		hub.kubectl("create", "secret", "generic", "north-kubeconfig", "--from-file=kubeconfig="+simulated.kubeconfig)
		w := workload{app: hub.in("shop"), copies: simulated.in("shop")}
		w.rollOut()
		w.started = w.copies.containers()
		Expect(strings.Count(w.started, " Running ")).To(Equal(3))

		By("upgrading")
		makeTarget("deploy", "IMG="+operatorImage+":"+newTag)
		w.expectUndisturbed(4)

		By("undeploying")
		running := w.copies.containers()
		Expect(makeTarget("undeploy", "UNINSTALL_ARGS=--allow-running-twice")).To(MatchRegexp(`--hub-id=\w`))
		expectNoTrace()
		Expect(hub.kubectl("get", "customresourcedefinitions,namespaces", "--output=name")).NotTo(Or(ContainSubstring(v1alpha1.GroupName), ContainSubstring("holdfast-system")))
		Consistently(w.copies.containers).Should(Equal(running))
		hub.kubectl("delete", "namespace", "shop", "--wait=false")
	})
})
