// Package overview sums up a hub's fleet for "holdfast status". It has no client.
package overview

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// Report is the fleet at one moment. Its JSON is a released format: fields may be
// added, and none renamed. Lists are never null, and have what is wrong first.
type Report struct {
	ObservedAt metav1.Time `json:"observedAt"`
	// HubKind is empty if the root Workspace could not be read.
	HubKind    workspace.HubKind `json:"hubKind,omitempty"`
	Operator   OperatorState     `json:"operator"`
	Totals     Totals            `json:"totals"`
	Problems   []Problem         `json:"problems"`
	Workspaces []Workspace       `json:"workspaces"`
	Targets    []Target          `json:"targets"`
	Placements []Placement       `json:"placements"`
	Omitted    []Omission        `json:"omitted"`
}

// OperatorState is whether any replica of the operator renews its Lease.
type OperatorState string

// The states of the operator.
const (
	OperatorRunning    OperatorState = "Running"
	OperatorNotRunning OperatorState = "NotRunning"
	OperatorUnknown    OperatorState = "Unknown"
)

// Totals counts what a workspace, or the whole report, holds.
type Totals struct {
	Targets         int     `json:"targets"`
	ReadyTargets    int     `json:"readyTargets"`
	Placements      int     `json:"placements"`
	ReadyPlacements int     `json:"readyPlacements"`
	Objects         Objects `json:"objects"`
	Orphans         int     `json:"orphans"`
}

// Objects adds up the counts of Assignments, so an original counts once for each of its targets.
type Objects struct {
	Synced int `json:"synced"`
	Ready  int `json:"ready"`
	Failed int `json:"failed"`
}

// Identity names a hub object.
type Identity struct {
	// Workspace is a path. It is empty if no Workspace that could be read has that home.
	Workspace string `json:"workspace,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// Readiness is an object's Ready condition.
type Readiness struct {
	Ready   bool   `json:"ready"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Problem is something that needs attention.
type Problem struct {
	// Kind is that of the object, or "Operator".
	Kind string `json:"kind"`
	Identity
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Command is what to run about it, if that is known.
	Command string `json:"command,omitempty"`
}

// Workspace is a tenant, with the totals of its home namespace.
type Workspace struct {
	Path          string `json:"path"`
	Name          string `json:"name"`
	HomeNamespace string `json:"homeNamespace"`
	Readiness
	// Totals is nil if some of what it would count could not be read.
	Totals *Totals `json:"totals,omitempty"`
}

// Target is a SyncTarget, with the totals of its Assignments.
type Target struct {
	Identity
	// Trusted lists the hub namespaces that it is trusted with.
	Trusted []string `json:"trusted,omitempty"`
	Readiness
	Heartbeat v1alpha1.HeartbeatState `json:"heartbeat"`
	// LastHeartbeatTime may be five minutes behind while the target is Healthy.
	LastHeartbeatTime *metav1.Time `json:"lastHeartbeatTime,omitempty"`
	GraceDeadline     *metav1.Time `json:"graceDeadline,omitempty"`
	GraceSecondsLeft  *int64       `json:"graceSecondsLeft,omitempty"`
	Cordoned          bool         `json:"cordoned"`
	Drained           bool         `json:"drained"`
	Paused            bool         `json:"paused"`
	Deleting          bool         `json:"deleting"`
	KubernetesVersion string       `json:"kubernetesVersion,omitempty"`
	Namespaces        int          `json:"namespaces"`
	Objects           Objects      `json:"objects"`
	Orphans           int          `json:"orphans"`
}

// Placement is a Placement, with the totals of its Assignments.
type Placement struct {
	Identity
	Readiness
	Namespaces       int     `json:"namespaces"`
	ChosenTargets    int     `json:"chosenTargets"`
	AvailableTargets int     `json:"availableTargets"`
	Objects          Objects `json:"objects"`
}

// Omission is a resource that the user may not list everywhere.
type Omission struct {
	// Resource is a plural, such as "synctargets".
	Resource string `json:"resource"`
	// Namespaces is where it was refused. It is empty if those are not known.
	Namespaces []string `json:"namespaces,omitempty"`
}
