//go:build e2e

// Package operators_test runs other projects' operators from their own manifests, on a hub
// whose one target is the rig's node. hack/operators.sh runs it: first the spec with the
// label install, and then the others, which use what that has left.
package operators_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

// The values of E2E_HUB_KIND that differ from a control-plane hub.
const (
	clusterHub = "cluster"
	// noHub has the node's cluster stand for the hub too, to show that the specs pass without Holdfast.
	noHub = "node"
)

const (
	targetName = "rig"
	// These differ in their digests, and their entry point is a shell.
	image, secondImage = "localhost/busybox:first", "localhost/busybox:second"
	// idle is a script that ends as soon as its container is stopped.
	idle = "trap 'exit 0' TERM; sleep 3600 & wait"
)

var (
	hubKind = os.Getenv("E2E_HUB_KIND")
	hub     = terminal.Cluster{Kubeconfig: os.Getenv("E2E_HUB_KUBECONFIG")}
	node    = terminal.Cluster{Kubeconfig: os.Getenv("E2E_TARGET_KUBECONFIG")}

	inTime = "--timeout=" + terminal.Timeout.String()
)

func TestOperators(t *testing.T) {
	if hubKind == "" || hub.Kubeconfig == "" || node.Kubeconfig == "" {
		t.Fatal("this suite needs the rig: run `make test-operators`")
	}
	terminal.SetUpGomega()
	RunSpecs(t, "Operators on "+hubKind)
}

func manifests(path string) string {
	return "--filename=" + filepath.Join(terminal.Setting("E2E_MANIFESTS"), path)
}

// createNamespace makes a namespace whose workloads run on the node.
func createNamespace(name string) {
	GinkgoHelper()
	hub.Kubectl("create", "namespace", name)
	if hubKind == clusterHub {
		hub.Holdfast("ws", "add", name)
	}
}

// newNamespace returns a spec's own namespace, on the hub and on the node.
func newNamespace(prefix string) (app, copies terminal.Cluster) {
	GinkgoHelper()
	name := prefix + "-" + strings.ToLower(rand.Text()[:5])
	createNamespace(name)
	DeferCleanup(func() {
		reportIfFailed(name)
		hub.Kubectl("delete", "namespace", name, "--wait=false")
	})
	hub.In(name).Kubectl("wait", "serviceaccount/default", "--for=create", inTime)
	return hub.In(name), node.In(name)
}

// field polls a JSON path, such as .status.phase, of an object.
func field(c terminal.Cluster, object, path string) func() string {
	return c.Poll("get", object, "--output=jsonpath={"+path+"}")
}

// condition polls "STATUS REASON: MESSAGE" of one of an object's conditions.
func condition(c terminal.Cluster, object, conditionType string) func() string {
	return c.Poll("get", object, `--output=jsonpath={range .status.conditions[?(@.type=="`+conditionType+`")]}{.status} {.reason}: {.message}{end}`)
}

// names polls the names of the objects that `kubectl get` lists.
func names(c terminal.Cluster, args ...string) func() []string {
	return func() []string {
		return strings.Fields(c.Kubectl(append([]string{"get", "--output=name"}, args...)...))
	}
}

// awaitWhy waits until `holdfast why` ends with an exit code, and says what a regular expression matches.
func awaitWhy(app terminal.Cluster, object string, exitCode int, words string) {
	GinkgoHelper()
	if hubKind == noHub {
		return
	}
	Eventually(func(g Gomega) {
		session := terminal.Finish(app.Command(terminal.Setting("E2E_HOLDFAST"), "why", object))
		said := string(session.Out.Contents())
		g.Expect(said).To(MatchRegexp(words))
		g.Expect(session.ExitCode()).To(Equal(exitCode), said)
	}).Should(Succeed())
}
