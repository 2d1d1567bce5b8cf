//go:build e2e

package e2e_test

import (
	"fmt"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

var _ = It("runs a controller on the target that works with Pods on the hub, and has no rights where it runs", Label("controller"), func() {
	t := newTenant(byKubeconfig)
	t.app.Kubectl("create", "serviceaccount", "runner")
	t.app.Kubectl("create", "role", "runner", "--verb=create,get,list,watch,patch", "--resource=pods,pods/log")
	t.app.Kubectl("create", "rolebinding", "runner", "--role=runner", "--serviceaccount="+t.app.Namespace+":runner")

	// The program is copied into its pod, so that no registry is needed.
	script := fmt.Sprintf(`until [ -e /work/copied ]; do sleep 1; done; exec /work/controller -image=%s -other-host=%s -other-ca="$TARGET_CA"`,
		image, target.Kubectl("get", "service/kubernetes", "--output=jsonpath={.spec.clusterIP}"))
	ca := target.Kubectl("get", "configmap/kube-root-ca.crt", `--output=jsonpath={.data.ca\.crt}`)
	t.app.Apply(deployment("controller", podSpec(shell("main", script, fmt.Sprintf("env: [{name: TARGET_CA, value: %q}]", ca)), "serviceAccountName: runner")))
	name := t.app.AwaitPod("controller", "Ready")
	t.app.Kubectl("cp", terminal.Setting("E2E_CONTROLLER"), name+":/work/controller")
	t.app.Kubectl("exec", name, "--", "touch", "/work/copied")
	log := terminal.Launch(t.app.Command("kubectl", "logs", "--follow", name))

	By("being known to the hub, and not to the target")
	Eventually(log).Should(gbytes.Say("I am system:serviceaccount:%s:runner\n", t.app.Namespace))
	Eventually(log).Should(gbytes.Say("the other cluster answers: Unauthorized\n"))
	Expect(t.copies.Kubectl("get", "pod", name, "--output=yaml")).NotTo(ContainSubstring("serviceAccountToken:"))

	By("creating a Pod, annotating it once it runs, and reading its log once it has succeeded")
	Eventually(log).Should(gbytes.Say("task-1 succeeded, and logged: \"%s was told go-1\"\n", t.app.Namespace))

	By("doing so again with a renewed token")
	if os.Getenv("E2E_SHORT_TOKEN_RENEWAL") == "" {
		// The hub would take hours. It renews a token at once if the target has lost it.
		t.copies.Kubectl("delete", "secrets", "--selector="+v1alpha1.OwnerLabel)
	}
	Eventually(log, 2*timeout).Should(gbytes.Say("the hub sees a new token\n"))
	Eventually(log).Should(gbytes.Say("task-2 succeeded, and logged: \"%s was told go-2\"\n", t.app.Namespace))
	Expect(t.app.Kubectl("get", "pod", name, "--output=jsonpath={.status.containerStatuses[0].restartCount}")).To(Equal("0"))
})
