package operator

import (
	"time"

	"github.com/holdfast-dev/holdfast/internal/connect/gateway"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/engine/mirrors"
	"github.com/holdfast-dev/holdfast/internal/hub/hubtoken"
	"github.com/holdfast-dev/holdfast/internal/hub/metrics"
	"github.com/holdfast-dev/holdfast/internal/kube/kubeconfig"
	"github.com/holdfast-dev/holdfast/internal/kube/timing"
	"github.com/holdfast-dev/holdfast/internal/serve/admission"
	"github.com/holdfast-dev/holdfast/internal/serve/kubelet"
)

// The defaults of Options.
const (
	DefaultNamespace     = "holdfast-system"
	DefaultWithdrawDelay = 30 * time.Second
)

// Options configure one operator.
type Options struct {
	// Namespace is the operator's own. It never belongs to a workspace.
	Namespace string
	// HubKind is what the hub is. Empty takes the recorded kind, or detects it.
	HubKind workspace.HubKind
	// HubID gives a rebuilt hub its old id. Empty keeps the recorded one, or makes one.
	HubID string
	// WithdrawDelay is how long copies stay after their Placement no longer wants them.
	WithdrawDelay time.Duration
	// LeaderElect lets the operator be one of several replicas. Without it, it must be the only one.
	LeaderElect bool
	// Metrics says where metrics are served.
	Metrics metrics.Options
	// ProbeAddress is where to serve /healthz and /readyz; empty means nowhere.
	ProbeAddress string
	// InCluster says how pods on targets reach the hub.
	InCluster hubtoken.Options
	// PprofAddress is where to serve Go's profiles; empty means nowhere.
	PprofAddress string
	// Upsync bounds the mirrors that the hub takes.
	Upsync mirrors.Options
	// Webhooks says where the webhooks are served.
	Webhooks admission.Options
	// Kubelet says where logs, exec and port-forward are served.
	Kubelet kubelet.Options
	// Agents says where agents connect.
	Agents gateway.Options
	// Reach says where targets' kubeconfigs may lead. Nil goes by the address at which the operator reaches the hub.
	Reach *kubeconfig.Reach
	// Timings are for tests to shorten. The zero value means timing.Default.
	Timings timing.Timings

	// OnReady, if set, is called once, when the hub first accepts Holdfast's
	// kinds and has its built-in workspaces.
	OnReady func()
}
