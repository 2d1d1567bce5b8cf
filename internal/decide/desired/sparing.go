package desired

import (
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// sparingAdditions returns, in place of fresh, a copy whose pods keep the translate.Additions that they have, if nothing
// else about them has changed. A workload that has no ready pod may be waiting for just its new pull secrets, and gets them.
// One from an earlier release does not: its pods may be starting, and an upgrade restarts nothing.
func (d Desired) sparingAdditions(fresh *translate.Copy) *translate.Copy {
	given := d.kind.AdditionsOf(d.existing)
	origin, _ := d.to.Owner.OriginOf(d.existing)
	ready, _ := d.kind.Serves(d.existing)
	if given == fresh.Additions() || (ready == 0 && origin.Added && given.PullSecrets != fresh.Additions().PullSecrets) {
		return fresh
	}
	to := d.to
	to.PullSecrets, to.SelectorsAsWritten = given.PullSecrets, !given.Affinity
	kept, err := d.kind.Down(d.content, to)
	switch {
	case err != nil:
		return fresh
	case d.kind.RunOnce:
		return kept
	case kept.Hash != d.sentHash() && !kept.KeepsPods(d.existing):
		return fresh
	}
	what := "the pull secrets that its ServiceAccount has now"
	if given.PullSecrets == fresh.Additions().PullSecrets {
		what = "an affinity that looks in the copies of the hub's namespaces"
	}
	kept.Warn(v1alpha1.WarningAwaitsRollout, "its pods get "+what+" with its next rollout; to start one, use kubectl rollout restart")
	return kept
}

// sparingTraffic returns, in place of fresh, a NetworkPolicy as it was written, if it is on the target in that form and its selectors
// seem to mean the target's own namespaces. Traffic that it admits is then not cut off before a user has said which are meant.
func (d Desired) sparingTraffic(fresh *translate.Copy) *translate.Copy {
	if !slices.ContainsFunc(fresh.Warnings, func(w translate.Warning) bool { return w.Reason == v1alpha1.WarningNamespaceSelector }) {
		return fresh
	}
	to := d.to
	to.SelectorsAsWritten = true
	kept, err := d.kind.Down(d.content, to)
	if err != nil || kept.Hash != d.sentHash() {
		return fresh
	}
	kept.Warn(v1alpha1.WarningNamespaceSelector, "until it is next changed, its namespace selectors go by the names and labels on the target, "+
		"and can admit namespaces that are not the hub's; "+translate.SelectorAdvice)
	return kept
}

func (d Desired) sentHash() string {
	origin, _ := d.to.Owner.OriginOf(d.existing)
	return origin.Hash
}
