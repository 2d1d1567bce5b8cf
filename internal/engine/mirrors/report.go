package mirrors

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
)

// Report is the state of a target's mirrors, for v1alpha1.ConditionMirrorsCurrent.
type Report struct {
	// Reason is empty until everything has been looked at once.
	Reason, Message string
	// Cause, if there is one, ends the message.
	Cause error
}

// Report returns what the last review found.
func (m *Mirrors) Report() Report {
	if report := m.report.Load(); report != nil {
		return *report
	}
	return Report{}
}

// choice is what becomes of spec.upsync.resources.
type choice struct {
	kinds []*mirror.Kind
	// unread is true while something has yet to be read.
	unread bool
	// problem is about a resource that is asked for and is not among the kinds.
	problem Report
}

func (m *Mirrors) selected() []v1alpha1.GroupResource {
	selected, _ := m.hub.policy.Select(m.target.SyncTarget().Spec.Upsync)
	return selected
}

func (m *Mirrors) choose() choice {
	var c choice
	selected, refusal := m.hub.policy.Select(m.target.SyncTarget().Spec.Upsync)
	if refusal != "" {
		c.problem = Report{Reason: v1alpha1.ReasonResourceNotAllowed, Message: refusal}
	}
	for _, resource := range selected {
		switch kind, err := m.hub.kindOf(resource); {
		case kind != nil:
			c.kinds = append(c.kinds, kind)
		case err == nil:
			c.unread = true
		case c.problem.Reason == "":
			c.problem = Report{v1alpha1.ReasonWatchFailed, fmt.Sprintf("Cannot watch %s on the hub", resource), err}
		}
	}
	return c
}

// trouble is a name whose mirror is missing or behind.
type trouble struct {
	key
	err error
}

func (k key) compare(o key) int {
	return cmp.Or(rank(k.kind)-rank(o.kind), cmp.Compare(k.kind.Resource, o.kind.Resource), cmp.Compare(k.namespace, o.namespace), cmp.Compare(k.name, o.name))
}

// troubles returns them in order of rank, which is also one that does not change by itself.
func (m *Mirrors) troubles() []trouble {
	var troubles []trouble
	m.locked(func() {
		for _, f := range m.feeds {
			for _, errs := range []map[string]error{f.failures, f.refusals} {
				for name, err := range errs {
					troubles = append(troubles, trouble{f.key(name), err})
				}
			}
		}
	})
	slices.SortStableFunc(troubles, func(a, b trouble) int { return a.compare(b.key) })
	return troubles
}

// publish takes the first of the reports that has a reason.
func (m *Mirrors) publish(reports ...Report) {
	before := m.Report()
	report := reports[slices.IndexFunc(reports, func(r Report) bool { return r.Reason != "" })]
	m.report.Store(&report)
	if report.Reason != before.Reason || report.Message != before.Message || fmt.Sprint(report.Cause) != fmt.Sprint(before.Cause) {
		m.target.Changed()
	}
}

func (m *Mirrors) watchProblem() (problem Report, unread bool) {
	feeds := m.allFeeds()
	slices.SortFunc(feeds, func(a, b *feed) int { return a.key("").compare(b.key("")) })
	for _, f := range slices.Backward(feeds) {
		switch err := f.cache.Err(m.target.SyncTarget().HeartbeatTimeout()); {
		case apierrors.IsForbidden(err):
			problem = Report{v1alpha1.ReasonForbidden, fmt.Sprintf("Let Holdfast get, list and watch %s on the target, or leave them out of spec.upsync.resources", f.kind.Ref()), err}
		case err != nil:
			problem = Report{v1alpha1.ReasonWatchFailed, fmt.Sprintf("Cannot watch %s in namespace %s on the target, so their mirrors stay as they are", f.kind.Ref(), f.targetNamespace), err}
		case !f.queued.Load():
			unread = true
		}
	}
	return problem, unread
}

func (m *Mirrors) judge(troubles []trouble, behind bool) Report {
	exceeded := func(format string, limit int) Report {
		return Report{Reason: v1alpha1.ReasonBudgetExceeded, Message: fmt.Sprintf(format, limit)}
	}
	noRoom := slices.ContainsFunc(troubles, func(t trouble) bool { return errors.Is(t.err, errNoRoom) })
	switch share := m.share(); {
	case noRoom && share.Limit-share.Held <= share.Room():
		return exceeded("Some objects have no mirror, since the target may have only %d. Events give way first. Raise spec.upsync.maxObjects, or mirror fewer resources.", share.Limit)
	case noRoom:
		return exceeded("Some objects have no mirror, since the target has its part of the hub's %d. Raise the operator's --upsync-max-objects, or mirror fewer resources.", share.Cap)
	case behind:
		return exceeded("Mirrors lag, since the target changes faster than its part of the hub's %d writes a second. Raise the operator's --upsync-writes-per-second, or mirror fewer resources.",
			m.hub.options.WritesPerSecond)
	case len(troubles) > 0:
		t := troubles[0]
		return Report{v1alpha1.ReasonMirrorFailed, fmt.Sprintf("Cannot mirror %s %s/%.253s", t.kind.Name, t.namespace, t.name), t.err}
	case len(m.selected()) == 0:
		return Report{Reason: v1alpha1.ReasonMirrored, Message: "Nothing is mirrored, as spec.upsync.resources is empty."}
	}
	return Report{Reason: v1alpha1.ReasonMirrored, Message: "The hub shows what is born on the target."}
}
