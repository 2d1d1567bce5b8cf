//go:build e2e

package e2e_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"

	"github.com/coder/websocket"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/holdfast-dev/holdfast/test/internal/terminal"
)

// talkative has a web server that repeats its input, and a container that fails once.
var talkative = podSpec(
	shell("main", `echo one; echo two; httpd -p 8080 -h /work; while read -r line; do echo "heard $line"; done`, "stdin: true") + "," +
		shell("flaky", `if [ -e /work/ran ]; then echo "second run"; sleep 3600; fi; touch /work/ran; echo "first run"; exit 1`))

var _ = DescribeTable("Logs, exec, attach, cp and port-forward", Label("streams"), func(ctx SpecContext, by transport) {
	t := newTenant(by)
	t.app.Apply(deployment("managed", talkative))
	t.app.Apply(pod("written", talkative))

	for _, app := range []string{"managed", "written"} {
		name := t.app.AwaitPod(app, "Ready")
		By("logs of " + name)
		Expect(t.app.Kubectl("logs", name, "-c", "main")).To(Equal("one\ntwo\n"))
		Expect(t.app.Kubectl("logs", name, "-c", "main", "--tail=1", "--timestamps", "--since=1h")).To(MatchRegexp(`^\d{4}-\S+ two\n$`))
		Eventually(t.app.Poll("logs", name, "-c", "flaky")).Should(Equal("second run\n"))
		Expect(t.app.Kubectl("logs", name, "-c", "flaky", "--previous")).To(Equal("first run\n"))
		Expect(t.app.Poll("logs", name, "-c", "main", "--previous")()).To(ContainSubstring(`previous terminated container "main"`))
		following := terminal.Launch(t.app.Command("kubectl", "logs", name, "-c", "main", "--follow"))
		Eventually(following).Should(gbytes.Say("two\n"))

		By("exec in " + name)
		ran := terminal.Finish(t.app.Command("kubectl", "exec", name, "-c", "main", "--", "sh", "-c", "hostname; echo 'a b&c' >&2; exit 7"))
		Expect(ran).To(gexec.Exit(7))
		Expect(string(ran.Out.Contents())).To(Equal(name + "\n"))
		Expect(ran.Err).To(gbytes.Say("a b&c\n"))
		Expect(t.app.With("KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false").Feed("quiet", "exec", "-i", name, "-c", "main", "--", "tr", "a-z", "A-Z")).To(Equal("QUIET"))
		Expect(execWithTerminal(ctx, t.app, name, "tty")).To(HavePrefix("/dev/pts/"))

		By("attach to " + name)
		attach := t.app.Command("kubectl", "attach", "-i", name, "-c", "main")
		keyboard, err := attach.StdinPipe()
		Expect(err).NotTo(HaveOccurred())
		attached := terminal.Launch(attach)
		Expect(io.WriteString(keyboard, "hello\n")).To(BeNumerically(">", 0))
		Eventually(attached).Should(gbytes.Say("heard hello\n"))
		Eventually(following).Should(gbytes.Say("heard hello\n"))

		By("cp to and from, and port-forward to, " + name)
		content, dir := make([]byte, 3<<20), GinkgoT().TempDir()
		_, _ = rand.Read(content) // It cannot fail.
		Expect(os.WriteFile(filepath.Join(dir, "up"), content, 0o644)).To(Succeed())
		t.app.Kubectl("cp", "-c", "main", filepath.Join(dir, "up"), name+":/work/file")
		t.app.Kubectl("cp", "-c", "main", name+":/work/file", filepath.Join(dir, "down"))
		same := Satisfy(func(got []byte) bool { return bytes.Equal(got, content) })
		Expect(os.ReadFile(filepath.Join(dir, "down"))).To(same)
		Expect(download(t.app, name, "/file")).To(same)
	}
},
	Entry("go through a kubeconfig", byKubeconfig),
	Entry("go through an agent", Label("agent"), byAgent),
)

// download gets a file from a pod's web server through kubectl port-forward.
func download(c cluster, pod, path string) ([]byte, error) {
	GinkgoHelper()
	forward := terminal.Launch(c.Command("kubectl", "port-forward", "--address=127.0.0.1", pod, ":8080"))
	Eventually(forward).Should(gbytes.Say("-> 8080"))
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`).Find(forward.Out.Contents())
	answer, err := (&http.Client{Timeout: timeout}).Get(fmt.Sprintf("http://%s%s", address, path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = answer.Body.Close() }()
	return io.ReadAll(answer.Body)
}

// execWithTerminal speaks the older WebSocket protocol of dashboards and other languages'
// clients, which the hub hands on as it is, where it would turn kubectl's into SPDY.
func execWithTerminal(ctx context.Context, c cluster, pod, command string) string {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	config, err := clientcmd.BuildConfigFromFlags("", c.Kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	config.NextProtos = []string{"http/1.1"}
	client, err := rest.HTTPClientFor(config)
	Expect(err).NotTo(HaveOccurred())
	address := fmt.Sprintf("%s/api/v1/namespaces/%s/pods/%s/exec?container=main&stdin=true&stdout=true&tty=true&command=%s", config.Host, c.Namespace, pod, command)
	socket, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: client, Subprotocols: []string{"v4.channel.k8s.io"}})
	Expect(err).NotTo(HaveOccurred())
	defer func() { _ = socket.CloseNow() }()
	for {
		const stdout = 1
		_, message, err := socket.Read(ctx)
		Expect(err).NotTo(HaveOccurred())
		if len(message) > 1 && message[0] == stdout {
			return string(message[1:])
		}
	}
}
