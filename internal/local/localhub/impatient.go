package localhub

import (
	_ "embed" // For recoveryStage.
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// The timers of an Impatient cluster.
const (
	// NodeGrace is how long a Node may go without renewing its Lease.
	NodeGrace = 6 * time.Second
	// DefaultToleration is how long a Pod then stays, unless it says otherwise.
	DefaultToleration = 2 * time.Second
)

//go:embed recovery.yaml
var recoveryStage []byte

// simulates reports whether the cluster has simulated nodes.
func (c Controllers) simulates() bool { return c == Workloads || c == Impatient }

// admissionArgs leaves an Impatient cluster all of the default admission, whatever its role.
func (c Config) admissionArgs() []string {
	if c.Controllers != Impatient {
		return []string{"--disable-admission-plugins=" + disabledAdmission[c.Role]}
	}
	seconds := strconv.Itoa(int(DefaultToleration.Seconds()))
	return []string{"--default-not-ready-toleration-seconds=" + seconds, "--default-unreachable-toleration-seconds=" + seconds}
}

func (c Controllers) timerArgs() []string {
	if c != Impatient {
		return nil
	}
	return []string{
		"--node-monitor-period=500ms",
		"--node-monitor-grace-period=" + NodeGrace.String(),
		"--node-startup-grace-period=" + NodeGrace.String(),
		// Eviction would otherwise slow down, or stop, with a few Nodes down out of a few.
		"--node-eviction-rate=100", "--secondary-node-eviction-rate=100", "--large-cluster-size-threshold=0",
	}
}

// kwokSetup returns kwok's stages and flags. In an Impatient cluster it renews Leases, and only for
// the nodes that it was given: any other must be seen to fail.
func (c Controllers) kwokSetup() (config []byte, args []string) {
	if c != Impatient {
		return stages, []string{"--manage-all-nodes", "--node-lease-duration-seconds=0"}
	}
	return slices.Concat(stages, recoveryStage),
		[]string{"--manage-nodes-with-label-selector=" + corev1.LabelOSStable + "=linux", "--node-lease-duration-seconds=4"}
}
