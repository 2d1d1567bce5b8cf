// Package terminal runs kubectl and holdfast as a user does, for the Ginkgo suites that have real containers.
package terminal

import (
	"fmt"
	"os"
	"os/exec"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

const (
	// Timeout covers a pod's start on a busy machine, and a kubelet's minute between refreshes of a volume.
	Timeout = 2 * time.Minute
	// CommandTimeout covers a rolling update, of several such starts.
	CommandTimeout = 4 * time.Minute

	quietPeriod  = 3 * time.Second
	pollInterval = 500 * time.Millisecond
)

// SetUpGomega has Gomega fail specs, and wait as long as real containers need.
func SetUpGomega() {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(Timeout)
	SetDefaultEventuallyPollingInterval(pollInterval)
	SetDefaultConsistentlyDuration(quietPeriod)
	SetDefaultConsistentlyPollingInterval(pollInterval)
}

// Setting returns a variable without which a spec cannot run.
func Setting(name string) string {
	GinkgoHelper()
	Expect(os.Getenv(name)).NotTo(BeEmpty(), "%s is not set: see the suite's script in hack", name)
	return os.Getenv(name)
}

// Finish runs a command to its end, whatever that is.
func Finish(cmd *exec.Cmd) *gexec.Session {
	GinkgoHelper()
	session, err := gexec.Start(cmd, nil, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	defer session.Kill()
	Eventually(session.Exited, CommandTimeout+time.Second).Should(BeClosed(), func() string {
		return fmt.Sprintf("%s did not end, and printed:\n%s", cmd, session.Out.Contents())
	})
	return session
}

// Output returns what a command that must succeed has printed.
func Output(cmd *exec.Cmd) string {
	GinkgoHelper()
	session := Finish(cmd)
	Expect(session.ExitCode()).To(BeZero(), "%s:\n%s%s", cmd, session.Out.Contents(), session.Err.Contents())
	return string(session.Out.Contents())
}

// Launch starts a command that is killed, if need be, when the spec ends.
func Launch(cmd *exec.Cmd) *gexec.Session {
	GinkgoHelper()
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill().Wait(Timeout) })
	return session
}
