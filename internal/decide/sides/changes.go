package sides

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// standing is all that decides whether and how a side counts, apart from its reports.
type standing struct {
	uid                            types.UID
	primary, settled, lost, ending bool
	unlisted                       Unlisted
	resources                      int
}

func (s *Side) standing() standing {
	a := s.Assignment
	is := standing{uid: a.UID, primary: a.Spec.Primary, settled: s.Settled(), lost: s.Lost(), ending: a.Ending(), unlisted: s.Unlisted()}
	if s.Target != nil {
		for _, r := range s.Target.Status.SyncedResources {
			if r.State != v1alpha1.ResourceIncompatible {
				is.resources++
			}
		}
	}
	return is
}

// Unlisted is what to make of an object that a side does not report.
type Unlisted int

// The meanings of a missing report.
const (
	// Absent means that it has no copy there yet.
	Absent Unlisted = iota
	// Unreported means that the side has only just come to need reports, and all was well there.
	Unreported
	// Overflowed means that there was no room for it, and that all is well there.
	Overflowed
)

// Unlisted says what a missing report means for this side.
func (s *Side) Unlisted() Unlisted {
	switch status := s.Assignment.Status; {
	case status.State != v1alpha1.AssignmentAvailable:
	case len(status.Copies) == 0:
		return Unreported
	case len(status.Copies) == v1alpha1.MaxCopies:
		return Overflowed
	}
	return Absent
}

// Since returns the objects that an Assignment's runner must look at again because the sides have changed, or true for all of them.
func (all Sides) Since(before Sides, a *v1alpha1.Assignment) (names []v1alpha1.ObjectName, everything bool) {
	if len(all) == 0 || len(before) == 0 {
		return nil, len(all) != len(before)
	}
	if a.Spec.Division == nil && all.ledByAnother(a) && before.ledByAnother(a) {
		return slices.Concat(all.omittedByFirst(a), before.omittedByFirst(a)), false
	}
	if !slices.EqualFunc(before, all, func(was, is *Side) bool { return was == is || was.standing() == is.standing() }) {
		return nil, true
	}
	for i, is := range all {
		if was := before[i]; was != is {
			names = append(names, changed(was, is)...)
		}
	}
	return names, false
}

// ledByAnother reports whether another side than a's writes the status of each original that it does not omit.
func (all Sides) ledByAnother(a *v1alpha1.Assignment) bool {
	return all[0].Assignment.UID != a.UID && all[0].Settled() && !all[0].Lost()
}

// omittedByFirst returns the objects that a reports on, and that the first side does not run.
func (all Sides) omittedByFirst(a *v1alpha1.Assignment) (names []v1alpha1.ObjectName) {
	for _, side := range all {
		if side != all[0] && side.Assignment.UID != a.UID {
			continue
		}
		for name := range side.reports {
			if all[0].Omits(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func changed(was, is *Side) (names []v1alpha1.ObjectName) {
	for name, report := range is.reports {
		if !reflect.DeepEqual(report, was.reports[name]) {
			names = append(names, name)
		}
	}
	for name := range was.reports {
		if is.reports[name] == nil {
			names = append(names, name)
		}
	}
	return names
}
