package terminal

import (
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Cluster is the hub or the target, as seen from one namespace.
type Cluster struct {
	Kubeconfig, Namespace string
	env                   []string
}

// In returns the cluster as seen from another namespace. With "", commands name none.
func (c Cluster) In(namespace string) Cluster {
	c.Namespace = namespace
	return c
}

// With returns the cluster with variables for its commands.
func (c Cluster) With(env ...string) Cluster {
	c.env = env
	return c
}

// Command prepares a program that takes kubectl's KUBECONFIG and --namespace.
func (c Cluster) Command(program string, args ...string) *exec.Cmd {
	if c.Namespace != "" {
		args = append([]string{"--namespace=" + c.Namespace}, args...)
	}
	GinkgoWriter.Println("$", program, strings.Join(args, " "))
	cmd := exec.Command(program, args...)
	cmd.Env = append(append(cmd.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBERC=off"), c.env...)
	return cmd
}

// Kubectl must succeed, and returns what it has printed.
func (c Cluster) Kubectl(args ...string) string {
	GinkgoHelper()
	return Output(c.Command("kubectl", args...))
}

// Holdfast must succeed, and returns what it has printed.
func (c Cluster) Holdfast(args ...string) string {
	GinkgoHelper()
	return Output(c.Command(Setting("E2E_HOLDFAST"), args...))
}

// Feed is Kubectl with a standard input.
func (c Cluster) Feed(input string, args ...string) string {
	GinkgoHelper()
	cmd := c.Command("kubectl", args...)
	cmd.Stdin = strings.NewReader(input)
	return Output(cmd)
}

// Apply is `kubectl apply`.
func (c Cluster) Apply(manifest string) {
	GinkgoHelper()
	c.Feed(manifest, "apply", "--filename=-")
}

// Poll is Kubectl for Eventually: a failure is part of the text.
func (c Cluster) Poll(args ...string) func() string {
	return func() string {
		session := Finish(c.Command("kubectl", args...))
		return string(session.Out.Contents()) + string(session.Err.Contents())
	}
}

// Pods polls the names of the pods that have the label app=NAME, those that are terminating included.
func (c Cluster) Pods(app string) func() []string {
	return func() []string {
		return strings.Fields(c.Kubectl("get", "pods", "--selector=app="+app, "--output=jsonpath={.items[*].metadata.name}"))
	}
}

// AwaitPod returns the one pod that has the label app=NAME, once it has a condition.
func (c Cluster) AwaitPod(app, condition string) string {
	GinkgoHelper()
	Eventually(c.Pods(app)).Should(HaveLen(1))
	name := c.Pods(app)()[0]
	c.Kubectl("wait", "pod/"+name, "--for=condition="+condition, "--timeout="+Timeout.String())
	return name
}
