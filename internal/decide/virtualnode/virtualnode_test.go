package virtualnode

import (
	"net/netip"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

func readyTarget() *v1alpha1.SyncTarget {
	return &v1alpha1.SyncTarget{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "east"},
		Status:     v1alpha1.SyncTargetStatus{Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonReady}}},
	}
}

func TestOnlyAClusterHubHasTaintsOnItsNodes(t *testing.T) {
	notReady := corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule}
	for hub, want := range map[workspace.HubKind][]corev1.Taint{
		workspace.ClusterHub:      {notReady, taint},
		workspace.ControlPlaneHub: {},
	} {
		node := New("east")
		node.Spec.Taints = []corev1.Taint{notReady}
		Mark(node, readyTarget(), hub)
		NewWithT(t).Expect(node.Spec.Taints).To(Equal(want), string(hub))
	}
}

func TestMarksAloneDoNotMakeANodeVirtual(t *testing.T) {
	g, node := NewWithT(t), New("east")
	Mark(node, readyTarget(), workspace.ClusterHub)
	key, virtual := TargetOf(node)
	g.Expect(key.String()).To(Equal("default/east"))
	g.Expect(virtual).To(BeTrue())

	node.Spec.ProviderID = "cloud://machine"
	_, virtual = TargetOf(node)
	g.Expect(virtual).To(BeFalse())
}

func TestReportUndoesWhatTheHubWroteWhileTheOperatorWasAway(t *testing.T) {
	g, now, address := NewWithT(t), time.Unix(1000, 0), netip.MustParseAddrPort("192.0.2.7:9444")
	foreign := corev1.NodeCondition{Type: corev1.NodeNetworkUnavailable, Status: corev1.ConditionFalse}
	status := &corev1.NodeStatus{Conditions: []corev1.NodeCondition{
		{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionUnknown}, {Type: corev1.NodeReady, Status: corev1.ConditionUnknown}, foreign,
	}}
	Report(status, readyTarget(), address, now)
	g.Expect(status.Conditions).To(ConsistOf(foreign, And(HaveField("Status", corev1.ConditionTrue), HaveField("LastTransitionTime.Time", now))))

	settled := status.DeepCopy()
	Report(status, readyTarget(), address, now.Add(time.Hour))
	g.Expect(status).To(Equal(settled))
}

func TestRenewIntervalIsNeverLongerThanAKubelets(t *testing.T) {
	for timeout, want := range map[time.Duration]time.Duration{4 * time.Second: time.Second, time.Hour: 10 * time.Second} {
		target := readyTarget()
		target.Spec.Heartbeat.Timeout = &metav1.Duration{Duration: timeout}
		NewWithT(t).Expect(RenewInterval(target)).To(Equal(want))
	}
}
