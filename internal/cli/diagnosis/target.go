package diagnosis

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/cli/overview"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// leg is the part of the chain that one target has to itself.
type leg struct {
	chain
	assignment *v1alpha1.Assignment
	ref        v1alpha1.TargetReference
	// target is nil if it could not be read, or is gone.
	target *v1alpha1.SyncTarget
}

// onTargets follows every Assignment, and shows the one that fares worst, else the primary.
func (c *chain) onTargets() *Finding {
	var shown *leg
	var worst *Finding
	var troubled []string
	for _, a := range c.route {
		l := &leg{chain: *c, assignment: a, ref: a.Spec.TargetRef, target: c.targetOf(a.Spec.TargetRef)}
		l.steps = nil
		f := first(l.reachable, l.accepted, l.applied)
		if f != nil {
			troubled = append(troubled, l.ref.Name)
		}
		if shown == nil || (worst == nil && (f != nil || a.Spec.Primary)) || (f != nil && f.Verdict > worst.Verdict) {
			shown, worst = l, f
		}
	}
	if len(c.route) > 1 && len(troubled) > 0 {
		c.note(linkTarget, "held up on %d of %d targets: %s", len(troubled), len(c.route), display.Some(troubled))
	}
	c.steps = append(c.steps, shown.steps...)
	return worst
}

func (c *chain) targetOf(ref v1alpha1.TargetReference) *v1alpha1.SyncTarget {
	if w := c.Tree.ByPath(ref.Workspace); w != nil {
		for i := range c.Targets {
			if t := &c.Targets[i]; t.Name == ref.Name && t.Namespace == w.Spec.Namespace {
				return t
			}
		}
	}
	return nil
}

func (l *leg) reachable() *Finding {
	a, t := l.assignment, l.target
	if w := a.Spec.Withdrawal; w != nil {
		l.note(linkTarget, "the namespace is leaving %s (%s)", l.ref, w.Reason)
	}
	if t == nil {
		return l.unseen()
	}
	ready := overview.ReadinessOf(t.Status.Conditions)
	// A missing right, or a broken watch, may concern only other kinds.
	partial := (ready.Reason == v1alpha1.ReasonForbidden || ready.Reason == v1alpha1.ReasonWatchFailed) && l.failure() == nil &&
		(a.Status.State == v1alpha1.AssignmentFailing || a.Status.State == v1alpha1.AssignmentAvailable)
	switch closed := schedule.RejectionOf(t, l.Now); {
	case t.HeartbeatState() != v1alpha1.HeartbeatHealthy || (!ready.Ready && !partial):
		return l.unready(t)
	case t.Spec.Paused && !l.confirmed() && (a.Status.State != v1alpha1.AssignmentAvailable || l.reportsBack()):
		return unpause(found(Blocked, linkTarget, "Paused", "Target %s is paused, so nothing is written to it.", l.ref), t)
	case !ready.Ready:
		l.note(linkTarget, "%s: %s", l.ref, ready.Message)
	case closed != "":
		l.note(linkTarget, "%s answers, and is %s", l.ref, strings.ToLower(string(closed)))
	default:
		l.pass(linkTarget, "%s answers", l.ref)
	}
	if mirrors := meta.FindStatusCondition(t.Status.Conditions, v1alpha1.ConditionMirrorsCurrent); mirrors != nil && mirrors.Status == metav1.ConditionFalse {
		l.note(linkTarget, "its mirrors may be missing or behind: %s", mirrors.Message)
	}
	return nil
}

// unseen goes by the Assignment, which a guest of another workspace's target may read.
func (l *leg) unseen() *Finding {
	switch state := l.assignment.Status.State; {
	case !l.hidden("synctargets") && !l.hidden("workspaces"):
		return found(Blocked, linkTarget, "TargetDeleted", "SyncTarget %s no longer exists. Any copy there is left running.", l.ref).run("holdfast status")
	case state == v1alpha1.AssignmentUnreachable, state == v1alpha1.AssignmentPaused && !l.confirmed():
		return found(Blocked, linkTarget, string(state), "Target %s: %s Tell the administrator of %s.",
			l.ref, overview.ReadinessOf(l.assignment.Status.Conditions).Message, l.ref.Workspace)
	}
	l.note(linkTarget, "%s, which you may not read", l.ref)
	return nil
}

func (c *chain) unready(t *v1alpha1.SyncTarget) *Finding {
	ready := overview.ReadinessOf(t.Status.Conditions)
	f := found(Blocked, linkTarget, ready.Reason, "Target %s is not ready. %s", t.Name, ready.Message)
	state := t.HeartbeatState()
	if state == v1alpha1.HeartbeatLost || state == v1alpha1.HeartbeatExpired {
		if ready.Ready || ready.Reason == v1alpha1.ReasonUnreachable {
			f.Reason = string(state)
		}
		if ready.Ready {
			f.Message = fmt.Sprintf("Target %s does not answer.", t.Name)
		}
		f.Message += " Its copies keep running, and their status on the hub is the last that was seen. " + c.grace(t)
	}
	agent := t.Spec.Connection.KubeconfigSecretRef == nil
	switch ready.Reason {
	case v1alpha1.ReasonConnecting, overview.ReasonNotObserved:
		if state == v1alpha1.HeartbeatPending || state == v1alpha1.HeartbeatHealthy {
			f.Verdict = Waiting
		}
	case v1alpha1.ReasonOtherCluster:
		return f.run("holdfast workload reset %s -n %s", t.Name, t.Namespace)
	case v1alpha1.ReasonWaitingForAgent, v1alpha1.ReasonUnauthorized, v1alpha1.ReasonForbidden, v1alpha1.ReasonSecretNotFound, v1alpha1.ReasonInvalidKubeconfig:
		if agent {
			return f.run("holdfast workload sync %s -n %s -o %[1]s-agent.yaml", t.Name, t.Namespace).runOn(t.Name, "kubectl apply -f %s-agent.yaml", t.Name)
		}
		if ready.Reason != v1alpha1.ReasonForbidden {
			return f.run("holdfast workload sync %s -n %s --target-kubeconfig FILE", t.Name, t.Namespace)
		}
	case v1alpha1.ReasonUnreachable:
		f.runOn(t.Name, "kubectl get --raw /readyz")
	}
	return f.run("kubectl describe synctarget %s -n %s", t.Name, t.Namespace)
}

func (c *chain) grace(t *v1alpha1.SyncTarget) string {
	switch deadline := t.Status.GraceDeadline; {
	case meta.IsStatusConditionTrue(t.Status.Conditions, v1alpha1.ConditionMassLoss):
		return "It was lost together with most others, so only a drain moves anything: look at the hub's side first."
	case t.Spec.EvictionPolicy == v1alpha1.EvictNever:
		return "Its evictionPolicy is Never, so only a drain moves anything."
	case deadline != nil && deadline.After(c.Now):
		return fmt.Sprintf("Placements that can move do so in %s, when its grace period ends.", duration.HumanDuration(deadline.Sub(c.Now)))
	}
	return "Its grace period is over."
}

func unpause(f *Finding, t *v1alpha1.SyncTarget) *Finding {
	return f.run(`kubectl patch synctarget %s -n %s --type=merge -p '{"spec":{"paused":false}}'`, t.Name, t.Namespace)
}

// sent returns the resource that goes to the target for the object.
func (s *Snapshot) sent() v1alpha1.GroupResource {
	if s.sendsPods() {
		return translate.Pods.Ref()
	}
	return s.Resource
}

func (l *leg) accepted() *Finding {
	t, resource := l.target, l.sent()
	switch {
	case l.mirrored():
		return nil
	case l.is("configmaps", "secrets"):
		l.pass(linkAPI, "%s need no export", resource)
		return nil
	case t == nil && (l.confirmed() || l.reportsBack() || l.failure() != nil):
		return nil
	case t == nil:
		return found(Unknown, linkAPI, reasonHidden, "No failure is reported, but only SyncTarget %s says whether it takes %s, and you may not read it.", l.ref, resource)
	}
	describe := fmt.Sprintf("kubectl describe apiexports -n %s", t.Namespace)
	i := slices.IndexFunc(t.Status.SyncedResources, func(r v1alpha1.SyncedResource) bool { return r.GroupResource == resource })
	if i < 0 {
		if c := meta.FindStatusCondition(t.Status.Conditions, v1alpha1.ConditionAPIsCompatible); c != nil && c.Reason == v1alpha1.ReasonExportNotFound {
			return found(Blocked, linkAPI, c.Reason, "Target %s has no export of %s. %s", l.ref, resource, c.Message).
				run("kubectl edit synctarget %s -n %s", t.Name, t.Namespace)
		}
		return found(Blocked, linkAPI, "NotExported", "No export of target %s lists %s, so they stay on the hub. Add them to spec.resources of one.", l.ref, resource).
			run("kubectl edit apiexport %s", l.exportOf(t))
	}
	switch r := t.Status.SyncedResources[i]; {
	case r.State == v1alpha1.ResourceIncompatible:
		return found(Blocked, linkAPI, string(r.State), "Target %s does not take %s. %s", l.ref, resource, r.Message).
			runOn(t.Name, "kubectl explain %s", resource.Resource).run("%s", describe)
	case r.State == v1alpha1.ResourcePending && translate.Lookup(resource) != nil:
		l.pass(linkAPI, "%s are sent without waiting for the target's list of APIs", resource)
	case r.State == v1alpha1.ResourcePending:
		return found(Waiting, linkAPI, "ResourcePending", "Whether target %s takes %s is not known yet. %s", l.ref, resource, r.Message).run("%s", describe)
	case r.Reason == v1alpha1.ResourceAwaitsVersion:
		return found(Blocked, linkAPI, v1alpha1.ReasonNotPublished, "Target %s takes %s in another version than the hub has. %s", l.ref, resource, r.Message).run("%s", describe)
	case l.sendsPods():
		l.pass(linkAPI, "the hub makes its Pods, and pods are accepted")
	default:
		l.pass(linkAPI, "%s are accepted", resource)
	}
	return nil
}

// exportOf returns kubectl's arguments for the target's first export.
func (c *chain) exportOf(t *v1alpha1.SyncTarget) string {
	for _, ref := range t.Status.Exports {
		if w := c.Tree.Resolve(t.Namespace, ref.Path); w != nil {
			return ref.Export + " -n " + w.Spec.Namespace
		}
	}
	return v1alpha1.KubernetesExportName + " -n " + t.Namespace
}
