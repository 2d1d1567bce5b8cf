package retention

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestWhatBecameOfAnOriginal(t *testing.T) {
	present, deleting := Namesake{Exists: true}, Namesake{Exists: true, Deleting: true}
	for name, test := range map[string]struct {
		lineage Lineage
		want    Original
	}{
		"nothing is known":            {Lineage{}, OriginalUncached},
		"it is there":                 {Lineage{Namesake: present}, OriginalPresent},
		"it is detached":              {Lineage{Namesake: Namesake{Exists: true, Detached: true}}, OriginalDetached},
		"it is detached, and deleted": {Lineage{Namesake: Namesake{Exists: true, Detached: true, Deleting: true}}, OriginalDetached},
		"a user is deleting it":       {Lineage{Namesake: deleting}, OriginalDeleted},
		"finalizers hold it":          {Lineage{Namesake: Namesake{Exists: true, Deleting: true, Finalizing: true}}, OriginalFinalizing},
		"it only has finalizers":      {Lineage{Namesake: Namesake{Exists: true, Finalizing: true}}, OriginalPresent},
		"the hub is taking it":        {Lineage{Namesake: Namesake{Exists: true, Deleting: true, Taken: true, Finalizing: true}}, OriginalTaken},

		"it went unseen":                 {Lineage{Parted: &Parted{}}, OriginalUncached},
		"it was deleted":                 {Lineage{Parted: &Parted{Deleted: true, Stateful: true}}, OriginalDeleted},
		"it was deleted, and made again": {Lineage{present, &Parted{Deleted: true}}, OriginalDeleted},
		"it was detached first":          {Lineage{Parted: &Parted{Detached: true, Deleted: true}}, OriginalDetached},
		"the hub took it":                {Lineage{Parted: &Parted{Taken: true, Deleted: true}}, OriginalTaken},

		"it was deleted before the runner began":  {Lineage{Parted: &Parted{DeletedEarlier: true}}, OriginalDeleted},
		"and its copy holds state":                {Lineage{Parted: &Parted{DeletedEarlier: true, Stateful: true}}, OriginalUncached},
		"and its copy runs once":                  {Lineage{Parted: &Parted{DeletedEarlier: true, RunOnce: true}}, OriginalUncached},
		"and an earlier Assignment made its copy": {Lineage{Parted: &Parted{DeletedEarlier: true, Inherited: true}}, OriginalUncached},
		"and it has been made again":              {Lineage{present, &Parted{DeletedEarlier: true}}, OriginalPresent},

		"a detached one's orphan gets a new original":  {Lineage{present, &Parted{Orphan: true, Detached: true}}, OriginalPresent},
		"so does that of one that was taken":           {Lineage{present, &Parted{Orphan: true, Taken: true, Deleted: true}}, OriginalPresent},
		"or deleted":                                   {Lineage{present, &Parted{Orphan: true, Deleted: true}}, OriginalPresent},
		"but not an orphaned run":                      {Lineage{present, &Parted{Orphan: true, Detached: true, RunOnce: true}}, OriginalUncached},
		"nor one whose namesake is going":              {Lineage{deleting, &Parted{Orphan: true, Detached: true}}, OriginalUncached},
		"a copy is orphaned before a namesake gets it": {Lineage{present, &Parted{Detached: true}}, OriginalDetached},

		"a restore gave it another UID":             {Lineage{present, &Parted{}}, OriginalPresent},
		"the deletion of a namesake is not its own": {Lineage{deleting, &Parted{}}, OriginalUncached},
		"another run is not the copy's":             {Lineage{present, &Parted{OtherRun: true}}, OriginalUncached},
		"nor is a namesake in a new namespace":      {Lineage{present, &Parted{NamespaceDeleted: true}}, OriginalUncached},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(test.lineage.State()).To(Equal(test.want)) })
	}
}

func TestALiveReadMustAgreeWithTheCaches(t *testing.T) {
	for name, test := range map[string]struct {
		confirmation Confirmation
		want         Original
	}{
		"deleted in both":                            {Confirmation{Cached: OriginalDeleted, Live: OriginalDeleted}, OriginalDeleted},
		"present in both":                            {Confirmation{Cached: OriginalPresent, Live: OriginalPresent, NamespaceDeleted: true}, OriginalPresent},
		"absent from both":                           {Confirmation{Cached: OriginalUncached, Live: OriginalUncached}, OriginalMissing},
		"absent from the cache alone":                {Confirmation{Cached: OriginalUncached, Live: OriginalPresent}, OriginalUncached},
		"deleted since":                              {Confirmation{Cached: OriginalPresent, Live: OriginalDeleted}, OriginalUncached},
		"gone with its namespace":                    {Confirmation{Cached: OriginalUncached, Live: OriginalUncached, NamespaceDeleted: true}, OriginalDeleted},
		"in a namespace that a restored hub deleted": {Confirmation{Cached: OriginalUncached, Live: OriginalUncached, NamespaceDeleted: true, Restored: true}, OriginalMissing},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(test.confirmation.State()).To(Equal(test.want)) })
	}
}
