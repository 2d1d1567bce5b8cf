//go:build e2e

package operators_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

// pipeline has one task write a word to a claim, and another fetch it from a sidecar that serves the claim.
// Tekton stops a sidecar by changing its image, which ends it only if it has no command of its own.
var pipeline = fmt.Sprintf(`
apiVersion: tekton.dev/v1
kind: Pipeline
metadata: {name: relay}
spec:
  params: [{name: pause}]
  workspaces: [{name: files}]
  results: [{name: word, value: $(tasks.read.results.word)}]
  tasks:
  - name: write
    params: [{name: pause, value: $(params.pause)}]
    workspaces: [{name: files}]
    taskSpec:
      params: [{name: pause}]
      workspaces: [{name: files}]
      steps: [{name: write, image: %[1]s, script: "printf $(context.taskRun.name) >/workspace/files/word; echo written; sleep $(params.pause)"}]
  - name: read
    runAfter: [write]
    workspaces: [{name: files}]
    taskSpec:
      workspaces: [{name: files}]
      results: [{name: word}]
      sidecars:
      - name: server
        image: %[1]s
        args: [-c, "trap 'exit 0' TERM; httpd -f -p 8080 -h /workspace/files & wait"]
        readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
      steps: [{name: read, image: %[1]s, script: "wget -q -O $(results.word.path) http://127.0.0.1:8080/word"}]`, image)

// startRun runs the pipeline with a claim of its own, and gives the node a volume for that.
func startRun(app terminal.Cluster, name, pause, timeout string) {
	GinkgoHelper()
	node.Apply(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {
  capacity: {storage: 1Mi}, accessModes: [ReadWriteOnce], hostPath: {path: /var/lib/volumes/%[1]s, type: DirectoryOrCreate}}}`, app.Namespace+"-"+name))
	app.Apply(fmt.Sprintf(`
apiVersion: tekton.dev/v1
kind: PipelineRun
metadata: {name: %s}
spec:
  pipelineRef: {name: relay}
  params: [{name: pause, value: %q}]
  timeouts: {pipeline: %s}
  workspaces:
  - name: files
    volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}`, name, pause, timeout))
}

// endThreeRuns has one run finish, cancels one and lets one time out, all at once. The last two end while a step runs.
func endThreeRuns(app, copies terminal.Cluster, timeout string) {
	GinkgoHelper()
	app.Apply(pipeline)
	startRun(app, "late", "3600", timeout)
	startRun(app, "cancelled", "3600", "1h")
	startRun(app, "whole", "0", "1h")
	for _, run := range []string{"late", "cancelled"} {
		Eventually(copies.Poll("logs", run+"-write-pod", "--container=step-write")).Should(Equal("written\n"))
	}
	for _, c := range []terminal.Cluster{app, copies} {
		Eventually(field(c, "persistentvolumeclaims", ".items[*].status.phase")).Should(ContainSubstring("Bound Bound"))
	}

	By("cancelling one")
	app.Kubectl("patch", "pipelinerun/cancelled", "--type=merge", `--patch={"spec":{"status":"Cancelled"}}`)
	Eventually(condition(app, "pipelinerun/cancelled", "Succeeded")).Should(HavePrefix("False Cancelled:"))

	By("waiting for one to finish, and for its sidecar to be stopped")
	Eventually(condition(app, "pipelinerun/whole", "Succeeded")).Should(HavePrefix("True"))
	Expect(field(app, "pipelinerun/whole", ".status.results[0].value")()).To(Equal("whole-write"))
	for _, c := range []terminal.Cluster{app, copies} {
		Eventually(field(c, "pod/whole-read-pod", ".status.phase")).Should(Equal("Succeeded"))
	}

	By("waiting for one to time out")
	Eventually(condition(app, "pipelinerun/late", "Succeeded")).Should(HavePrefix("False PipelineRunTimeout:"))
	for _, c := range []terminal.Cluster{app, copies} {
		Eventually(names(c, "pods")).Should(ConsistOf("pod/whole-write-pod", "pod/whole-read-pod"))
	}
}

func awaitNone(kinds string, clusters ...terminal.Cluster) {
	GinkgoHelper()
	for _, c := range clusters {
		Eventually(names(c, kinds)).Should(BeEmpty(), "in %s", c.Kubeconfig)
	}
}

func setCoschedule(mode string) {
	GinkgoHelper()
	hub.In(tektonNamespace).Kubectl("patch", "configmap/feature-flags", fmt.Sprintf(`--patch={"data":{"coschedule":%q}}`, mode))
}

var _ = Describe("Tekton PipelineRuns with a claim and a sidecar", func() {
	It("finish, are cancelled and time out, and their claims go with them", SpecPriority(1), func() {
		app, copies := newNamespace("pipeline")
		endThreeRuns(app, copies, "60s")
		Expect(names(copies, "persistentvolumeclaims")()).To(HaveLen(3))
		app.Kubectl("delete", "pipelineruns", "--all")
		awaitNone("persistentvolumeclaims,pods,statefulsets", app, copies)
	})

	// In this mode a StatefulSet makes the claims, and Tekton deletes them by name when the run ends.
	It("leave no claims when they end, with coschedule: pipelineruns", Serial, func() {
		setCoschedule("pipelineruns")
		DeferCleanup(setCoschedule, "workspaces")
		app, copies := newNamespace("coschedule")
		endThreeRuns(app, copies, "35s")
		Expect(field(app, "pipelinerun/whole", ".status.provenance.featureFlags.coschedule")()).To(Equal("pipelineruns"))
		awaitNone("persistentvolumeclaims,statefulsets", app, copies)
	})
})
