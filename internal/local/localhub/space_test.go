package localhub

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
)

const mib = 1 << 20

func statusInMiB(revision, size, inUse int64, alarmed bool) etcdStatus {
	return etcdStatus{revision: revision, size: size * mib, inUse: inUse * mib, alarmed: alarmed}
}

func TestWhatAnEtcdNeeds(t *testing.T) {
	fresh, tended := etcdSpace{quota: 1000 * mib}, etcdSpace{quota: 1000 * mib, objects: 800 * mib, compactedTo: 7, defragmentedAt: 7}
	for name, test := range map[string]struct {
		space                     etcdSpace
		status                    etcdStatus
		compact, defragment, room bool
		quotaToStart              int64
	}{
		"small":                         {fresh, statusInMiB(7, 499, 499, false), false, false, true, 1000},
		"half full":                     {fresh, statusInMiB(7, 500, 500, false), true, false, true, 1000},
		"mostly free pages":             {fresh, statusInMiB(7, 500, 100, false), false, true, true, 1000},
		"large, and little grown":       {tended, statusInMiB(8, 899, 899, false), false, false, true, 1000},
		"large, and half its room gone": {tended, statusInMiB(8, 950, 900, false), true, false, true, 1050},
		"full, and nothing deleted":     {tended, statusInMiB(7, 995, 995, true), false, false, false, 1095},
		"full, and something deleted":   {tended, statusInMiB(8, 995, 995, true), true, false, false, 1095},
		"full, and just compacted":      {etcdSpace{quota: 1000 * mib, compactedTo: 7}, statusInMiB(7, 995, 995, true), false, true, false, 1095},
		"too full for one large write":  {etcdSpace{quota: 40 * mib, compactedTo: 7, defragmentedAt: 7}, statusInMiB(7, 39, 39, true), false, false, false, 43},
		"an alarm with no cause":        {tended, statusInMiB(7, 100, 100, true), false, false, true, 1000},
		"far over a lowered quota":      {fresh, statusInMiB(7, 5000, 5000, false), true, false, false, 5100},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(test.space.needsCompacting(test.status)).To(Equal(test.compact), "compact")
			g.Expect(test.space.needsDefragmenting(test.status)).To(Equal(test.defragment), "defragment")
			g.Expect(test.space.hasRoom(test.status)).To(Equal(test.room), "room")
			g.Expect(test.space.quotaToStart(test.status)).To(Equal(test.quotaToStart * mib))
		})
	}
}

func TestDefragmentingLeavesDiskForTheLog(t *testing.T) {
	g, status := NewWithT(t), etcdStatus{size: 2 << 30, inUse: 1 << 30}
	g.Expect(status.fitsOnDisk(1 << 30)).To(BeFalse())
	g.Expect(status.fitsOnDisk(1<<30 + diskReserve)).To(BeTrue())
}

func TestWhatTheUserIsToldOfAnEtcd(t *testing.T) {
	for name, test := range map[string]struct {
		objects     int64
		status      etcdStatus
		unsettledAt int64
		err         error
		want        string
	}{
		"mostly history":          {699, statusInMiB(7, 840, 840, false), 0, nil, "has room again"},
		"mostly objects":          {700, statusInMiB(7, 840, 840, false), 0, nil, "700 of 1000 MiB"},
		"a gain not yet measured": {840, statusInMiB(7, 840, 840, false), 7, nil, "has room again"},
		"the alarm":               {995, statusInMiB(7, 995, 995, true), 7, nil, "is full"},
		"a failure":               {0, etcdStatus{}, 0, errors.New("no answer"), "no answer"},
	} {
		t.Run(name, func(t *testing.T) {
			upkeep := etcdUpkeep{
				cluster: &Cluster{config: Config{Dir: t.TempDir()}},
				space:   etcdSpace{quota: 1000 * mib, objects: test.objects * mib}, status: test.status, unsettledAt: test.unsettledAt,
			}
			NewWithT(t).Expect(upkeep.describe(upkeep.condition(etcdHasRoom, test.err), test.err)).To(ContainSubstring(test.want))
		})
	}
}
