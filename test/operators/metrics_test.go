//go:build e2e

package operators_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

const (
	metricsAPI = "apiservice/v1beta1.metrics.k8s.io"
	// busy uses all the processor time that its limit allows.
	busy = "trap 'exit 0' TERM; while :; do :; done"
)

// startBusy returns a namespace with the Deployment busy, and the name of its Pod.
func startBusy(prefix string) (app terminal.Cluster, pod string) {
	GinkgoHelper()
	app, _ = newNamespace(prefix)
	app.Apply(deployment("busy", busy))
	return app, app.AwaitPod("busy", "Ready")
}

// awaitUsage waits until `kubectl top` shows a busy Pod at between 10 and 199 millicores. Its limit is 100.
func awaitUsage(app terminal.Cluster, pod string) {
	GinkgoHelper()
	Eventually(app.Poll("top", "pods", "--no-headers")).Should(MatchRegexp(`^%s +(1\d|[1-9])\dm +\d+Mi`, pod))
}

var _ = Describe("metrics-server", func() {
	It("on the target feeds kubectl top", SpecPriority(1), func() {
		awaitUsage(startBusy("top"))
	})

	It("on the target feeds the hub's autoscaler", SpecPriority(1), func() {
		if hubKind != clusterHub && hubKind != noHub {
			Skip("this kind of hub runs no autoscaler")
		}
		app, _ := startBusy("autoscale")
		app.Kubectl("autoscale", "deployment/busy", "--max=2", "--cpu=50%")
		Eventually(field(app, "deployment/busy", ".status.readyReplicas")).Should(Equal("2"))
		Expect(names(node.In(app.Namespace), "pods")()).To(HaveLen(2))
	})

	// This is the last spec, since it takes the API away from Holdfast for good.
	It("on the hub scrapes the virtual Node", Serial, SpecPriority(-1), func() {
		if hubKind != clusterHub {
			Skip("only a cluster hub has a metrics-server of its own")
		}
		app, pod := startBusy("own")
		installOnHub()
		Eventually(condition(hub, metricsAPI, "Available")).Should(HavePrefix("True"))
		awaitUsage(app, pod)
		Consistently(field(hub, metricsAPI, ".spec.service['namespace','name']")).Should(Equal("kube-system metrics-server"))
	})
})

// installOnHub runs metrics-server on the hub's machine, since the rig's hub has no node for a pod.
func installOnHub() {
	GinkgoHelper()
	const port = 10250
	system, rig := hub.In("kube-system"), terminal.Setting("E2E_RIG")
	address := strings.TrimSpace(terminal.Output(exec.Command(rig, "address")))
	hub.Kubectl("apply", manifests("metrics-server/rbac.yaml"))

	// What runs beside the hub can write only in the rig's folder.
	folder := filepath.Join(terminal.Setting("RIG"), "tmp")
	own := terminal.Cluster{Kubeconfig: filepath.Join(folder, "metrics-server.kubeconfig")}
	Expect(os.WriteFile(own.Kubeconfig, []byte(hub.Kubectl("config", "view", "--raw")), 0o600)).To(Succeed())
	token := strings.TrimSpace(system.Kubectl("create", "token", "metrics-server"))
	own.Kubectl("config", "set-credentials", "metrics-server", "--token="+token)
	own.Kubectl("config", "set-context", "--current", "--user=metrics-server")

	// The program outlives this command, so there is no output to wait for.
	Expect(exec.Command(rig, "beside", "metrics-server", terminal.Setting("E2E_METRICS_SERVER"),
		"--kubeconfig="+own.Kubeconfig, "--authentication-kubeconfig="+own.Kubeconfig, "--authorization-kubeconfig="+own.Kubeconfig,
		"--cert-dir="+folder, "--bind-address="+address, "--secure-port="+strconv.Itoa(port), "--metric-resolution=10s", "--kubelet-request-timeout=5s",
		"--kubelet-insecure-tls", "--kubelet-use-node-status-port", "--kubelet-preferred-address-types=InternalIP").Run()).To(Succeed())

	system.Apply(fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {name: metrics-server}
spec: {ports: [{name: https, port: 443}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: metrics-server, labels: {kubernetes.io/service-name: metrics-server}}
addressType: IPv4
ports: [{name: https, port: %d}]
endpoints: [{addresses: [%s], conditions: {ready: true}}]`, port, address))
	hub.Kubectl("apply", manifests("metrics-server/apiservice.yaml"))
}
