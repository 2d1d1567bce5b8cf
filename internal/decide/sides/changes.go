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
	if a.Spec.Division == nil && all.speaksForAll(a) && before.speaksForAll(a) {
		return nil, false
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

// speaksForAll reports whether another side than a's writes the status of every original.
func (all Sides) speaksForAll(a *v1alpha1.Assignment) bool {
	first := all[0]
	if first.Assignment.UID == a.UID || !first.Settled() || first.Lost() {
		return false
	}
	own := slices.IndexFunc(all, func(s *Side) bool { return s.Assignment.UID == a.UID })
	return own > 0 && !slices.ContainsFunc(all[own].Assignment.Status.Copies, func(r v1alpha1.CopyReport) bool { return first.Omits(r.ObjectName) }) &&
		!slices.ContainsFunc(first.Assignment.Status.Copies, func(r v1alpha1.CopyReport) bool { return r.State == v1alpha1.CopyOmitted })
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
