//go:build e2e

package e2e_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/internal/endpoint"
	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

// The files install_*_test.go run only on the rig, whose node cluster they install into.
// Each image there has both tags, so an upgrade replaces every pod.
const (
	operatorImage = "localhost/holdfast"
	hubImage      = "localhost/holdfast-hub"
	oldTag        = "old"
	newTag        = "new"
)

// hostAddress is the node's, at which the specs and all pods reach a NodePort.
func hostAddress() string {
	GinkgoHelper()
	return target.Kubectl("get", "node", "node", `--output=jsonpath={.status.addresses[?(@.type=="InternalIP")].address}`)
}

// release is the chart, installed in a namespace of the node cluster.
type release struct{ cluster }

// installChart has the namespace refuse any pod that is not restricted.
func installChart(namespace string, values ...string) release {
	GinkgoHelper()
	r := release{target.In(namespace)}
	r.Apply(fmt.Sprintf("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}", namespace))
	DeferCleanup(r.report)
	r.helm("install", "holdfast", chart(), "--set=image.tag="+oldTag, "--set="+strings.Join(values, ","))
	return r
}

func chart() string { return filepath.Join(terminal.Setting("E2E_CHECKOUT"), "charts", "holdfast") }

func (r release) helm(args ...string) {
	GinkgoHelper()
	terminal.Output(r.Command("helm", append(args, "--wait", "--timeout="+commandTimeout.String())...))
}

// upgrade returns once only pods of the new image are left, none of which has crashed.
func (r release) upgrade() {
	GinkgoHelper()
	r.helm("upgrade", "holdfast", chart(), "--reuse-values", "--set=image.tag="+newTag)
	Eventually(r.Poll("get", "pods", `--output=jsonpath={range .items[*]}{.spec.containers[0].image} {.status.containerStatuses[0].ready} {.status.containerStatuses[0].restartCount}{"\n"}{end}`)).
		Should(MatchRegexp(`^(\S+:%s true 0\n)+$`, newTag))
}

func (r release) report() {
	if CurrentSpecReport().Failed() {
		GinkgoWriter.Println(r.Poll("get", "pods,events", "--output=wide")())
		for pod := range strings.FieldsSeq(r.Kubectl("get", "pods", "--output=name")) {
			GinkgoWriter.Println(r.Poll("logs", pod, "--tail=60")(), r.Poll("logs", pod, "--tail=20", "--previous")())
		}
	}
}

func (r release) podAddresses() []string {
	GinkgoHelper()
	return strings.Fields(r.Kubectl("get", "pods", "--output=jsonpath={.items[*].status.podIP}"))
}

// expectGuardedMetrics scrapes every replica with accounts of the node cluster.
func (r release) expectGuardedMetrics() {
	GinkgoHelper()
	r.Kubectl("create", "serviceaccount", "scraper")
	role := "scraper-" + r.Namespace
	r.Kubectl("create", "clusterrole", role, "--verb=get", "--non-resource-url=/metrics")
	r.Kubectl("create", "clusterrolebinding", role, "--clusterrole="+role, "--serviceaccount="+r.Namespace+":scraper")
	addresses := r.podAddresses()
	Expect(addresses).NotTo(BeEmpty())
	for _, address := range addresses {
		url := "https://" + net.JoinHostPort(address, "8080") + "/metrics"
		Expect(endpoint.Get(url, "")).To(HavePrefix("401"))
		Expect(endpoint.Get(url, r.Kubectl("create", "token", "default"))).To(HavePrefix("403"))
		Expect(endpoint.Get(url, r.Kubectl("create", "token", "scraper"))).To(And(HavePrefix("200"), ContainSubstring("\nholdfast_")))
	}
}

// workload is a Deployment called web, in a namespace that has the same name on the hub and the target.
type workload struct {
	app, copies cluster
	// started identifies the containers that the target ran first.
	started string
}

// runWorkload is the main job, for a hub whose root workspace has a target.
func runWorkload(hub, target cluster, namespace string) workload {
	GinkgoHelper()
	w := workload{app: hub.In(namespace), copies: target.In(namespace)}
	hub.Holdfast("ws", "add", namespace)
	hub.Holdfast("bind", "compute", "root", "--namespace-selector=kubernetes.io/metadata.name="+namespace, "--timeout="+timeout.String())
	w.app.Apply(deployment("web", podSpec(shell("main", "echo serving; sleep 3600"))))
	w.rollOut()
	w.started = containers(w.copies)
	Expect(w.started).To(ContainSubstring(" Running "))
	return w
}

func (w workload) rollOut() {
	GinkgoHelper()
	w.app.Kubectl("rollout", "status", "deployment/web", "--timeout="+timeout.String())
}

// containers has a line for each pod, which changes if the pod is deleted, replaced or restarted.
func containers(c cluster) string {
	GinkgoHelper()
	return c.Kubectl("get", "pods", `--output=jsonpath={range .items[*]}{.metadata.uid} {.status.phase} {.metadata.deletionTimestamp} `+
		`{.status.containerStatuses[0].restartCount} {.status.containerStatuses[0].state.running.startedAt}{"\n"}{end}`)
}

// expectUndisturbed also scales, to show that the hub is in charge.
func (w workload) expectUndisturbed(replicas int) {
	GinkgoHelper()
	w.app.Kubectl("scale", "deployment/web", fmt.Sprint("--replicas=", replicas))
	w.rollOut()
	Expect(w.copies.Pods("web")()).To(HaveLen(replicas))
	Expect(slices.Collect(strings.Lines(containers(w.copies)))).To(ContainElements(slices.Collect(strings.Lines(w.started))))
}

func writeTemp(name, content string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

// secretValue returns one key of a Secret.
func secretValue(c cluster, name, key string) string {
	GinkgoHelper()
	return c.Kubectl("get", "secret", name, fmt.Sprintf("--output=go-template={{index .data %q | base64decode}}", key))
}
