//go:build e2e

// Package e2e_test uses a hub, and a target that runs real containers, as a user
// does: through kubectl and holdfast. hack/e2e.sh runs it, and lists its settings.
package e2e_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

const (
	// timeout covers a pod's start on a busy machine, and a kubelet's minute between refreshes of a volume.
	timeout = 2 * time.Minute
	// commandTimeout covers a rolling update, of several such starts.
	commandTimeout = 4 * time.Minute
	quietPeriod    = 3 * time.Second
	pollInterval   = 500 * time.Millisecond
)

var (
	hub    = cluster{kubeconfig: os.Getenv("E2E_HUB_KUBECONFIG"), namespace: "default"}
	target = cluster{kubeconfig: os.Getenv("E2E_TARGET_KUBECONFIG"), namespace: "default"}

	image       = cmp.Or(os.Getenv("E2E_IMAGE"), "busybox:1.36")
	secondImage = cmp.Or(os.Getenv("E2E_SECOND_IMAGE"), "busybox:1.37")
)

func TestEndToEnd(t *testing.T) {
	if hub.kubeconfig == "" || target.kubeconfig == "" {
		t.Fatal("E2E_HUB_KUBECONFIG and E2E_TARGET_KUBECONFIG must both be set: `make test-e2e` starts a hub and a target if you have none")
	}
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(timeout)
	SetDefaultEventuallyPollingInterval(pollInterval)
	SetDefaultConsistentlyDuration(quietPeriod)
	SetDefaultConsistentlyPollingInterval(pollInterval)
	// The specs that install need a cluster without Holdfast, and all others one with it.
	part := "!install"
	if os.Getenv("E2E_CHECKOUT") != "" {
		part = "install"
	}
	suite, reporter := GinkgoConfiguration()
	suite.LabelFilter = fmt.Sprintf("(%s) && %s", cmp.Or(suite.LabelFilter, part), part)
	RunSpecs(t, "Holdfast with real containers", suite, reporter)
}

// setting returns a variable without which a spec cannot run.
func setting(name string) string {
	GinkgoHelper()
	Expect(os.Getenv(name)).NotTo(BeEmpty(), "%s is not set: see hack/e2e.sh", name)
	return os.Getenv(name)
}

// cluster is the hub or the target, as seen from one namespace.
type cluster struct {
	kubeconfig, namespace string
	env                   []string
}

func (c cluster) in(namespace string) cluster {
	c.namespace = namespace
	return c
}

func (c cluster) with(env ...string) cluster {
	c.env = env
	return c
}

func (c cluster) command(program string, args ...string) *exec.Cmd {
	if c.namespace != "" {
		args = append([]string{"--namespace=" + c.namespace}, args...)
	}
	GinkgoWriter.Println("$", program, strings.Join(args, " "))
	cmd := exec.Command(program, args...)
	cmd.Env = append(append(cmd.Environ(), "KUBECONFIG="+c.kubeconfig, "KUBERC=off"), c.env...)
	return cmd
}

// finish runs a command to its end, whatever that is.
func finish(cmd *exec.Cmd) *gexec.Session {
	GinkgoHelper()
	session, err := gexec.Start(cmd, nil, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	defer session.Kill()
	Eventually(session.Exited, commandTimeout+time.Second).Should(BeClosed(), func() string {
		return fmt.Sprintf("%s did not end, and printed:\n%s", cmd, session.Out.Contents())
	})
	return session
}

// output returns what a command that must succeed has printed.
func output(cmd *exec.Cmd) string {
	GinkgoHelper()
	session := finish(cmd)
	Expect(session.ExitCode()).To(BeZero(), "%s:\n%s%s", cmd, session.Out.Contents(), session.Err.Contents())
	return string(session.Out.Contents())
}

func (c cluster) kubectl(args ...string) string {
	GinkgoHelper()
	return output(c.command("kubectl", args...))
}

func (c cluster) holdfast(args ...string) {
	GinkgoHelper()
	output(c.command(setting("E2E_HOLDFAST"), args...))
}

// feed is kubectl with a standard input.
func (c cluster) feed(input string, args ...string) string {
	GinkgoHelper()
	cmd := c.command("kubectl", args...)
	cmd.Stdin = strings.NewReader(input)
	return output(cmd)
}

func (c cluster) apply(manifest string) {
	GinkgoHelper()
	c.feed(manifest, "apply", "--filename=-")
}

// poll is kubectl for Eventually: a failure is part of the text.
func (c cluster) poll(args ...string) func() string {
	return func() string {
		session := finish(c.command("kubectl", args...))
		return string(session.Out.Contents()) + string(session.Err.Contents())
	}
}

// launch starts a command that is killed, if need be, when the spec ends.
func launch(cmd *exec.Cmd) *gexec.Session {
	GinkgoHelper()
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill().Wait(timeout) })
	return session
}
