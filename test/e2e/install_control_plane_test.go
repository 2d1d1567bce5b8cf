//go:build e2e

package e2e_test

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

// The node cluster runs the hub's pods, and is its target too.
var _ = Describe("Installing a control plane", Label("install"), func() {
	// exposed puts the API server on a NodePort, and the agents on the next one.
	exposed := func(port int) string {
		return fmt.Sprintf("mode=control-plane,image.repository=%s,"+
			"hubURL=https://%[2]s:%[3]d,controlPlane.service.type=NodePort,controlPlane.service.nodePort=%[3]d,"+
			"agents.url=https://%[2]s:%[4]d,agents.service.type=NodePort,agents.service.nodePort=%[4]d", hubImage, hostAddress(), port, port+1)
	}
	// offered waits until the Service leads to the hub, which is a moment after its pod is ready.
	offered := func(r release) cluster {
		GinkgoHelper()
		hub := cluster{Kubeconfig: writeTemp("hub.kubeconfig", secretValue(r.cluster, "holdfast-kubeconfig", "kubeconfig")), Namespace: "default"}
		Eventually(hub.Poll("get", "--raw=/readyz")).Should(Equal("ok"))
		return hub
	}
	// enrol installs the agent's manifest, or upgrades it.
	enrol := func(hub cluster, manifest, tag string) {
		GinkgoHelper()
		hub.Holdfast("workload", "sync", targetName, "--syncer-image="+operatorImage+":"+tag, "-o", manifest)
		target.In("").Kubectl("apply", "--filename="+manifest)
		namespace := target.In("").Kubectl("get", "--filename="+manifest, "--output=jsonpath={.items[0].metadata.name}")
		target.In(namespace).Kubectl("rollout", "status", "deployments", "--timeout="+timeout.String())
	}

	It("runs on a volume, which outlasts an upgrade and an uninstall", func() {
		target.Apply(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: hub}, spec: {
			storageClassName: local, capacity: {storage: 8Gi}, accessModes: [ReadWriteOnce], local: {path: %q},
			nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: Exists}]}]}}}}`, GinkgoT().TempDir()))
		values := []string{exposed(30500), "controlPlane.volume.storageClass=local"}
		r := installChart("on-volume", values...)
		hub, manifest := offered(r), filepath.Join(GinkgoT().TempDir(), "agent.yaml")
		enrol(hub, manifest, oldTag)
		w := runWorkload(hub, target, "from-volume")
		Eventually(w.app.Poll("logs", "deployment/web")).Should(Equal("serving\n"))
		Expect(r.Kubectl("logs", "holdfast-hub-0")).To(And(ContainSubstring("Registered the webhooks"), ContainSubstring("Serving securely")))
		r.expectGuardedMetrics()

		By("upgrading the hub, whose kubeconfig stays good, and then the agent")
		r.upgrade()
		Eventually(hub.Poll("get", "--raw=/readyz")).Should(Equal("ok"))
		enrol(hub, manifest, newTag)
		w.expectUndisturbed(2)

		By("uninstalling, and installing again")
		running := containers(w.copies)
		r.helm("uninstall", "holdfast")
		Eventually(r.Poll("get", "pods,services,secrets", "--output=name")).Should(BeEmpty())
		Consistently(containers).WithArguments(w.copies).Should(Equal(running))
		offered(installChart("on-volume", values...))
		w.expectUndisturbed(3)

		By("removing the agent, and the hub with its data")
		running = containers(w.copies)
		target.In("").Kubectl("delete", "--filename="+manifest)
		r.helm("uninstall", "holdfast")
		r.Kubectl("delete", "namespace", r.Namespace)
		Expect(containers(w.copies)).To(Equal(running))
		Expect(w.copies.Kubectl("get", "namespace/"+w.copies.Namespace, "deployment/web", "--output=jsonpath={.items[*].metadata.finalizers}")).
			NotTo(ContainSubstring(v1alpha1.SyncFinalizer))
	})

	It("runs two replicas on an external etcd, with no volume", func() {
		chain, key, err := cert.GenerateSelfSignedCertKey(hostAddress(), nil, nil)
		Expect(err).NotTo(HaveOccurred())
		chainFile, keyFile := writeTemp("tls.crt", string(chain)), writeTemp("tls.key", string(key))
		server := "https://" + net.JoinHostPort(hostAddress(), "12379")
		terminal.Launch(exec.Command("etcd", "--data-dir="+GinkgoT().TempDir(), "--unsafe-no-fsync", "--log-level=error", "--cert-file="+chainFile, "--key-file="+keyFile,
			"--listen-client-urls="+server, "--advertise-client-urls="+server, "--listen-peer-urls=http://127.0.0.1:12380"))
		target.Kubectl("create", "namespace", "on-etcd")
		target.In("on-etcd").Kubectl("create", "secret", "generic", "etcd", "--from-file=ca.crt="+chainFile, "--from-file="+chainFile, "--from-file="+keyFile)

		r := installChart("on-etcd", exposed(30600), "controlPlane.etcd.servers={"+server+"}", "controlPlane.etcd.tlsSecret=etcd")
		hub := offered(r)
		hub.Holdfast("workload", "sync", targetName, "--target-kubeconfig="+target.Kubeconfig, "--timeout=0")
		w := runWorkload(hub, target, "from-etcd")
		// Only one replica owns the target, so the other's API server must reach that one's pod.
		expectEachReplicaServes := func() {
			GinkgoHelper()
			Expect(r.podAddresses()).To(HaveLen(2))
			for _, address := range r.podAddresses() {
				Eventually(w.app.Poll("logs", "deployment/web", "--server=https://"+net.JoinHostPort(address, "6443"), "--tls-server-name=localhost")).
					Should(Equal("serving\n"))
			}
		}
		expectEachReplicaServes()

		By("upgrading, which loses both data folders")
		r.upgrade()
		expectEachReplicaServes()
		w.expectUndisturbed(2)

		By("uninstalling")
		running := containers(w.copies)
		r.helm("uninstall", "holdfast")
		Eventually(r.Poll("get", "pods,secrets", "--output=name")).Should(Equal("secret/etcd\nsecret/holdfast-credentials\n"))
		Consistently(containers).WithArguments(w.copies).Should(Equal(running))
	})
})
