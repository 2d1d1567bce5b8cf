// Package runner is the runner: for one target, it makes and updates the
// copies, brings their status back, and carries out retention's verdicts.
//
// A runner has one lane per kind, each with its own watch, queue and workers,
// so that a kind that hangs delays no other. One more queue does the chores:
// namespaces, surveys and prunes. Every delete goes through door.go.
package runner

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/engine/mirrors"
	"github.com/holdfast-dev/holdfast/internal/hub/history"
	"github.com/holdfast-dev/holdfast/internal/hub/hubtoken"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/hub/replica"
	"github.com/holdfast-dev/holdfast/internal/kube/timing"
)

// Source is where a runner's originals and Assignments come from.
type Source struct {
	Originals *originals.Store
	Mirrors   *mirrors.Hub
	// Cache has the indexes of Index. Only Live is evidence.
	Cache   client.Client
	Live    client.Reader
	History *history.Recorder
	Removal removal.Detector
	Tokens  *hubtoken.Issuer
	Replica *replica.Member
	Events  events.EventRecorder
	// ClusterID identifies the hub as a cluster, which cannot be its own target.
	ClusterID  types.UID
	HubKind    workspace.HubKind
	Workspaces lookup.Workspaces
	Timings    timing.Timings

	// widespread holds the namespaces that were just found to be on many targets.
	widespread sync.Map
}
