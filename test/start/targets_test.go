package start_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

// assetsWith returns a folder of a hub's programs, in which kube-apiserver is a shell command.
func assetsWith(command string) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for _, name := range []string{localhub.Etcd, localhub.ControllerManager} {
		Expect(os.Symlink(asset(name), filepath.Join(dir, name))).To(Succeed())
	}
	Expect(os.WriteFile(filepath.Join(dir, localhub.APIServer), []byte("#!/bin/bash\nexec "+command+"\n"), 0o700)).To(Succeed())
	return dir
}

var _ = Describe("holdfast start", func() {
	It("refuses an API server that is too old", func() {
		skew := filepath.Join(filepath.Dir(asset(localhub.Etcd)), "skew")
		Expect(refusal("start", newFolder().flag(), "--assets-dir="+skew)).To(MatchRegexp(`runs Kubernetes v1\.30\..* needs 1\.31 or later: .*--assets-dir`))
	})

	It("gives an older folder both IP families, and leads no new pod of a real target to loopback", func(ctx SpecContext) {
		data, address := newFolder(), freeAddress()
		_, port, _ := strings.Cut(address, ":")
		cluster, err := localhub.Open(localhub.Config{Name: "real", Dir: GinkgoT().TempDir(), Durability: localhub.Disposable})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Stop)
		Expect(cluster.Start(ctx)).To(Succeed())
		hubHost := func(name string) func() string {
			return func() string {
				return data.kubectl("real", "get", "deployment", name, "--namespace=shop", "--ignore-not-found",
					"-o=jsonpath={.metadata.generation} {.spec.template.spec.containers[0].env[0].value}")
			}
		}
		inClusterConfig := func(target string) string {
			return data.kubectl("admin", "get", "synctarget", target, `-o=jsonpath={.status.conditions[?(@.type=="InClusterConfig")]['status','reason']}`)
		}

		By("starting with IPv4 alone, and with the address given to every target")
		singleStack := assetsWith(fmt.Sprintf(`%q "${@/,fd00:*/}"`, asset(localhub.APIServer)))
		hub := data.start("--assets-dir="+singleStack, "--hub-port="+port, "--hub-url=https://"+address)
		Expect(cluster.WriteAdminKubeconfig(data.path("real.kubeconfig"))).To(Succeed())
		admin := "--kubeconfig=" + data.path("admin.kubeconfig")
		Expect(data.kubectl("admin", "get", "servicecidr/kubernetes", "-o=jsonpath={.spec.cidrs[*]}")).To(Equal("10.96.0.0/16"))
		data.kubectl("admin", "create", "namespace", "shop")
		data.kubectl("admin", "create", "deployment", "old", "--image=web:1", "--namespace=shop")
		oldIP := data.kubectl("admin", "create", "service", "clusterip", "old", "--tcp=80", "--namespace=shop", "-o=jsonpath={.spec.clusterIPs}")
		output(binary, "workload", "sync", "real", "--target-kubeconfig="+data.path("real.kubeconfig"), admin)
		manifest := filepath.Join(GinkgoT().TempDir(), "manifest.yaml")
		apply := func(content string) {
			GinkgoHelper()
			Expect(os.WriteFile(manifest, []byte(content), 0o600)).To(Succeed())
			data.kubectl("admin", "apply", "--filename="+manifest)
		}
		apply(`{"apiVersion": "workload.kcp.io/v1alpha1", "kind": "Placement", "metadata": {"name": "all"}}`)
		Eventually(hubHost("old")).Should(Equal("1 127.0.0.1"))
		Eventually(hub.Terminate()).Should(gexec.Exit(0))

		By("restarting with the defaults")
		hub = data.start("--hub-url=", "--demo-targets=1")
		Eventually(inClusterConfig).WithArguments("real").Should(Equal("False HubOnLoopback"))
		Eventually(inClusterConfig).WithArguments("east").Should(Equal("True LeadsToHub"))
		data.kubectl("admin", "create", "deployment", "new", "--image=web:1", "--namespace=shop")
		Eventually(hubHost("new")).Should(Equal("1 "))
		Expect(hubHost("old")()).To(Equal("1 127.0.0.1"))
		data.kubectl("admin", "set", "image", "deployment/old", "*=web:2", "--namespace=shop")
		Eventually(hubHost("old")).Should(Equal("2 "))

		apply(`{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "both", "namespace": "shop"},
			"spec": {"ipFamilyPolicy": "RequireDualStack", "ports": [{"port": 80}]}}`)
		Eventually(data.kubectl).WithArguments("real", "get", "service/both", "--namespace=shop", "--ignore-not-found", "-o=jsonpath={.spec.ipFamilies[*]}").
			Should(Equal("IPv4 IPv6"))
		Expect(data.kubectl("admin", "get", "service/old", "--namespace=shop", "-o=jsonpath={.spec.clusterIPs}")).To(Equal(oldIP))
		Eventually(hub.Terminate()).Should(gexec.Exit(0))
	})
})
