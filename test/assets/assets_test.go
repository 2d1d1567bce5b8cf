// Package assets_test runs hack/assets.sh against a local stand-in for the
// official Kubernetes release.
package assets_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
)

var programs = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"}

// machine has no conda, and of the optional tools only those that a test names.
type machine struct {
	*WithT
	path, assets, url string
	requests          atomic.Int32
}

// newMachine serves a release in which each program's content is its name,
// except where replaced gives other content, or "" for none.
func newMachine(t *testing.T, replaced map[string]string, tools ...string) *machine {
	if runtime.GOOS != "linux" {
		t.Skip("the official release has servers only for Linux")
	}
	m := &machine{WithT: NewWithT(t), path: t.TempDir(), assets: t.TempDir()}
	for _, tool := range append(tools, "bash", "chmod", "cksum", "dirname", "mkdir", "mktemp", "mv", "rm", "uname") {
		found, err := exec.LookPath(tool)
		if err != nil {
			t.Skipf("%s is not installed", tool)
		}
		m.Expect(os.Symlink(found, filepath.Join(m.path, tool))).To(Succeed())
	}

	mux := http.NewServeMux()
	mux.HandleFunc("/{version}/bin/linux/"+runtime.GOARCH+"/", func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		name, checksum := strings.CutSuffix(path.Base(r.URL.Path), ".sha256")
		switch content, ok := replaced[name]; {
		case checksum:
			fmt.Fprintf(w, "%x", sha256.Sum256([]byte(name)))
		case !ok:
			fmt.Fprint(w, name)
		case content == "":
			http.NotFound(w, r)
		default:
			fmt.Fprint(w, content)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *machine) provide(group string) error {
	cmd := exec.Command("../../hack/assets.sh", group)
	cmd.Env = []string{"PATH=" + m.path, "ASSETS_DIR=" + m.assets, "KUBERNETES_RELEASE_URL=" + m.url}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

func TestInstallsAVerifiedRelease(t *testing.T) {
	for _, tools := range [][]string{{"curl", "sha256sum"}, {"wget", "shasum"}} {
		t.Run(strings.Join(tools, " and "), func(t *testing.T) {
			m := newMachine(t, nil, tools...)
			m.Expect(m.provide("kubernetes")).To(Succeed())
			for _, program := range programs {
				installed := filepath.Join(m.assets, program)
				m.Expect(os.ReadFile(installed)).To(BeEquivalentTo(program))
				m.Expect(exec.LookPath(installed)).To(Equal(installed))
			}
		})
	}
}

func TestInstallsANodesProgramsAndNoOthers(t *testing.T) {
	m := newMachine(t, nil, "curl", "sha256sum")
	m.Expect(m.provide("node")).To(Succeed())
	m.Expect(os.ReadDir(m.assets)).To(ConsistOf(HaveField("Name()", "kubelet"), HaveField("Name()", "kube-proxy"), HaveField("Name()", ".node.pin")))
}

func TestFetchesAgainOnlyForAnotherPinOrAMissingProgram(t *testing.T) {
	m := newMachine(t, nil, "curl", "sha256sum")
	fetches := func() bool {
		m.requests.Store(0)
		m.Expect(m.provide("kubernetes")).To(Succeed())
		return m.requests.Load() > 0
	}
	m.Expect(fetches()).To(BeTrue())
	m.Expect(fetches()).To(BeFalse())
	m.Expect(os.WriteFile(filepath.Join(m.assets, ".kubernetes.pin"), []byte("1.0.0\n"), 0o600)).To(Succeed())
	m.Expect(fetches()).To(BeTrue())
	m.Expect(os.Remove(filepath.Join(m.assets, "kubectl"))).To(Succeed())
	m.Expect(fetches()).To(BeTrue())
}

func TestSaysWhyItCannotGoOnAndInstallsNothing(t *testing.T) {
	both := []string{"curl", "sha256sum"}
	for name, test := range map[string]struct {
		group, want string
		replaced    map[string]string
		tools       []string
	}{
		"bad checksum":  {group: "kubernetes", tools: both, replaced: map[string]string{"kubectl": "altered"}, want: "kubectl has the checksum"},
		"missing file":  {group: "kubernetes", tools: both, replaced: map[string]string{"kubectl": ""}, want: "could not download"},
		"no downloader": {group: "kubernetes", tools: []string{"sha256sum"}, want: "install curl or wget"},
		"no hasher":     {group: "kubernetes", tools: []string{"curl"}, want: "install sha256sum or shasum"},
		"no Go":         {group: "etcd", want: "etcd is built with Go"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, test.replaced, test.tools...)
			m.Expect(m.provide(test.group)).To(MatchError(ContainSubstring(test.want)))
			m.Expect(os.ReadDir(m.assets)).To(BeEmpty())
		})
	}
}
