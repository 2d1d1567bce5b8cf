package withdrawn

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/staterecord"
)

// Remains is what may still run of a namespace that has no Assignment.
type Remains struct {
	// Record is the namespace's, brought up to date with the reports.
	Record Record
	// Orphans are the copies that are known to run.
	Orphans []v1alpha1.Orphan
	// Unknown is true if any other may run too.
	Unknown bool
}

// Report is what one SyncTarget says of its orphans.
type Report struct {
	v1alpha1.Orphans
	UID types.UID
}

// RemainsOf goes by what the targets say of their orphans. Those that do not mention the namespace
// may be left out, unless its record has them as Holding: those are then taken to have been deleted.
func RemainsOf(ns *corev1.Namespace, reports map[v1alpha1.TargetReference]Report) Remains {
	record, _ := RecordOf(ns)
	remains := Remains{Record: Record{Unheard: record.Unheard, Holding: map[string]types.UID{}}}
	uids := map[string]types.UID{}
	for target, report := range reports {
		uids[target.String()] = report.UID
	}
	// Deleting a SyncTarget leaves its copies running, and a new one of that name has yet to read them.
	for _, target := range slices.Sorted(maps.Keys(record.Holding)) {
		if uids[target] != record.Holding[target] {
			remains.Record = remains.Record.unheardOf(target)
		}
	}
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
		unknown := (len(own) > 0 || listed) && (cutShort || !whole)
		if len(own) > 0 || unknown {
			remains.Record.Holding[target.String()] = report.UID
		}
		remains.Unknown = remains.Unknown || unknown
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
