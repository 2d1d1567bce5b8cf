package upgrade_test

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

var agentBinary = flag.String("agent", "", "Absolute path of the holdfast program to run as the agent (default: today's build)")

func TestUpgrade(t *testing.T) {
	g, holdfast := NewWithT(t), filepath.Join(t.TempDir(), "holdfast")
	out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", holdfast, "../..").CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", out)
	releases, err := os.ReadDir(releasesDir)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(releases).NotTo(BeEmpty())
	for _, entry := range releases {
		t.Run(entry.Name(), func(t *testing.T) {
			upgrade(t, loadRelease(t, filepath.Join(releasesDir, entry.Name())), holdfast)
		})
	}
}

// upgrade first has a user work with today's build, which shows that it has been through all that
// it inherited. Only then is it judged, by everything that was written to either cluster's etcd.
func upgrade(t *testing.T, from release, holdfast string) {
	folder := filepath.Join(t.TempDir(), "data")
	from.files.restore(t, folder)
	hubRevision := from.hub.restore(t, filepath.Join(folder, hubEtcd))
	targetRevision := from.target.restore(t, filepath.Join(folder, targetEtcd))
	hub, target := copyKubeconfigs(t, folder)

	// The release was given --hub-url. Unless today's build finds it in the folder, every workload rolls out.
	running := startHub(t, holdfast, folder)
	startAgent(t, cmp.Or(*agentBinary, holdfast), target)
	// The two have a workspace each, and mostly wait.
	var user sync.WaitGroup
	user.Go(func() { t.Run("works by kubeconfig", func(t *testing.T) { worksByKubeconfig(t, hub, target) }) })
	user.Go(func() { t.Run("works through the agent", func(t *testing.T) { worksThroughAgent(t, hub, target) }) })
	user.Wait()
	running.stop(t)

	onHub := readHistory(t, from.hub, filepath.Join(folder, hubEtcd), hubRevision)
	onTarget := readHistory(t, from.target, filepath.Join(folder, targetEtcd), targetRevision)
	t.Run("deletes only what the user did", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(onTarget.deleted).To(ConsistOf("configmaps/kiosk/receipts", MatchRegexp(`^configmaps/default-\w+/notes$`)), "on the target")
		g.Expect(onHub.deleted).To(ConsistOf("configmaps/default/notes"), "on the hub")
	})
	t.Run("starts only what the user did", func(t *testing.T) {
		NewWithT(t).Expect(onTarget.started).To(ConsistOf(
			HavePrefix("pods/shop/web-"), HavePrefix("pods/kiosk/web-"), "jobs/shop/later", HavePrefix("pods/shop/later-"),
		))
	})
	t.Run("changes no pod template or container", func(t *testing.T) { NewWithT(t).Expect(onTarget.restarted).To(BeEmpty()) })
	t.Run("keeps the orphan, and makes no other", func(t *testing.T) { NewWithT(t).Expect(onTarget.orphaned).To(BeEmpty()) })
}

func worksByKubeconfig(t *testing.T, hub, target cluster) {
	editsArrive(t, hub, target, "shop")

	// A label that has arrived shows that today's build has taken a copy for its own, and written it.
	const inherited = "secret/password service/web pvc/files statefulset/db pod/shell job/migrate"
	hub.kubectl(t, "-n shop label job/cleared "+inherited+" edition=second")
	target.await(t, "-n shop "+inherited, "{.items[*].metadata.labels.edition}", "second second second second second second")
	// The cleared Job has no copy to show that. A new Job was queued behind it, so a rerun would have begun by its end.
	hub.kubectl(t, "-n shop create job later --image=example.com/later:1")
	hub.await(t, "-n shop job/later", "{.status.succeeded}", "1")

	// A copy that the release made follows the deletion of its original.
	hub.kubectl(t, "-n default delete configmap/notes")
	target.await(t, "configmaps -A --field-selector=metadata.name=notes", "{..metadata.name}", "")

	// The status listed the release's orphan before, so it counts only once it has a new one too.
	hub.kubectl(t, "-n shop annotate configmap/added workload.kcp.io/send=false")
	hub.await(t, "-n default synctarget/east", "{.status.orphans.count}", "2")

	// The release's namespaces get their tenant, and the record of their state.
	hub.await(t, "namespace/shop", `{.metadata.annotations.workload\.kcp\.io/state-on}`, "root/east")
	target.eventually(t, `get namespace/shop -o jsonpath={.metadata.annotations.workload\.kcp\.io/locator}`).Should(ContainSubstring(`"tenant":"root"`))

	hub.await(t, "-n shop job/migrate job/cleared", "{..status.succeeded}", "1 1")
	hub.await(t, "-n shop pod/shell pvc/files", "{..status.phase}", "Running Bound")
	hub.await(t, "-n default assignments", "{..status.state}", "Available Available")
	hub.await(t, "-n default assignments", "{..spec.withdrawal}", "") // Its deletes would come after the test's end.
}

func worksThroughAgent(t *testing.T, hub, target cluster) {
	// The tombstone waits for the end of the pause.
	target.kubectl(t, "-n kiosk get configmap/receipts")
	hub.kubectl(t, `-n kiosk patch synctarget/edge --type=merge -p {"spec":{"paused":false}}`)
	target.await(t, "-n kiosk configmap/receipts --ignore-not-found", "{.metadata.name}", "")
	hub.await(t, "-n kiosk assignments", "{..spec.tombstones}", "")

	editsArrive(t, hub, target, "kiosk")
	hub.await(t, "-n kiosk assignments", "{..status.state}", "Available")
	hub.await(t, "-n kiosk assignments", "{..spec.withdrawal}", "")
	hub.await(t, "-n kiosk synctarget/edge", `{.status.conditions[?(@.type=="Ready")].status}`, "True")
}

// editsArrive checks both directions in a namespace.
func editsArrive(t *testing.T, hub, target cluster, namespace string) {
	in := "-n " + namespace + " "
	hub.kubectl(t, in+`patch configmap/settings -p {"data":{"edition":"second"}}`)
	hub.kubectl(t, in+"create configmap added --from-literal=edition=second")
	target.await(t, in+"configmap/settings configmap/added", "{..data.edition}", "second second")

	// Scaling has today's build write the whole Deployment. A template that differs from the release's would roll out.
	hub.kubectl(t, in+"scale deployment/web --replicas=2")
	hub.await(t, in+"deployment/web", "{.status.readyReplicas}", "2")
	hub.await(t, in+"pods -l app=web", "{..status.phase}", "Running Running")

	// The pods' token has been renewed if the recording is some hours old. Either way the hub must take it.
	secret := target.kubectl(t, in+"get deployment/web -o jsonpath={.spec.template.spec.volumes..secret.name}{.spec.template.spec.volumes..secretName}")
	NewWithT(t).Eventually(func() (string, error) {
		pod := hub.withToken(t, target.secret(t, namespace, secret, "token"))
		return pod.try(asset(t, localhub.Kubectl), strings.Fields("auth whoami -o jsonpath={.status.userInfo.username}")...)
	}, timeout, pollInterval).Should(Equal("system:serviceaccount:" + namespace + ":default"))
}
