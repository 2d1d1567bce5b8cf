package withdrawn

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/staterecord"
)

// Remains is what may still run of a namespace that has no Assignment.
type Remains struct {
	// Record is the namespace's, less the targets that have been heard from.
	Record Record
	// Orphans are the copies that are known to run.
	Orphans []v1alpha1.Orphan
	// Unknown is true if any other may run too.
	Unknown bool
}

// RemainsOf goes by what the targets say of their orphans. Those that do not mention the namespace may be left out.
func RemainsOf(ns *corev1.Namespace, reports map[v1alpha1.TargetReference]v1alpha1.Orphans) Remains {
	var remains Remains
	remains.Record, _ = RecordOf(ns)
	for target, report := range reports {
		own := slices.DeleteFunc(slices.Clone(report.Sample), func(o v1alpha1.Orphan) bool { return o.HubNamespace != ns.Name })
		remains.Orphans = append(remains.Orphans, own...)
		// Copies are marked one at a time. And a report that does not list the namespace is from before its Assignment ended.
		listed := slices.Contains(report.Namespaces, ns.Name)
		whole := listed && !slices.Contains(report.Incomplete, ns.Name)
		if len(own) > 0 && whole {
			remains.Record.Unheard = slices.DeleteFunc(remains.Record.Unheard, func(name string) bool { return name == target.String() })
		}
		cutShort := int(report.Count) > len(report.Sample)
		remains.Unknown = remains.Unknown || ((len(own) > 0 || listed) && (cutShort || !whole))
	}
	// Where there is state, every copy became an orphan. A target that does not list the namespace has yet to report them.
	homes, _ := staterecord.Of(ns)
	unreported := slices.ContainsFunc(homes, func(home v1alpha1.TargetReference) bool { return !slices.Contains(reports[home].Namespaces, ns.Name) })
	remains.Unknown = remains.Unknown || unreported || len(remains.Record.Unheard) > 0
	return remains
}

// MayRun reports whether an original may still have a copy.
func (r Remains) MayRun(resource v1alpha1.GroupResource, name string) bool {
	return r.Unknown || slices.ContainsFunc(r.Orphans, func(o v1alpha1.Orphan) bool { return o.GroupResource == resource && o.Name == name })
}

// None reports whether nothing of the namespace runs anywhere.
func (r Remains) None() bool { return !r.Unknown && len(r.Orphans) == 0 }
