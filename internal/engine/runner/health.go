package runner

import (
	"fmt"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/engine/apis"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/mirrors"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
)

// Problem is why a target is not Ready. Its zero value means that it is.
type Problem struct{ Reason, Message string }

// Credentials holds the advice that goes with the way in which a target is reached. A runner knows nothing else of its credentials.
type Credentials struct {
	// Renew, Grant and Redirect are sentences that say what to do if the target does not
	// accept the credentials, refuses them a verb, or is not the cluster that was meant.
	Renew, Grant, Redirect string
}

// health words what is wrong with a target's connection and watches.
type health struct {
	target      *target.Target
	inventory   *inventory.Inventory
	apis        *apis.Importer
	bindings    *binding.Set
	hubCluster  types.UID
	credentials atomic.Pointer[Credentials]
	announce    func()
	// last is the Problem that the Assignments were last told of.
	last atomic.Pointer[Problem]
}

func newHealth(t *target.Target, inv *inventory.Inventory, importer *apis.Importer, bindings *binding.Set,
	hubCluster types.UID, credentials Credentials, announce func(),
) *health {
	h := &health{target: t, inventory: inv, apis: importer, bindings: bindings, hubCluster: hubCluster, announce: announce}
	h.credentials.Store(&credentials)
	h.last.Store(&Problem{})
	return h
}

// changed announces the target's report, and the Assignments' if they show the change.
func (h *health) changed() {
	h.announce()
	problem := h.problem(h.target.State())
	if *h.last.Swap(&problem) == problem {
		return
	}
	if problem.Reason == v1alpha1.ReasonWatchFailed {
		h.target.ProbeNow() // A broken watch is usually the first sign of a broken link.
	}
	h.bindings.AnnounceAll()
}

// problem returns what is wrong with the connection, or else with the first watch that fails.
func (h *health) problem(state target.State) Problem {
	advice := h.credentials.Load()
	switch {
	case apierrors.IsUnauthorized(state.Err):
		return Problem{v1alpha1.ReasonUnauthorized, "The target does not accept the credentials. " + advice.Renew}
	case apierrors.IsForbidden(state.Err):
		return h.forbidden(target.Describe(state.Err))
	case state.Err != nil:
		return Problem{v1alpha1.ReasonUnreachable, "The target cannot be reached: " + target.Describe(state.Err) + "."}
	case state.Answered == h.hubCluster:
		return Problem{v1alpha1.ReasonTargetIsHub, "The cluster that answers is the hub, which cannot be its own target. " + advice.Redirect}
	case state.Answered != "" && state.Tied != "" && state.Answered != state.Tied:
		return Problem{v1alpha1.ReasonOtherCluster, fmt.Sprintf(
			"Cluster %s answers, but this SyncTarget is tied to cluster %s. %s If the new one is to take its place, run: holdfast workload reset %s",
			state.Answered, state.Tied, advice.Redirect, h.target.Ref.Name)}
	}
	starting := !state.Up() || !h.apis.HasTried()
	for _, w := range h.inventory.Watches() {
		switch err := w.Err(h.target.Timeout()); {
		case w.Unserved():
		case apierrors.IsForbidden(err):
			return h.forbidden(target.Describe(err))
		case err != nil:
			return Problem{v1alpha1.ReasonWatchFailed, fmt.Sprintf("Cannot watch %s on the target: %s.", w.Resource, target.Describe(err))}
		case !w.Started():
			starting = true
		}
	}
	if starting {
		return Problem{v1alpha1.ReasonConnecting, "The target is being read."}
	}
	return Problem{}
}

func (h *health) forbidden(cause string) Problem {
	return Problem{v1alpha1.ReasonForbidden, "Holdfast lacks a right on the target: " + cause + ". " + h.credentials.Load().Grant}
}

// ofMirrors words the state of the mirrors. Its reason is empty while that is not known.
func (h *health) ofMirrors(report mirrors.Report) Problem {
	if report.Cause != nil {
		report.Message += ": " + target.Describe(report.Cause) + "."
	}
	if report.Reason == v1alpha1.ReasonForbidden {
		report.Message += " " + h.credentials.Load().Grant
	}
	return Problem{report.Reason, report.Message}
}
