package upgrade_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/holdfast-dev/holdfast/internal/local/child"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

const (
	timeout      = 2 * time.Minute
	startTimeout = 4 * time.Minute
	pollInterval = 250 * time.Millisecond

	// hubURL goes into pod templates, where a port that changed from run to run would
	// restart the pods. They are simulated, so nothing dials it.
	hubURL = "https://hub.invalid:6443"
)

func asset(t *testing.T, name string) string {
	t.Helper()
	path, err := localhub.Assets{}.Find(name)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return path
}

// server is a program that runs until it is stopped, or the test ends.
type server struct {
	*child.Process
	output *gbytes.Buffer
}

func startServer(t *testing.T, program string, args ...string) server {
	t.Helper()
	cmd, output := exec.Command(program, args...), gbytes.NewBuffer()
	cmd.Stdout, cmd.Stderr = output, output
	process, err := child.Start(cmd)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { process.Stop(timeout) })
	return server{process, output}
}

// await waits until the server prints a text, and fails as soon as it ends.
func (s server) await(t *testing.T, text string) {
	t.Helper()
	NewWithT(t).Eventually(func() (string, error) {
		select {
		case <-s.Done():
			return "", StopTrying(fmt.Sprintf("The program ended with %s:\n%s", s.State(), s.output.Contents()))
		default:
			return string(s.output.Contents()), nil
		}
	}, startTimeout, pollInterval).Should(ContainSubstring(text))
}

// stop sends SIGTERM, and expects a clean exit.
func (s server) stop(t *testing.T) {
	t.Helper()
	s.Stop(timeout)
	NewWithT(t).Expect(s.State()).To(Equal("exit status 0"), "%s", s.output.Contents())
}

// startHub runs `holdfast start` with a demo target.
func startHub(t *testing.T, holdfast, folder string, flags ...string) server {
	t.Helper()
	t.Cleanup(func() {
		if log, err := os.ReadFile(filepath.Join(folder, "hub", "logs", "operator.log")); err == nil && t.Failed() {
			t.Logf("The operator's log:\n%s", log)
		}
	})
	hub := startServer(t, holdfast, append([]string{"start", "--data-dir=" + folder, "--demo-targets=1"}, flags...)...)
	hub.await(t, "The hub is ready")
	return hub
}

// startAgent stands in for the agent's pod, which is only simulated. It runs the agent
// with the Secret and the ServiceAccount that its manifest has put on the target.
func startAgent(t *testing.T, holdfast string, target cluster) server {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	// The manifest gives its namespace and all else in it the same name.
	name := target.kubectl(t, "get namespaces -l app.kubernetes.io/name=holdfast-agent -o jsonpath={.items[0].metadata.name}")
	for _, key := range []string{"server", "ca.crt", "token"} {
		g.Expect(os.WriteFile(filepath.Join(dir, key), []byte(target.secret(t, name, name, key)), 0o600)).To(Succeed())
	}
	account := target.withToken(t, target.kubectl(t, "-n "+name+" create token "+name))
	agent := startServer(t, holdfast, "agent", "--kubeconfig="+account.kubeconfig,
		"--ca-file="+filepath.Join(dir, "ca.crt"), "--token-file="+filepath.Join(dir, "token"))
	agent.await(t, "Connected to the hub")
	return agent
}

// cluster is the hub or the target, as a user's commands reach it.
type cluster struct{ kubeconfig string }

// try runs a program against the cluster, and returns what it printed.
func (c cluster) try(program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+c.kubeconfig, "KUBECACHEDIR="+filepath.Join(filepath.Dir(c.kubeconfig), "cache"))
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func (c cluster) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := c.try(program, args...)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return out
}

// kubectl runs a command line, which is split at its spaces.
func (c cluster) kubectl(t *testing.T, line string) string {
	t.Helper()
	return c.run(t, asset(t, localhub.Kubectl), strings.Fields(line)...)
}

// eventually repeats a kubectl command line until it succeeds and its output matches.
func (c cluster) eventually(t *testing.T, line string) AsyncAssertion {
	kubectl := asset(t, localhub.Kubectl)
	return NewWithT(t).Eventually(func() (string, error) { return c.try(kubectl, strings.Fields(line)...) }, timeout, pollInterval)
}

// await waits until `kubectl get` finds a value at a JSONPath.
func (c cluster) await(t *testing.T, objects, path, want string) {
	t.Helper()
	c.eventually(t, "get "+objects+" -o jsonpath="+path).Should(Equal(want), "%s of %s, in %s", path, objects, filepath.Base(c.kubeconfig))
}

func (c cluster) secret(t *testing.T, namespace, name, key string) string {
	t.Helper()
	value, err := base64.StdEncoding.DecodeString(c.kubectl(t, fmt.Sprintf("-n %s get secret %s -o jsonpath={.data.%s}", namespace, name, strings.ReplaceAll(key, ".", `\.`))))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(value)
}

// withToken returns the cluster as the holder of a token reaches it.
func (c cluster) withToken(t *testing.T, token string) cluster {
	t.Helper()
	g, other := NewWithT(t), cluster{filepath.Join(t.TempDir(), "kubeconfig")}
	config, err := clientcmd.LoadFromFile(c.kubeconfig)
	g.Expect(err).NotTo(HaveOccurred())
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo].Token = token
	g.Expect(clientcmd.WriteToFile(*config, other.kubeconfig)).To(Succeed())
	return other
}
