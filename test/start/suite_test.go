// Package start_test installs the holdfast program, and runs it as a user does.
package start_test

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

const (
	timeout      = time.Minute
	startTimeout = 3 * time.Minute
	pollInterval = 100 * time.Millisecond
)

var binary string

func TestStart(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(timeout)
	SetDefaultEventuallyPollingInterval(pollInterval)
	log.SetLogger(GinkgoLogr)
	RunSpecs(t, "holdfast")
}

// The program is installed as the manual says, and runs with no help from the checkout.
var _ = BeforeSuite(func() {
	bin := GinkgoT().TempDir()
	binary = filepath.Join(bin, "holdfast")
	args := append([]string{"install", "-ldflags=-X github.com/holdfast-dev/holdfast/internal/cli.version=v1.2.3"}, buildFlags...)
	install := exec.Command("go", append(args, ".")...)
	install.Dir, install.Env = "../..", append(install.Environ(), "GOBIN="+bin)
	out, err := install.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", out)
	Expect(os.Symlink(filepath.Dir(asset(localhub.Etcd)), filepath.Join(bin, "assets"))).To(Succeed())
})

// launch starts a program that is killed, if need be, when the calling node's scope ends.
func launch(program string, args ...string) *gexec.Session {
	GinkgoHelper()
	cmd := exec.Command(program, args...)
	cmd.Dir = filepath.Dir(binary)
	// No command may fall back on the kubeconfig or the cluster of whoever runs the tests.
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+os.DevNull, "KUBERNETES_SERVICE_HOST=", "KUBEBUILDER_ASSETS=", "KUBECACHEDIR="+filepath.Dir(binary))
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill().Wait(timeout) })
	return session
}

// output runs a program that must succeed, and returns what it printed.
func output(program string, args ...string) string {
	GinkgoHelper()
	session := launch(program, args...).Wait(startTimeout)
	Expect(session).To(gexec.Exit(0))
	return string(session.Out.Contents())
}

// complaint returns the one line with which a holdfast command fails.
func complaint(session *gexec.Session) string {
	GinkgoHelper()
	Eventually(session).Should(gexec.Exit(1))
	Expect(string(session.Err.Contents())).To(MatchRegexp(`^holdfast: .+\n$`))
	return string(session.Err.Contents())
}

func refusal(args ...string) string {
	GinkgoHelper()
	return complaint(launch(binary, args...))
}

func asset(name string) string {
	GinkgoHelper()
	path, err := localhub.Assets{}.Find(name)
	Expect(err).NotTo(HaveOccurred())
	return path
}

// folder is a data folder.
type folder string

func newFolder() folder { return folder(filepath.Join(GinkgoT().TempDir(), "data")) }

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) flag() string { return "--data-dir=" + string(f) }

// start runs `holdfast start` until it is ready.
func (f folder) start(args ...string) *gexec.Session {
	GinkgoHelper()
	session := launch(binary, append([]string{"start", f.flag()}, args...)...)
	Eventually(session, startTimeout).Should(gbytes.Say("The hub is ready"))
	return session
}

// kubectl runs against the hub, whose kubeconfig is "admin", or a demo target.
func (f folder) kubectl(kubeconfig string, args ...string) string {
	GinkgoHelper()
	return output(asset(localhub.Kubectl), append(args, "--kubeconfig="+f.path(kubeconfig+".kubeconfig"))...)
}

func (f folder) read(name string) string {
	GinkgoHelper()
	content, err := os.ReadFile(f.path(name))
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

func (f folder) hubAddress(purpose string) string {
	GinkgoHelper()
	var ports map[string]int
	Expect(json.Unmarshal([]byte(f.read("hub/ports.json")), &ports)).To(Succeed())
	return "127.0.0.1:" + strconv.Itoa(ports[purpose])
}

// busyAddresses returns those of the folder's addresses on which something listens.
func (f folder) busyAddresses() (busy []string) {
	GinkgoHelper()
	files, err := filepath.Glob(f.path("targets/*/ports.json"))
	Expect(err).NotTo(HaveOccurred())
	for _, file := range append(files, f.path("hub/ports.json")) {
		var ports map[string]int
		content, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		Expect(json.Unmarshal(content, &ports)).To(Succeed())
		for _, port := range ports {
			address := "127.0.0.1:" + strconv.Itoa(port)
			if listener, err := net.Listen("tcp", address); err != nil {
				busy = append(busy, address)
			} else {
				Expect(listener.Close()).To(Succeed())
			}
		}
	}
	return busy
}

// children returns, by process id, the name of each live program that runs from the folder.
func (f folder) children() map[int]string {
	GinkgoHelper()
	out, err := exec.Command("ps", "-A", "-ww", "-o", "pid=,args=").Output()
	Expect(err).NotTo(HaveOccurred())
	children := map[int]string{}
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); strings.Contains(line, "="+string(f)+"/") {
			pid, err := strconv.Atoi(fields[0])
			Expect(err).NotTo(HaveOccurred())
			children[pid] = filepath.Base(fields[1])
		}
	}
	return children
}
