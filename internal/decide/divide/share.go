package divide

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/sides"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Setting is one target's place in a namespace that may be divided.
type Setting struct {
	Assignment *v1alpha1.Assignment
	Sides      sides.Sides
	// Originals lists the namespace's originals of a kind.
	Originals func(*translate.Kind) []*translate.Object
	// Own returns this target's latest report on a Deployment, or nil.
	Own func(v1alpha1.ObjectName) *v1alpha1.CopyReport
}

// Divides reports whether a Deployment's replicas are divided.
func (s Setting) Divides(deployment *translate.Object) bool {
	division := s.Assignment.Spec.Division
	if division == nil || translate.Detached(deployment) {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(division.Selector)
	return division.Selector == nil || (err == nil && selector.Matches(labels.Set(deployment.GetLabels())))
}

// Share is one target's part in one divided Deployment.
type Share struct {
	// Goal is the number of replicas that it is to have, or under an autoscaler, to start from.
	Goal int32

	setting    Setting
	deployment *translate.Object
	// autoscaler is the original that scales the Deployment, or nil.
	autoscaler *translate.Object
	digest     string
	// members are those that run the Deployment, and self is this target's place among them, or -1.
	members []v1alpha1.Member
	self    int
	// awaited is the number of pods that the others lack, of those that have yet to grow into this division.
	awaited int32
	// growing is true if one of those answers.
	growing bool
}

func nameOf(deployment *translate.Object) v1alpha1.ObjectName {
	return v1alpha1.ObjectName{GroupResource: translate.Deployments.Ref(), Name: deployment.GetName()}
}

// ShareOf works out this target's part in a Deployment that is divided.
func (s Setting) ShareOf(deployment *translate.Object) *Share {
	name, ref := nameOf(deployment), s.Assignment.Spec.TargetRef
	share := &Share{setting: s, deployment: deployment, autoscaler: s.autoscalerOf(deployment), digest: Digest(s.Assignment.Spec.Division)}
	others := share.others()
	share.members = slices.DeleteFunc(slices.Clone(s.Assignment.Spec.Division.Members), func(m v1alpha1.Member) bool {
		return others[m.TargetReference] != nil && others[m.TargetReference].Omits(name)
	})
	if !slices.ContainsFunc(share.members, func(m v1alpha1.Member) bool { return m.Weight > 0 }) {
		for i := range share.members {
			share.members[i].Weight = 1
		}
	}
	share.self = slices.IndexFunc(share.members, func(m v1alpha1.Member) bool { return m.TargetReference == ref })
	goals := share.goals()
	share.Goal = share.own(goals)
	for i, m := range share.members {
		side, lacks := others[m.TargetReference], goals[i]
		if report := share.current(side); i == share.self || share.hasGrown(report, goals[i]) {
			continue
		} else if report != nil {
			lacks = max(lacks-min(report.Available, report.Wanted), 0)
		}
		share.awaited += lacks
		share.growing = share.growing || (lacks > 0 && (side == nil || !side.Lost()))
	}
	return share
}

func (s Setting) autoscalerOf(deployment *translate.Object) (first *translate.Object) {
	for _, autoscaler := range s.Originals(translate.Autoscalers) {
		kind, name := translate.ScaleTarget(autoscaler)
		if kind == translate.Deployments.Name && name == deployment.GetName() && !translate.Detached(autoscaler) && (first == nil || autoscaler.GetName() < first.GetName()) {
			first = autoscaler
		}
	}
	return first
}

// others returns the namespace's other sides that are not ending.
func (s *Share) others() map[v1alpha1.TargetReference]*sides.Side {
	others := map[v1alpha1.TargetReference]*sides.Side{}
	for _, side := range s.setting.Sides {
		if side.Ref() != s.setting.Assignment.Spec.TargetRef && !side.Assignment.Ending() {
			others[side.Ref()] = side
		}
	}
	return others
}

// current returns a side's report, if that is of this Deployment and this division. The side may be nil.
func (s *Share) current(side *sides.Side) *v1alpha1.CopyReport {
	if side == nil {
		return nil
	}
	return s.ifCurrent(side.Report(nameOf(s.deployment)))
}

// ifCurrent also drops a report from before the autoscaler came or went, which moves replicas as a new division does.
func (s *Share) ifCurrent(report *v1alpha1.CopyReport) *v1alpha1.CopyReport {
	if report == nil || report.Original != s.deployment.GetUID() || report.Division != s.digest || (report.Scaler == v1alpha1.ScaledByHub) != (s.autoscaler != nil) {
		return nil
	}
	return report
}

func (s *Share) apportion(total int32) []int32 {
	return Apportion(total, s.members, s.deployment.GetNamespace()+"/"+s.deployment.GetName())
}

func (s *Share) own(shares []int32) int32 {
	if s.self < 0 {
		return 0
	}
	return shares[s.self]
}

func minReplicas(autoscaler *translate.Object) int32 {
	return int32(nested.At[int64](autoscaler.Object, "spec", "minReplicas"))
}

// goals returns each member's Goal.
func (s *Share) goals() []int32 {
	total := translate.Replicas(s.deployment)
	goals := s.apportion(total)
	if s.autoscaler != nil && total > 0 {
		least, most := s.apportion(minReplicas(s.autoscaler)), s.apportion(translate.MaxReplicas(s.autoscaler))
		for i := range goals {
			goals[i] = min(max(goals[i], least[i], 1), most[i])
		}
	}
	return goals
}

// expired reports whether the target lost its share by expiring. It is about to get one again, now that its runner reaches it.
func (s *Share) expired() bool { return s.self < 0 && s.setting.Assignment.Spec.Withdrawal == nil }

// Replicas returns how many the target is to run now, given how many it has. It gives up only those that run elsewhere.
func (s *Share) Replicas(has int32) int32 {
	switch {
	case translate.Replicas(s.deployment) == 0:
		return 0
	case s.expired() || len(s.members) == 0, s.autoscaler != nil && s.awaited > 0:
		return max(has, s.Goal)
	}
	return max(s.Goal, min(has, s.Goal+s.awaited))
}

// Mark adds to a report of the Deployment what the other targets need. Grown stays true while the division stays the
// same and the share does not rise, so that a pod which fails later, or a smaller total, makes no target wait for another. autoscaled is true if any autoscaler on the target sets the copy's replicas.
func (s *Share) Mark(report *v1alpha1.CopyReport, autoscaled bool) {
	goal := s.Goal
	if s.autoscaler != nil {
		report.Scaler = v1alpha1.ScaledByHub
	} else if autoscaled {
		report.Scaler, goal = v1alpha1.ScaledByTarget, min(goal, report.Wanted) // No share can make it run more.
	}
	report.Division, report.Grown = s.digest, s.grown() || (report.Wanted >= goal && report.Available >= goal)
}

func (s *Share) grown() bool {
	return s.hasGrown(s.ifCurrent(s.setting.Own(nameOf(s.deployment))), s.Goal)
}

// hasGrown reports whether a current report, which may be nil, was not earned with a smaller share than goal.
// An autoscaler goes by its own load, so there any number will do, but for none.
func (s *Share) hasGrown(report *v1alpha1.CopyReport, goal int32) bool {
	if report != nil && report.Scaler != "" {
		goal = min(goal, 1)
	}
	return report != nil && report.Grown && report.Wanted >= goal
}

// rebalancing reports whether replicas are on their way from some targets to others.
func (s *Share) rebalancing() bool {
	leaving := s.others()
	for _, m := range s.members {
		delete(leaving, m.TargetReference)
	}
	for _, side := range leaving {
		if report := side.Report(nameOf(s.deployment)); !side.Lost() && report != nil && report.Wanted > 0 {
			return true
		}
	}
	return s.growing || !s.grown()
}

// Total returns the sum of the replicas that the targets' autoscalers have set, given this target's. It returns false while that
// is not known, or while replicas are moving: some then run twice, and a total that counted them would raise every share.
func (s *Share) Total(own int32) (int32, bool) {
	if s.autoscaler == nil || s.self < 0 || s.rebalancing() {
		return 0, false
	}
	total, others := int64(own), s.others()
	for i, m := range s.members {
		side := others[m.TargetReference]
		switch report := s.current(side); {
		case i == s.self:
		case report != nil && (side.Lost() || report.Observed == s.deployment.GetGeneration()):
			total += int64(report.Wanted)
		default:
			return 0, false
		}
	}
	return int32(total), total <= int64(translate.MaxReplicas(s.autoscaler))
}
