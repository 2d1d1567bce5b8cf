package ownership_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/ownership"
)

func TestOfAgent(t *testing.T) {
	type owner = v1alpha1.TargetOwner
	roster := ownership.Roster{"self": true, "other": true}
	for name, c := range map[string]struct {
		before, want owner
		tunnel       bool
	}{
		"the tunnel takes a vacant target":       {owner{}, owner{Replica: "self", Tunnel: true}, true},
		"the tunnel takes a dead owner's":        {owner{Replica: "dead", Tunnel: true}, owner{Replica: "self", Tunnel: true}, true},
		"the tunnel takes from a mere timer":     {owner{Replica: "other"}, owner{Replica: "self", Tunnel: true}, true},
		"a second tunnel takes nothing":          {owner{Replica: "other", Tunnel: true}, owner{Replica: "other", Tunnel: true}, true},
		"without a tunnel, nothing is taken":     {owner{Replica: "other"}, owner{Replica: "other"}, false},
		"the owner says that its tunnel is gone": {owner{Replica: "self", Tunnel: true}, owner{Replica: "self"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			target := &v1alpha1.SyncTarget{Status: v1alpha1.SyncTargetStatus{Owner: c.before}}
			NewWithT(t).Expect(ownership.OfAgent(target, roster, "self", c.tunnel)).To(Equal(c.want))
		})
	}
}

func TestOneReadyReplicaKeepsTheTimeOfAnAbsentAgent(t *testing.T) {
	roster := ownership.Roster{"a": true, "b": true, "starting": false}
	for i := range 20 {
		target := &v1alpha1.SyncTarget{}
		target.UID = types.UID(fmt.Sprint(i))
		var claimants []string
		for replica := range roster {
			if ownership.OfAgent(target, roster, replica, false).Replica == replica {
				claimants = append(claimants, replica)
			}
		}
		NewWithT(t).Expect(claimants).To(ConsistOf(BeElementOf("a", "b")))
	}
}

func TestShare(t *testing.T) {
	names := []string{"a", "b", "c", "d", "e"}
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		roster := ownership.Roster(rapid.MapOf(rapid.SampledFrom(names), rapid.Bool()).Draw(t, "roster"))
		roster["a"] = true
		ready, direct, before := 0, 0, map[string]int{}
		for _, is := range roster {
			if is {
				ready++
			}
		}
		targets := make([]*v1alpha1.SyncTarget, rapid.IntRange(0, 40).Draw(t, "targets"))
		for i := range targets {
			target := &v1alpha1.SyncTarget{}
			target.UID, target.Status.Owner.Replica = types.UID(fmt.Sprint(i)), rapid.SampledFrom(append(names, "")).Draw(t, "owner")
			if targets[i] = target; rapid.IntRange(0, 4).Draw(t, "transport") > 0 {
				target.Spec.Connection.KubeconfigSecretRef = &v1alpha1.SecretKeyReference{}
				before[target.Status.Owner.Replica]++
				direct++
			}
		}
		share := (direct + ready - 1) / ready

		moves := ownership.Share(targets, roster)
		slices.Reverse(targets)
		g.Expect(ownership.Share(targets, roster)).To(Equal(moves), "the order of a list must not matter")
		for target, next := range moves {
			last := target.Status.Owner.Replica
			g.Expect(ownership.Direct(target) && roster[next] && next != last).To(BeTrue())
			g.Expect(!roster.Has(last) || before[last] > share).To(BeTrue(), "a needless move")
			before[last]--
			target.Status.Owner.Replica = next
		}
		after := map[string]int{}
		for _, target := range targets {
			if ownership.Direct(target) {
				after[target.Status.Owner.Replica]++
			}
		}
		for replica, count := range after {
			g.Expect(roster.Has(replica) && (!roster[replica] || count <= share)).To(BeTrue(), "%q has %d", replica, count)
		}
		g.Expect(ownership.Share(targets, roster)).To(BeEmpty())
	})
}
