package serving

import (
	"fmt"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/divide"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/wording"
)

// Shares is the part of the gate that is for divided Deployments. No one target takes the old side's replicas over, so all must have theirs.
type Shares struct {
	// members holds the targets that some destination counts on for a share.
	members map[v1alpha1.TargetReference]bool
	// divided lists the Deployments that some destination divides. The old side is not
	// asked: if it is lost, it may name one that has been deleted, or is divided no more.
	divided []v1alpha1.ObjectName
	behind  []laggard
}

// laggard is a destination, with the Deployments of which it lacks its share.
type laggard struct {
	Side
	lacks []v1alpha1.ObjectName
}

// SharesOf compares what a namespace's destinations report with the division in their specs. It leaves out those that do not answer.
func SharesOf(destinations []Side) Shares {
	s := Shares{members: map[v1alpha1.TargetReference]bool{}}
	receivers := slices.DeleteFunc(slices.Clone(destinations), func(to Side) bool { return to.Assignment.Spec.Division == nil || !to.Answers() })
	for _, to := range receivers {
		for _, member := range to.Assignment.Spec.Division.Members {
			s.members[member.TargetReference] = true
		}
		for _, report := range to.Assignment.Status.Copies {
			if report.Division != "" && report.GroupResource == translate.Deployments.Ref() && !slices.Contains(s.divided, report.ObjectName) {
				s.divided = append(s.divided, report.ObjectName)
			}
		}
	}
	for _, to := range receivers {
		digest := divide.Digest(to.Assignment.Spec.Division)
		lacks := slices.DeleteFunc(slices.Clone(s.divided), func(name v1alpha1.ObjectName) bool {
			report := to.Assignment.Copy(name)
			return report != nil && (report.State == v1alpha1.CopyOmitted || (report.Division == digest && report.Grown))
		})
		if len(lacks) > 0 {
			s.behind = append(s.behind, laggard{to, lacks})
		}
	}
	return s
}

// Awaited says who has yet to take the old side's replicas over, as the words that follow "waits for". It returns "" if nobody has.
func (s Shares) Awaited(from Old) string {
	if s.members[from.Target] && slices.ContainsFunc(s.divided, func(name v1alpha1.ObjectName) bool { return !from.idle(name) }) {
		// The division is held as it was, because its Placement has a problem.
		return "its share of the replicas to be given to other targets"
	}
	for _, to := range s.behind {
		lacks := slices.DeleteFunc(slices.Clone(to.lacks), func(name v1alpha1.ObjectName) bool { return !from.hasPods(name, to.Side) })
		if len(lacks) > 0 {
			return fmt.Sprintf("target %s to have its share of %s available", to.Assignment.Spec.TargetRef, wording.FirstFew(lacks))
		}
	}
	return ""
}

// ReadyPods returns what an Assignment reports of its Deployments, for Old.
func ReadyPods(a *v1alpha1.Assignment) map[v1alpha1.ObjectName]int32 {
	if a.Status.Serving == nil || a.Status.Serving.Unknown {
		return nil
	}
	ready := map[v1alpha1.ObjectName]int32{}
	for _, report := range a.Status.Copies {
		if report.GroupResource == translate.Deployments.Ref() {
			ready[report.ObjectName] = report.Ready
		}
	}
	return ready
}

// idle reports whether a Deployment is known to have no ready pod on the old side.
func (o Old) idle(name v1alpha1.ObjectName) bool {
	ready, known := o.ReadyPods[name]
	return known && ready == 0
}

// hasPods reports whether a Deployment that a destination lacks has, or may have, a ready pod on the old side.
func (o Old) hasPods(name v1alpha1.ObjectName, to Side) bool {
	if ready, known := o.ReadyPods[name]; known {
		return ready > 0
	}
	none := v1alpha1.Shortfall{ObjectName: name}
	if report := to.Assignment.Status.Serving; report != nil {
		if i := slices.IndexFunc(report.Shortfalls, func(s v1alpha1.Shortfall) bool { return s.ObjectName == name }); i >= 0 {
			none.CreatedAt = report.Shortfalls[i].CreatedAt
		}
	}
	return o.servesMore(none)
}
