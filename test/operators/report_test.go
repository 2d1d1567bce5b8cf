//go:build e2e

package operators_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

// reportIfFailed prints what a failed spec has left in its namespaces, and keeps the whole objects with the rig's logs.
func reportIfFailed(namespaces ...string) {
	if !CurrentSpecReport().Failed() {
		return
	}
	if hubKind != noHub {
		GinkgoWriter.Println(string(terminal.Finish(hub.Command(terminal.Setting("E2E_HOLDFAST"), "status")).Out.Contents()))
	}
	const builtIn = "pods,persistentvolumeclaims,deployments,statefulsets,horizontalpodautoscalers,services,endpointslices,events"
	for _, namespace := range namespaces {
		for side, c := range map[string]terminal.Cluster{"hub": hub.In(namespace), "node": node.In(namespace)} {
			GinkgoWriter.Printf("On the %s:\n%s\n", side, c.Poll("get", "pods,persistentvolumeclaims,events")())
			keep(namespace+"-on-"+side+".yaml", c.Poll("get", builtIn, "--output=yaml")())
		}
		keep(namespace+"-custom.yaml", hub.In(namespace).Poll("get", "pipelineruns,taskruns,clonesets", "--output=yaml")())
	}
	for _, namespace := range operatorNamespaces {
		for _, pod := range names(node.In(namespace), "pods")() {
			keep(filepath.Base(pod)+".log", node.In(namespace).Poll("logs", pod)())
		}
	}
}

func keep(name, text string) {
	Expect(os.WriteFile(filepath.Join(terminal.Setting("RIG"), "log", name), []byte(text), 0o600)).To(Succeed())
}
