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
	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

// The node cluster is the hub, and can be that only once at a time.
var _ = Describe("Installing in an ordinary cluster", Label("install"), Ordered, func() {
	var simulated cluster
	hub := target

	makeTarget := func(args ...string) string {
		GinkgoHelper()
		cmd := exec.Command("make", append(args, "--directory="+terminal.Setting("E2E_CHECKOUT"), "KUBECTL=kubectl", "HOLDFAST="+terminal.Setting("E2E_HOLDFAST"),
			"INSTALLER="+filepath.Join(GinkgoT().TempDir(), "install.yaml"))...)
		cmd.Env = append(cmd.Environ(), "KUBECONFIG="+hub.Kubeconfig)
		return terminal.Output(cmd)
	}
	finalizers := func() string {
		GinkgoHelper()
		resources := strings.Fields(hub.Kubectl("api-resources", "--verbs=list,patch", "--output=name"))
		return hub.Kubectl("get", strings.Join(resources, ","), "--all-namespaces", "--output=jsonpath={.items[*].metadata.finalizers}")
	}
	expectNoTrace := func() {
		GinkgoHelper()
		Expect(finalizers()).NotTo(ContainSubstring(v1alpha1.SyncFinalizer))
		Expect(hub.Kubectl("get", "validatingwebhookconfigurations,mutatingwebhookconfigurations,validatingadmissionpolicies,nodes", "--output=name")).
			To(Equal("node/node\n"))
		Expect(hub.Kubectl("get", "clusterroles,clusterrolebindings", "--output=name")).NotTo(MatchRegexp(`/holdfast-(operator|uninstall)`))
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
		simulated = cluster{Kubeconfig: filepath.Join(dir, "admin.kubeconfig")}
		Expect(servers.WriteAdminKubeconfig(simulated.Kubeconfig)).To(Succeed())
	})

	It("installs, upgrades and uninstalls with the chart", func() {
		r := installChart("holdfast-system", "image.repository="+operatorImage, "hubURL=https://"+hostAddress()+":6443",
			"agents.url=https://"+hostAddress()+":30443", "agents.service.type=NodePort", "agents.service.nodePort=30443")
		Expect(r.Kubectl("get", "poddisruptionbudget/holdfast-operator", "--output=jsonpath={.status.expectedPods}")).To(Equal("2"))
		Expect(hub.Kubectl("get", "workspaces", "--output=name")).To(ContainSubstring("/root"))

		By("enrolling the target, whose agent runs beside it since its pods are simulated")
		manifest := filepath.Join(GinkgoT().TempDir(), "agent.yaml")
		hub.Holdfast("workload", "sync", "edge", "--agent-namespace=agent", "-o", manifest)
		simulated.Kubectl("create", "namespace", "agent")
		simulated.Kubectl("apply", "--filename="+manifest)
		agent := simulated.In("agent")
		secret := agent.Kubectl("get", "secrets", "--output=jsonpath={.items[0].metadata.name}")
		terminal.Launch(exec.Command(terminal.Setting("E2E_HOLDFAST"), "agent", "--kubeconfig="+simulated.Kubeconfig, "--server="+secretValue(agent, secret, "server"),
			"--ca-file="+writeTemp("ca.crt", secretValue(agent, secret, "ca.crt")), "--token-file="+writeTemp("token", secretValue(agent, secret, "token"))))

		w := runWorkload(hub, simulated, "charted")
		Eventually(w.app.Poll("get", "pods", "--output=jsonpath={.items[*].spec.nodeName}")).Should(HavePrefix("holdfast-edge-"))
		r.expectGuardedMetrics()

		By("upgrading")
		r.upgrade()
		w.expectUndisturbed(2)

		By("refusing to uninstall while the workload would run twice")
		stopped := terminal.Finish(r.Command("helm", "uninstall", "holdfast", "--wait", "--timeout="+commandTimeout.String()))
		Expect(stopped).To(gexec.Exit(1))
		Expect(r.Kubectl("logs", "job/holdfast-uninstall-check")).To(ContainSubstring("--allow-running-twice"))
		w.expectUndisturbed(3)

		By("uninstalling")
		w.app.Kubectl("scale", "deployment/web", "--replicas=0")
		Eventually(w.app.Poll("get", "pods", "--output=name")).Should(BeEmpty())
		Expect(finalizers()).To(ContainSubstring(v1alpha1.SyncFinalizer))
		r.helm("uninstall", "holdfast")
		expectNoTrace()
		refused := terminal.Finish(hub.Command(terminal.Setting("E2E_HOLDFAST"), "wait", "--timeout=1s"))
		Expect(refused).To(gexec.Exit(1))
		Expect(string(refused.Err.Contents())).To(ContainSubstring("does not call the webhooks"))
		Expect(hub.Kubectl("get", "synctargets,placements", "--output=name")).To(And(ContainSubstring("synctarget"), ContainSubstring("placement")))

		hub.Kubectl("delete", "namespace", w.app.Namespace, "--wait=false")
		makeTarget("uninstall")
		r.Kubectl("get", "secret/holdfast-agent-ca")
	})

	It("deploys with make, takes the samples, and undeploys", func() {
		DeferCleanup(release{hub.In("holdfast-system")}.report)
		makeTarget("deploy", "IMG="+operatorImage+":"+oldTag)

		samples := filepath.Join(terminal.Setting("E2E_CHECKOUT"), "config", "samples")
		hub.In("").Kubectl("apply", "--kustomize="+samples)
		Expect(hub.In("").Kubectl("apply", "--filename="+samples)).To(MatchRegexp(`^(\S+ unchanged\n)+$`))
		hub.Kubectl("create", "secret", "generic", "north-kubeconfig", "--from-file=kubeconfig="+simulated.Kubeconfig)
		w := workload{app: hub.In("shop"), copies: simulated.In("shop")}
		w.rollOut()
		w.started = containers(w.copies)
		Expect(strings.Count(w.started, " Running ")).To(Equal(3))

		By("upgrading")
		makeTarget("deploy", "IMG="+operatorImage+":"+newTag)
		w.expectUndisturbed(4)

		By("undeploying")
		running := containers(w.copies)
		Expect(makeTarget("undeploy", "UNINSTALL_ARGS=--allow-running-twice")).To(MatchRegexp(`--hub-id=\w`))
		expectNoTrace()
		Expect(hub.Kubectl("get", "customresourcedefinitions,namespaces", "--output=name")).NotTo(Or(ContainSubstring(v1alpha1.GroupName), ContainSubstring("holdfast-system")))
		Consistently(containers).WithArguments(w.copies).Should(Equal(running))
		hub.Kubectl("delete", "namespace", "shop", "--wait=false")
	})
})
