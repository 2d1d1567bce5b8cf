//go:build e2e

package operators_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

// awaitWebhooks waits until both projects' webhooks refuse what the schemas allow. A call that fails has other words.
func awaitWebhooks() {
	GinkgoHelper()
	const (
		taskWithoutSteps = `{apiVersion: tekton.dev/v1, kind: Task, metadata: {name: empty}, spec: {steps: []}}`
		unmatchedLabels  = `{apiVersion: apps.kruise.io/v1alpha1, kind: CloneSet, metadata: {name: unmatched}, spec: {
  selector: {matchLabels: {app: one}}, template: {metadata: {labels: {app: other}}, spec: {containers: [{name: main, image: none}]}}}}`
	)
	for _, manifest := range []string{taskWithoutSteps, unmatchedLabels} {
		Eventually(func() string {
			cmd := hub.In("default").Command("kubectl", "create", "--dry-run=server", "--filename=-")
			cmd.Stdin = strings.NewReader(manifest)
			return string(terminal.Finish(cmd).Err.Contents())
		}).Should(MatchRegexp(`admission webhook "[^"]+" denied the request`))
	}
}

var _ = It("has a webhook answer after its pod is replaced", Serial, func() {
	DeferCleanup(func() { reportIfFailed(tektonNamespace) })
	const app = "tekton-pipelines-webhook"
	tekton, copies := hub.In(tektonNamespace), node.In(tektonNamespace)
	before := copies.Pods(app)()
	Expect(before).NotTo(BeEmpty())

	tekton.Kubectl("delete", "pods", "--selector=app="+app, inTime)
	Eventually(copies.Pods(app)).Should(And(Not(BeEmpty()), Not(ContainElement(BeElementOf(before)))))
	awaitWebhooks()

	By("converting between versions, which is a webhook too")
	tasks, _ := newNamespace("convert")
	tasks.Apply(`{apiVersion: tekton.dev/v1beta1, kind: Task, metadata: {name: old}, spec: {steps: [{name: only, image: none, resources: {limits: {cpu: "2"}}}]}}`)
	Expect(field(tasks, "tasks.v1.tekton.dev/old", ".spec.steps[0].computeResources.limits.cpu")()).To(Equal("2"))
})
