package envtest_test

import (
	"io"
	"os"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

// launch starts a program, and kills it when the spec ends.
func launch(cmd *exec.Cmd) *gexec.Session {
	GinkgoHelper()
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill().Wait(timeout) })
	return session
}

// launchCommand starts holdfast as the hub's administrator. A nil input is at its end.
func launchCommand(hub *envtest.Hub, input io.Reader, args ...string) *gexec.Session {
	GinkgoHelper()
	cmd := exec.Command(holdfastBinary, append(args, "--kubeconfig", hub.KubeconfigPath)...)
	cmd.Stdin = input
	return launch(cmd)
}

// workload starts a `workload` command in the tenant's workspace.
func (t *tenant) workload(args ...string) *gexec.Session {
	GinkgoHelper()
	return t.workloadWithInput(nil, args...)
}

func (t *tenant) workloadWithInput(input io.Reader, args ...string) *gexec.Session {
	GinkgoHelper()
	return launchCommand(t.hub, input, append([]string{"workload", "-n", t.app}, args...)...)
}

// keyboard returns an input that stays open, and where to type into it.
func keyboard() (input, keys *os.File) {
	GinkgoHelper()
	input, keys, err := os.Pipe()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(input.Close)
	DeferCleanup(keys.Close)
	return input, keys
}

// outputOf returns what a command that must succeed has printed.
func outputOf(session *gexec.Session) string {
	GinkgoHelper()
	Expect(session.Wait(longTimeout)).To(gexec.Exit(0))
	return string(session.Out.Contents())
}

// complaintOf returns the error output of a command that must fail.
func complaintOf(session *gexec.Session) string {
	GinkgoHelper()
	Expect(session.Wait(longTimeout)).To(gexec.Exit(1))
	return string(session.Err.Contents())
}
