//go:build e2e

package operators_test

import (
	"fmt"
	"path"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

// podSpec is YAML in flow style, for one container that runs a script.
func podSpec(script string) string {
	return fmt.Sprintf(`{containers: [{name: main, image: %q, imagePullPolicy: IfNotPresent, command: [sh, -c, %q],
  resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {cpu: 100m, memory: 32Mi}}}]}`, image, script)
}

func deployment(name, script string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {
  selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}}, spec: %s}}}`, name, podSpec(script))
}

var _ = Describe("An OpenKruise CloneSet", func() {
	var (
		app, copies terminal.Cluster
		pod         string
	)
	// onBoth polls the pod on the hub and on the node.
	onBoth := func(jsonPath string) func() []string {
		return func() []string { return []string{field(app, pod, jsonPath)(), field(copies, pod, jsonPath)()} }
	}
	change := func(name, value string) {
		GinkgoHelper()
		app.Kubectl("patch", "cloneset/web", "--type=json", fmt.Sprintf(`--patch=[{"op":"replace","path":"/spec/template/spec/containers/0/%s","value":%s}]`, name, value))
	}
	awaitRollout := func() {
		GinkgoHelper()
		generation := field(app, "cloneset/web", ".metadata.generation")()
		Eventually(field(app, "cloneset/web", ".status['observedGeneration','replicas','updatedReadyReplicas']")).Should(Equal(generation + " 1 1"))
	}
	const (
		uid      = ".metadata.uid"
		restarts = ".status.containerStatuses[0].restartCount"
	)

	BeforeEach(func() {
		app, copies = newNamespace("cloneset")
		// For the grace period, Kruise holds the pod's gate closed before it changes anything.
		app.Apply(fmt.Sprintf(`{apiVersion: apps.kruise.io/v1alpha1, kind: CloneSet, metadata: {name: web}, spec: {
  replicas: 1, updateStrategy: {type: InPlaceIfPossible, inPlaceUpdateStrategy: {gracePeriodSeconds: 10}},
  selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: %s}}}`, podSpec(idle)))
		pod = "pod/" + app.AwaitPod("web", "Ready")
		awaitRollout()
	})

	It("changes an image in place, behind its readiness gate", func() {
		const gateAndReady = `.status.conditions[?(@.type=="InPlaceUpdateReady")].status} {.status.conditions[?(@.type=="Ready")].status`
		Expect(onBoth(".spec.readinessGates[*].conditionType")()).To(HaveEach(ContainSubstring("InPlaceUpdateReady")))
		uids := onBoth(uid)()

		change("image", fmt.Sprintf("%q", secondImage))
		Eventually(onBoth(gateAndReady)).Should(HaveEach("False False"))
		Eventually(onBoth(".status.containerStatuses[0].image")).Should(HaveEach(secondImage))
		Eventually(onBoth(gateAndReady)).Should(HaveEach("True True"))
		awaitRollout()
		Expect(onBoth(uid)()).To(Equal(uids))
		Expect(onBoth(restarts)()).To(HaveEach("1"))
	})

	// This needs Kruise's feature gate InPlaceWorkloadVerticalScaling, which its manifests turn on with AllAlpha.
	It("resizes a container in place", func() {
		limits := copies.Poll("exec", pod, "--", "cat", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
		Expect(limits()).To(Equal(fmt.Sprintf("10000\n%d\n", 32<<20)))
		uids := onBoth(uid)()

		change("resources", `{"requests":{"cpu":"20m","memory":"24Mi"},"limits":{"cpu":"200m","memory":"64Mi"}}`)
		Eventually(limits).Should(Equal(fmt.Sprintf("20000\n%d\n", 64<<20)))
		Eventually(onBoth(".status.containerStatuses[0].resources['requests','limits']['cpu','memory']")).Should(HaveEach("20m 200m 24Mi 64Mi"))
		awaitRollout()
		Expect(onBoth(uid)()).To(Equal(uids))
		Expect(onBoth(restarts)()).To(HaveEach("0"))
	})

	It("is followed to its Pods by why", func() {
		awaitWhy(app, "cloneset/web", 0, "All is well")
		change("image", `"localhost/absent:1"`)
		awaitWhy(app, "cloneset/web", 2, `(?s)(ErrImagePull|ImagePullBackOff).*`+path.Base(pod))
	})
})

// Kruise's webhooks are called for the Pods of every namespace, and a call that fails refuses the Pod.
var _ = It("leaves the Pods of other namespaces unharmed by OpenKruise", func() {
	app, copies := newNamespace("bystander")
	app.Apply(deployment("managed", idle))
	app.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: bare, labels: {app: bare}}, spec: %s}`, podSpec(idle)))
	for _, name := range []string{"managed", "bare"} {
		app.AwaitPod(name, "Ready")
		copies.AwaitPod(name, "Ready")
	}
	awaitWhy(app, "deployment/managed", 0, "All is well")
	awaitWhy(app, "pod/bare", 0, "All is well")

	app.Kubectl("delete", "deployment/managed", "pod/bare", inTime)
	awaitNone("pods", app, copies)
})
