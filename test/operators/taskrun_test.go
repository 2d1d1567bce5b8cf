//go:build e2e

package operators_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A Tekton TaskRun", func() {
	It("runs two steps and has a result", func() {
		app, copies := newNamespace("steps")
		app.Apply(fmt.Sprintf(`
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {name: greet}
spec:
  taskSpec:
    results: [{name: greeting}]
    steps:
    - {name: first, image: %[1]s, workingDir: /workspace/words, script: "printf hello >word; echo wrote a word"}
    - {name: second, image: %[1]s, script: "printf '%%s world' $(cat /workspace/words/word) >$(results.greeting.path)"}`, image))

		Eventually(condition(app, "taskrun/greet", "Succeeded")).Should(HavePrefix("True"))
		Expect(field(app, "taskrun/greet", ".status.results[0].value")()).To(Equal("hello world"))
		Expect(app.Kubectl("logs", "greet-pod", "--container=step-first")).To(Equal("wrote a word\n"))
		Eventually(field(copies, "pod/greet-pod", ".status.phase")).Should(Equal("Succeeded"))
		awaitWhy(app, "taskrun/greet", 0, "All is well")
	})

	It("says why a step is refused", func() {
		app, _ := newNamespace("refused")
		// Holdfast gives a target's namespaces this level by default.
		if hubKind == noHub {
			hub.Kubectl("label", "namespace", app.Namespace, "pod-security.kubernetes.io/enforce=baseline")
		}
		app.Apply(fmt.Sprintf(`
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {name: root}
spec:
  taskSpec:
    steps: [{name: only, image: %s, command: ["true"], securityContext: {privileged: true}}]`, image))

		const refusal = `(?s)violates\s+PodSecurity.*baseline.*privileged`
		Eventually(condition(app, "taskrun/root", "Succeeded")).Should(MatchRegexp(refusal))
		if hubKind != noHub {
			Expect(condition(app, "pod/root-pod", "PodScheduled")()).To(MatchRegexp(refusal))
		}
		awaitWhy(app, "taskrun/root", 2, refusal)
	})

	It("has the pull secrets of its ServiceAccount", func() {
		app, copies := newNamespace("pull")
		app.Kubectl("create", "secret", "docker-registry", "registry", "--docker-server=registry.example.com", "--docker-username=user", "--docker-password=word")
		app.Apply(fmt.Sprintf(`
apiVersion: v1
kind: ServiceAccount
metadata: {name: builder}
imagePullSecrets: [{name: registry}]
---
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {name: pull}
spec:
  serviceAccountName: builder
  taskSpec:
    steps: [{name: only, image: %s, command: ["true"]}]`, image))

		Eventually(condition(app, "taskrun/pull", "Succeeded")).Should(HavePrefix("True"))
		Expect(field(copies, "pod/pull-pod", ".spec.imagePullSecrets[*].name")()).To(Equal("registry"))
		Expect(field(copies, "secret/registry", ".data")()).To(And(ContainSubstring(".dockerconfigjson"), Equal(field(app, "secret/registry", ".data")())))
	})
})
