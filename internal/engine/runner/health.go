package runner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// Problem is why a target is not Ready. Its zero value means that it is.
type Problem struct{ Reason, Message string }

// TargetReport is what a runner knows of its target.
type TargetReport struct {
	heartbeat.Observation
	// Answered is the cluster that answered the last probe, be it the right one or not.
	Answered types.UID
	Problem  Problem
	APIs     APIs
	// Linked is true if the right cluster answers and has been read. The rest is set only then.
	Linked      bool
	Orphans     v1alpha1.Orphans
	Description *Description
	// Mirrors has v1alpha1.ReasonMirrored if all is well, and no reason while that is not known.
	Mirrors Problem
}

// Report returns what the runner knows of its target.
func (r *Runner) Report() TargetReport {
	state := r.link.state()
	report := TargetReport{Observation: state.Observation, Answered: state.answered}
	if r.cluster == nil {
		report.Awake = time.Now()
		return report
	}
	report.Problem, report.APIs = r.watchProblem(state), r.importer.report()
	if report.Linked = state.up() && r.cachesSettled() && r.importer.hasTried(); !report.Linked {
		return report
	}
	if refusal := cmp.Or(report.APIs.denied, r.forbiddenWrite()); refusal != "" && report.Problem.Reason != v1alpha1.ReasonForbidden {
		report.Problem = r.forbidden(refusal)
	}
	report.Mirrors = r.mirrorsReport()
	report.Orphans, report.Description = r.listOrphans(), r.description.Load()
	return report
}

// watched is one of a runner's caches.
type watched struct {
	resource v1alpha1.GroupResource
	cache    *watchcache.Cache
}

func (r *Runner) watches() []watched {
	all := []watched{{namespacesRef, r.surroundings.namespaces}}
	for _, l := range r.allLanes() {
		all = append(all, watched{l.kind.Ref(), l.copies})
	}
	return append(all, watched{translate.Claims.Ref(), r.surroundings.claims}, watched{translate.Autoscalers.Ref(), r.surroundings.autoscalers})
}

// watchProblem returns what is wrong with the link, or else with the first watch that fails.
func (r *Runner) watchProblem(state linkState) Problem {
	switch {
	case apierrors.IsUnauthorized(state.err):
		return Problem{v1alpha1.ReasonUnauthorized, "The target does not accept the credentials. " + r.credentials().Renew}
	case apierrors.IsForbidden(state.err):
		return r.forbidden(describe(state.err))
	case state.err != nil:
		return Problem{v1alpha1.ReasonUnreachable, "The target cannot be reached: " + describe(state.err) + "."}
	case state.answered == r.source.ClusterID:
		return Problem{v1alpha1.ReasonTargetIsHub, "The cluster that answers is the hub, which cannot be its own target. " + r.credentials().Redirect}
	case state.answered != "" && state.tied != "" && state.answered != state.tied:
		return Problem{v1alpha1.ReasonOtherCluster, fmt.Sprintf(
			"Cluster %s answers, but this SyncTarget is tied to cluster %s. %s If the new one is to take its place, run: holdfast workload reset %s",
			state.answered, state.tied, r.credentials().Redirect, r.ref.Name)}
	}
	starting := !state.up() || !r.importer.hasTried()
	for _, w := range r.watches() {
		switch err := w.cache.Err(r.Target().HeartbeatTimeout()); {
		case unserved(w.cache):
		case apierrors.IsForbidden(err):
			return r.forbidden(describe(err))
		case err != nil:
			return Problem{v1alpha1.ReasonWatchFailed, fmt.Sprintf("Cannot watch %s on the target: %s.", w.resource, describe(err))}
		case !w.cache.Started():
			starting = true
		}
	}
	if starting {
		return Problem{v1alpha1.ReasonConnecting, "The target is being read."}
	}
	return Problem{}
}

func (r *Runner) forbidden(cause string) Problem {
	return Problem{v1alpha1.ReasonForbidden, "Holdfast lacks a right on the target: " + cause + ". " + r.credentials().Grant}
}

// forbiddenWrite returns the first of the target's refusals to authorize a write, or "".
func (r *Runner) forbiddenWrite() string {
	var causes []string
	lanes := r.syncing()
	for _, b := range r.allBindings() {
		b.locked(func() {
			if b.namespaceOutcome.unauthorized {
				causes = append(causes, b.namespaceOutcome.failure)
			}
			for key := range b.unauthorized {
				if lanes[key.kind] != nil {
					causes = append(causes, b.entries[key].failure)
				}
			}
		})
	}
	if len(causes) == 0 {
		return ""
	}
	return slices.Min(causes)
}

// healthChanged announces the target's report, and the Assignments' if they show the change.
func (r *Runner) healthChanged() {
	r.observers.Target(client.ObjectKeyFromObject(r.Target()))
	problem := r.watchProblem(r.link.state())
	r.mu.Lock()
	changed := problem != r.lastHealth
	r.lastHealth = problem
	r.mu.Unlock()
	if changed && problem.Reason == v1alpha1.ReasonWatchFailed {
		// A broken watch is usually the first sign of a broken link.
		r.link.probeNow()
	}
	if changed {
		for _, b := range r.allBindings() {
			b.changed()
		}
	}
}

// syncing returns the lanes by kind, for use under a binding's lock.
func (r *Runner) syncing() map[*translate.Kind]*lane {
	lanes := map[*translate.Kind]*lane{}
	for _, l := range r.allLanes() {
		lanes[l.kind] = l
	}
	return lanes
}
