//go:build e2e

package operators_test

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

const (
	tektonNamespace = "tekton-pipelines"
	kruiseNamespace = "kruise-system"
)

var operatorNamespaces = []string{tektonNamespace, "tekton-pipelines-resolvers", kruiseNamespace}

var _ = It("installs Tekton and OpenKruise with one trust command", Label("install"), func() {
	DeferCleanup(func() { reportIfFailed(operatorNamespaces...) })
	node.Kubectl("apply", manifests("metrics-server.yaml"))
	if hubKind != noHub {
		hub.Holdfast("workload", "sync", targetName, "--target-kubeconfig="+node.Kubeconfig)
		hub.Holdfast("bind", "compute", "root")
	}
	if hubKind == clusterHub {
		for _, name := range operatorNamespaces {
			createNamespace(name)
		}
	}

	By("applying their manifests")
	hub.Kubectl("apply", "--server-side", "--recursive", manifests("tekton"))
	hub.Kubectl("apply", "--server-side", manifests("kruise.yaml"))

	if hubKind != noHub {
		By("being told what to trust")
		for namespace, service := range map[string]string{tektonNamespace: "tekton-pipelines-webhook", kruiseNamespace: "kruise-webhook-service"} {
			Eventually(status).WithArguments("--all").Should(And(
				ContainSubstring(service), ContainSubstring("holdfast workload trust %s %s", targetName, namespace)))
		}
		hub.Holdfast(append([]string{"workload", "trust", targetName}, operatorNamespaces...)...)
	}

	By("waiting for the operators")
	for _, namespace := range operatorNamespaces {
		hub.In(namespace).Kubectl("wait", "deployments", "--all", "--for=condition=Available", "--timeout="+terminal.CommandTimeout.String())
	}
	awaitWebhooks()
	if hubKind != noHub {
		Eventually(webhookProblems).Should(BeEmpty())
		Expect(status("--all")).NotTo(ContainSubstring("workload trust"))
	}
})

func status(args ...string) string {
	return hub.Holdfast(append([]string{"status"}, args...)...)
}

// webhookProblems returns those problems of `holdfast status` that name a webhook.
func webhookProblems() (found []string) {
	var report struct{ Problems []json.RawMessage }
	Expect(json.Unmarshal([]byte(status("--output=json")), &report)).To(Succeed())
	for _, problem := range report.Problems {
		if text := string(problem); strings.Contains(text, "webhook") {
			found = append(found, text)
		}
	}
	return found
}
