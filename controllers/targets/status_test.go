package targets

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/hubtoken"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// withReady returns a target whose Ready condition has a reason, or that has no conditions if that is empty.
func withReady(reason string) *v1alpha1.SyncTarget {
	target := &v1alpha1.SyncTarget{}
	if reason != "" {
		conditions.SetReady(&target.Status.Conditions, target.Generation, reason, "")
	}
	return target
}

func TestWriteReady(t *testing.T) {
	const ready, connecting, stalled = v1alpha1.ReasonReady, v1alpha1.ReasonConnecting, v1alpha1.ReasonOtherCluster
	for name, tc := range map[string]struct {
		was, problem                        string
		answered, specChanged, exportComing bool
		want                                string
	}{
		"all is well":                      {was: connecting, want: ready},
		"a problem":                        {was: ready, problem: v1alpha1.ReasonForbidden, want: v1alpha1.ReasonForbidden},
		"a new target":                     {problem: connecting, want: connecting},
		"the default export is being made": {exportComing: true, want: connecting},
		"a restart does not show":          {was: ready, problem: connecting, want: ready},
		"a change of the spec does":        {was: ready, problem: connecting, specChanged: true, want: connecting},
		"a stall outlasts a restart":       {was: stalled, problem: connecting, want: stalled},
		"until the right cluster answers":  {was: stalled, problem: connecting, answered: true, want: connecting},
	} {
		t.Run(name, func(t *testing.T) {
			target, seen := withReady(tc.was), targetObservation{exports: resolvedExports{coming: tc.exportComing}}
			seen.Problem.Reason = tc.problem
			if tc.answered {
				seen.LastAnswer = now
			}
			if tc.specChanged {
				target.Generation++
			}
			seen.writeReady(target)
			NewWithT(t).Expect(meta.FindStatusCondition(target.Status.Conditions, v1alpha1.ConditionReady)).To(HaveField("Reason", tc.want))
		})
	}
}

func TestAPIsCompatible(t *testing.T) {
	const accepted, pending, incompatible = v1alpha1.ResourceAccepted, v1alpha1.ResourcePending, v1alpha1.ResourceIncompatible
	type states = []v1alpha1.ResourceState
	for name, tc := range map[string]struct {
		states          states
		missing         []v1alpha1.APIExportReference
		status          metav1.ConditionStatus
		reason, message string
	}{
		"all accepted":                    {states{accepted}, nil, metav1.ConditionTrue, v1alpha1.ReasonResourcesAccepted, "every exported resource"},
		"the first pending one is named":  {states{accepted, pending, pending}, nil, metav1.ConditionUnknown, v1alpha1.ReasonResourcesPending, "r1:"},
		"incompatible outweighs pending":  {states{pending, incompatible, incompatible}, nil, metav1.ConditionFalse, v1alpha1.ReasonResourceIncompatible, "r1:"},
		"a missing export outweighs both": {states{incompatible}, []v1alpha1.APIExportReference{{Path: "root", Export: "extra"}}, metav1.ConditionFalse, v1alpha1.ReasonExportNotFound, "no APIExport extra"},
	} {
		t.Run(name, func(t *testing.T) {
			target, seen := &v1alpha1.SyncTarget{}, targetObservation{exports: resolvedExports{missing: tc.missing}}
			for i, state := range tc.states {
				seen.resources = append(seen.resources, v1alpha1.SyncedResource{GroupResource: v1alpha1.GroupResource{Resource: fmt.Sprint("r", i)}, State: state})
			}
			seen.writeResources(target)
			NewWithT(t).Expect(meta.FindStatusCondition(target.Status.Conditions, v1alpha1.ConditionAPIsCompatible)).
				To(And(HaveField("Status", tc.status), HaveField("Reason", tc.reason), HaveField("Message", ContainSubstring(tc.message))))
		})
	}
}

func TestWriteInClusterConfig(t *testing.T) {
	all, demos := hubtoken.Audience{}, hubtoken.Audience{Limited: true, Simulated: []types.UID{"demo"}}
	for _, tc := range []struct {
		host           string
		audience       hubtoken.Audience
		cluster        types.UID
		status         metav1.ConditionStatus
		reason, ending string
	}{
		{"", all, "real", metav1.ConditionFalse, v1alpha1.ReasonNoHubURL, "can reach the hub."},
		{"hub.example.com", all, "real", metav1.ConditionTrue, v1alpha1.ReasonLeadsToHub, "https://hub.example.com:6443."},
		{"localhost", all, "real", metav1.ConditionUnknown, v1alpha1.ReasonLeadsToHub, "change --hub-url."},
		{"::1", all, "real", metav1.ConditionUnknown, v1alpha1.ReasonLeadsToHub, "change --hub-url."},
		{"127.0.0.1", demos, "real", metav1.ConditionFalse, v1alpha1.ReasonHubOnLoopback, "--external-hostname."},
		{"127.0.0.1", demos, "demo", metav1.ConditionTrue, v1alpha1.ReasonLeadsToHub, "https://127.0.0.1:6443."},
	} {
		target := &v1alpha1.SyncTarget{Status: v1alpha1.SyncTargetStatus{ClusterID: tc.cluster}}
		var address translate.HubAddress
		if tc.host != "" {
			address = translate.HubAddress{Host: tc.host, Port: "6443"}
		}
		writeInClusterConfig(target, address, tc.audience)
		NewWithT(t).Expect(target.Status.Conditions).To(ConsistOf(And(
			HaveField("Status", tc.status), HaveField("Reason", tc.reason), HaveField("Message", HaveSuffix(tc.ending)))), "%+v", tc)
	}
}

func TestTransitionEvents(t *testing.T) {
	heartbeat := func(status metav1.ConditionStatus, state v1alpha1.HeartbeatState) *v1alpha1.SyncTarget {
		target := &v1alpha1.SyncTarget{}
		target.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionHeartbeatHealthy, Status: status, Reason: string(state)}}
		return target
	}
	fresh, ready := withReady(""), withReady(v1alpha1.ReasonReady)
	for name, tc := range map[string]struct {
		before, after *v1alpha1.SyncTarget
		want          []targetEvent
	}{
		"ready":          {fresh, ready, []targetEvent{{severity: corev1.EventTypeNormal, reason: "Ready"}}},
		"still ready":    {ready, ready, nil},
		"connecting":     {ready, withReady(v1alpha1.ReasonConnecting), nil},
		"a new problem":  {ready, withReady(v1alpha1.ReasonForbidden), []targetEvent{{severity: corev1.EventTypeWarning, reason: "Forbidden"}}},
		"no answer yet":  {fresh, heartbeat(metav1.ConditionUnknown, v1alpha1.HeartbeatPending), nil},
		"a first answer": {fresh, heartbeat(metav1.ConditionTrue, v1alpha1.HeartbeatHealthy), []targetEvent{{severity: corev1.EventTypeNormal, reason: "HeartbeatHealthy"}}},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(transitionEvents(tc.before, tc.after)).To(Equal(tc.want)) })
	}
}

func TestHasOlder(t *testing.T) {
	created := func(name string, age time.Duration) v1alpha1.SyncTarget {
		return v1alpha1.SyncTarget{ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.NewTime(now.Add(-age))}}
	}
	target := created("m", time.Minute)
	for name, tc := range map[string]struct {
		other v1alpha1.SyncTarget
		want  bool
	}{
		"itself":                       {target, false},
		"its predecessor in a cache":   {created("m", time.Hour), false},
		"an older one":                 {created("z", time.Hour), true},
		"a younger one":                {created("a", 0), false},
		"as old, with an earlier name": {created("a", time.Minute), true},
		"as old, with a later name":    {created("z", time.Minute), false},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(hasOlder([]v1alpha1.SyncTarget{tc.other}, &target)).To(Equal(tc.want))
		})
	}
}

func TestLatestDeadline(t *testing.T) {
	target := withReady(v1alpha1.ReasonReady)
	target.DeletionTimestamp, target.Spec.Heartbeat.GracePeriod = new(metav1.NewTime(now)), &metav1.Duration{Duration: time.Minute}
	target.Status.Conditions = append(target.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionHeartbeatHealthy, Reason: string(v1alpha1.HeartbeatHealthy)})
	on := func(workspacePath string, state v1alpha1.AssignmentState) v1alpha1.Assignment {
		return v1alpha1.Assignment{Spec: v1alpha1.AssignmentSpec{TargetRef: v1alpha1.TargetReference{Workspace: workspacePath}}, Status: v1alpha1.AssignmentStatus{State: state}}
	}
	failing, withdrawing := on("root", v1alpha1.AssignmentFailing), on("root", v1alpha1.AssignmentWithdrawing)
	for name, tc := range map[string]struct {
		assignments []v1alpha1.Assignment
		want        time.Time
	}{
		"no Assignment":              {},
		"another workspace's target": {assignments: []v1alpha1.Assignment{on("root:team", v1alpha1.AssignmentWithdrawing)}},
		"one that fails":             {[]v1alpha1.Assignment{failing}, now.Add(time.Minute)},
		"the longest wait counts":    {[]v1alpha1.Assignment{failing, withdrawing, failing}, now.Add(v1alpha1.DefaultGracePeriod)},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(latestDeadline(target, "root", tc.assignments)).To(Equal(tc.want))
		})
	}
}
