package teardown

import (
	"testing"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/divide"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/serving"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestReplacementOfADividedNamespace(t *testing.T) {
	web := v1alpha1.ObjectName{GroupResource: translate.Deployments.Ref(), Name: "web"}
	division := &v1alpha1.Division{Members: []v1alpha1.Member{{TargetReference: v1alpha1.TargetReference{Name: "b"}, Weight: 1}}}
	side := func(state v1alpha1.HeartbeatState, grown bool, withdrawal *v1alpha1.Withdrawal) serving.Side {
		s := serving.Side{Target: &v1alpha1.SyncTarget{}, Assignment: &v1alpha1.Assignment{
			Spec: v1alpha1.AssignmentSpec{Division: division, Withdrawal: withdrawal},
			Status: v1alpha1.AssignmentStatus{
				Serving: &v1alpha1.Serving{},
				Copies:  []v1alpha1.CopyReport{{ObjectName: web, Division: divide.Digest(division), Grown: grown}},
			},
		}}
		heartbeat.Record{State: state}.Write(s.Target)
		return s
	}
	var (
		grown   = side(v1alpha1.HeartbeatHealthy, true, nil)
		growing = side(v1alpha1.HeartbeatHealthy, false, nil)
		lost    = side(v1alpha1.HeartbeatLost, false, nil)
		leaving = side(v1alpha1.HeartbeatHealthy, true, &v1alpha1.Withdrawal{Replaced: true})
	)
	for name, tc := range map[string]struct {
		ready  int32
		others []serving.Side
		want   retention.Replacement
	}{
		"all have grown":             {3, []serving.Side{grown, grown}, retention.ReplacementAvailable},
		"one has not":                {3, []serving.Side{grown, growing}, retention.ReplacementPending},
		"nothing serves here":        {0, []serving.Side{grown, growing}, retention.ReplacementAvailable},
		"one does not answer":        {3, []serving.Side{grown, lost}, retention.ReplacementAvailable},
		"only one that leaves, does": {3, []serving.Side{leaving, lost}, retention.ReplacementNone},
	} {
		if got := replacement(tc.others, serving.Old{ReadyPods: map[v1alpha1.ObjectName]int32{web: tc.ready}}); got != tc.want {
			t.Errorf("%s: the replacement is %v, want %v", name, got, tc.want)
		}
	}
}
