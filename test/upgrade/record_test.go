package upgrade_test

import (
	"flag"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

var (
	releaseBinary = flag.String("record", "", "Absolute path of a release's holdfast program, which TestRecord runs")
	releaseName   = flag.String("as", "", "Name of that release, and of its folder under "+releasesDir)
)

// TestRecord has a release's program do a user's work, stops it, and stores what it leaves.
func TestRecord(t *testing.T) {
	if *releaseBinary == "" {
		t.Skip("It runs only with -record: see the package's comment.")
	}
	NewWithT(t).Expect(*releaseName).NotTo(BeEmpty(), "-record needs -as")
	holdfast, folder := *releaseBinary, filepath.Join(t.TempDir(), "data")
	running := startHub(t, holdfast, folder, "--hub-url="+hubURL)
	// Commands keep a cache beside their kubeconfig, and it must stay out of the folder.
	hub, target := copyKubeconfigs(t, folder)

	hub.kubectl(t, "apply -f testdata/originals/shop.yaml")
	hub.run(t, holdfast, "bind", "compute", "root", "--timeout="+timeout.String())

	// The one cluster is a second target too, in a workspace of its own.
	manifest := filepath.Join(t.TempDir(), "agent.yaml")
	hub.run(t, holdfast, "ws", "create", "kiosk")
	hub.run(t, holdfast, "workload", "sync", "edge", "-n", "kiosk", "--syncer-image=example.com/holdfast:release", "-o", manifest)
	target.run(t, asset(t, localhub.Kubectl), "apply", "--server-side", "-f", manifest)
	agent := startAgent(t, holdfast, target)
	hub.kubectl(t, "apply -f testdata/originals/kiosk.yaml")
	hub.run(t, holdfast, "bind", "compute", "root:kiosk", "-n", "kiosk", "--timeout="+timeout.String())

	hub.await(t, "-n shop deployment/web deployment/legacy statefulset/db", "{..status.readyReplicas}", "1 1 1")
	hub.await(t, "-n shop job/migrate job/cleared", `{..conditions[?(@.type=="Complete")].status}`, "True True")
	hub.await(t, "-n shop pod/shell pvc/files", "{..status.phase}", "Running Bound")
	hub.await(t, "-n kiosk deployment/web", "{.status.readyReplicas}", "1")
	hub.await(t, "-n kiosk pods", "{..status.phase}", "Running")

	target.kubectl(t, "-n shop delete job/cleared --cascade=foreground")
	leaveOrphan(t, hub)
	leaveTombstone(t, hub, target)
	hub.await(t, "-n shop pods", "{..status.phase}", "Running Succeeded Running Running")
	hub.await(t, "-n default assignments", "{..status.state}", "Available Available")

	running.stop(t)
	agent.Stop(time.Second)
	saveRelease(t, folder, filepath.Join(releasesDir, *releaseName))
}

func leaveOrphan(t *testing.T, hub cluster) {
	hub.kubectl(t, "-n shop annotate deployment/legacy workload.kcp.io/send=false")
	hub.await(t, "-n default synctarget/east", "{.status.orphans.sample[*].name}", "legacy")
	hub.kubectl(t, "-n shop delete deployment/legacy")
}

// leaveTombstone deletes a stateful original while its target is paused. The deletion waits for
// one grace period, which is short meanwhile.
func leaveTombstone(t *testing.T, hub, target cluster) {
	target.await(t, "-n kiosk configmap/receipts", "{.data.edition}", "first")
	hub.kubectl(t, `-n kiosk patch synctarget/edge --type=merge -p {"spec":{"paused":true,"heartbeat":{"gracePeriod":"1s"}}}`)
	hub.eventually(t, `-n kiosk get synctarget/edge -o jsonpath={.status.conditions[?(@.type=="Ready")].message}`).Should(ContainSubstring("paused"))
	hub.kubectl(t, "-n kiosk delete configmap/receipts --timeout="+timeout.String())
	hub.kubectl(t, `-n kiosk patch synctarget/edge --type=merge -p {"spec":{"heartbeat":{"gracePeriod":"10m"}}}`)
	hub.await(t, "-n kiosk assignments", "{..spec.tombstones[*].name}", "receipts")
	target.kubectl(t, "-n kiosk get configmap/receipts")
}
