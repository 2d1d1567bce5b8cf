package podstatus

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

const gate = "example.com/gate"

// sides holds the two Pods, and patches them as an API server does.
type sides struct {
	*WithT
	hub, target     *corev1.Pod
	applied, routed bool
}

func newSides(t *testing.T) *sides {
	pod := func(uid types.UID, generation int64) *corev1.Pod {
		return &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "web", UID: uid, Generation: generation, ResourceVersion: "1"},
			Spec: corev1.PodSpec{
				RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "app"}},
				ReadinessGates: []corev1.PodReadinessGate{{ConditionType: gate}, {ConditionType: corev1.PodReady}},
			},
			Status: corev1.PodStatus{Phase: corev1.PodRunning},
		}
	}
	return &sides{WithT: NewWithT(t), hub: pod("hub", 7), target: pod("target", 3), applied: true}
}

func (s *sides) object(pod *corev1.Pod) *unstructured.Unstructured {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	s.Expect(err).NotTo(HaveOccurred())
	return &unstructured.Unstructured{Object: content}
}

func (s *sides) plan(memory *Memory) Patches {
	patches, err := Plan(Pair{Hub: s.object(s.hub), Target: s.object(s.target), Applied: s.applied, Routed: s.routed}, memory)
	s.Expect(err).NotTo(HaveOccurred())
	return patches
}

// write reports false for a conflict.
func (s *sides) write(pod *corev1.Pod, patch []byte) bool {
	if patch == nil {
		return true
	}
	s.Expect(string(patch)).To(ContainSubstring(`"uid":"%s"`, pod.UID))
	merged, err := strategicpatch.StrategicMergePatch(nested.Encode(pod), patch, pod)
	s.Expect(err).NotTo(HaveOccurred())
	var next corev1.Pod
	s.Expect(json.Unmarshal(merged, &next)).To(Succeed())
	if next.ResourceVersion != pod.ResourceVersion {
		return false
	}
	*pod = next
	touch(pod)
	return true
}

func touch(pod *corev1.Pod) {
	version, _ := strconv.Atoi(pod.ResourceVersion)
	pod.ResourceVersion = strconv.Itoa(version + 1)
}

// settle has no Memory, so each of its rounds is like the first after a restart.
func (s *sides) settle() {
	for range 3 {
		patches := s.plan(nil)
		if patches.Hub == nil && patches.Target == nil {
			return
		}
		s.Expect(s.write(s.hub, patches.Hub) && s.write(s.target, patches.Target)).To(BeTrue())
	}
	s.Expect(s.plan(nil)).To(BeNil(), "the writes do not stop")
}

// do takes "side type=status", or "side type=" to remove the condition.
func (s *sides) do(step string) {
	side, change, _ := strings.Cut(step, " ")
	t, status, _ := strings.Cut(change, "=")
	condition := map[string]string{"type": t, "status": status}
	if status == "" {
		condition = map[string]string{"type": t, "$patch": "delete"}
	}
	pod := map[string]*corev1.Pod{"hub": s.hub, "target": s.target}[side]
	s.write(pod, fmt.Appendf(nil, `{"metadata":{"uid":%q},"status":{"conditions":[%s]}}`, pod.UID, nested.Encode(condition)))
}

func conditionsOf(pod *corev1.Pod) []string {
	var all []string
	for _, c := range pod.Status.Conditions {
		all = append(all, fmt.Sprintf("%s=%s", c.Type, c.Status))
	}
	return all
}

func TestConditionsAreOwnedByType(t *testing.T) {
	const on, off, gone = gate + "=True", gate + "=False", gate + "="
	for name, c := range map[string]struct {
		steps       []string
		hub, target string
	}{
		"a gate set on the hub goes down":          {[]string{"hub " + off, "hub " + on}, on, on},
		"and is put back on the target":            {[]string{"hub " + on, "target " + off, "target " + gone}, on, on},
		"and is removed there with the hub's":      {[]string{"hub " + on, "hub " + gone}, "", ""},
		"after which the target may have it":       {[]string{"hub " + on, "hub " + gone, "target " + off}, off, off},
		"a gate set on the target follows it":      {[]string{"target " + on, "target " + off}, off, off},
		"also when it is removed":                  {[]string{"target " + on, "target " + gone}, "", ""},
		"until the hub sets it":                    {[]string{"target " + off, "hub " + on, "target " + off}, on, on},
		"even back to what once came up":           {[]string{"target " + off, "hub " + on, "hub " + off, "target " + on}, off, off},
		"the hub's Ready is repaired, not sent":    {[]string{"target Ready=True", "hub Ready=False"}, "Ready=True", "Ready=True"},
		"the hub's PodScheduled stays there":       {[]string{"hub PodScheduled=True"}, "PodScheduled=True", ""},
		"the hub's disruption is not erased":       {[]string{"hub DisruptionTarget=True", "target DisruptionTarget=False"}, "DisruptionTarget=True", "DisruptionTarget=False"},
		"one that is called off hides nothing":     {[]string{"hub DisruptionTarget=False", "target DisruptionTarget=True"}, "DisruptionTarget=True", "DisruptionTarget=True"},
		"the target's disruption follows it":       {[]string{"target DisruptionTarget=True", "target DisruptionTarget=False"}, "DisruptionTarget=False", "DisruptionTarget=False"},
		"another type of the hub's stays there":    {[]string{"hub Mine=True", "target Ready=True"}, "Mine=True Ready=True", "Ready=True"},
		"another type of the target's comes, goes": {[]string{"target PodResizePending=True", "target Its=True", "target PodResizePending="}, "Its=True", "Its=True"},
		"a type that the hub would refuse":         {[]string{"target a/b/c=True"}, "", "a/b/c=True"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSides(t)
			for _, step := range c.steps {
				s.do(step)
				s.settle()
			}
			s.Expect(conditionsOf(s.hub)).To(ConsistOf(strings.Fields(c.hub)))
			s.Expect(conditionsOf(s.target)).To(ConsistOf(strings.Fields(c.target)))
		})
	}
}

func TestAWriteThatRacesThePatchSurvives(t *testing.T) {
	for name, c := range map[string]struct {
		before, racing string
		lands          bool
	}{
		"a gate beside other news":   {"target Ready=False", "hub " + gate + "=True", true},
		"a gate that both sides set": {"target " + gate + "=False", "hub " + gate + "=True", false},
		"a disruption":               {"target DisruptionTarget=False", "hub DisruptionTarget=True", false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSides(t)
			s.do(c.before)
			patches := s.plan(nil)
			s.do(c.racing)
			s.Expect(s.write(s.hub, patches.Hub)).To(Equal(c.lands))
			s.settle()
			s.Expect(conditionsOf(s.hub)).To(ContainElement(strings.TrimPrefix(c.racing, "hub ")))
		})
	}
	t.Run("an outcome", func(t *testing.T) {
		s := newSides(t)
		s.hub.Status.Phase = corev1.PodPending
		patches := s.plan(nil)
		s.hub.Status.Phase = corev1.PodFailed
		touch(s.hub)
		s.Expect(s.write(s.hub, patches.Hub)).To(BeFalse())
	})
}

func TestStatusComesUpAsTheHubAcceptsIt(t *testing.T) {
	type status = corev1.PodStatus
	app := func(state corev1.ContainerState) []corev1.ContainerStatus {
		return []corev1.ContainerStatus{{Name: "app", State: state}}
	}
	running := app(corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
	failed := app(corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1}})
	ready := func(generation int64, reason string) []corev1.PodCondition {
		return []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, ObservedGeneration: generation, Reason: reason}}
	}
	for name, c := range map[string]struct {
		hub, target, want status
		policy            corev1.RestartPolicy
		behind, routed    bool
	}{
		"the hub's class and claims stay": {
			hub:    status{QOSClass: corev1.PodQOSBestEffort},
			target: status{QOSClass: corev1.PodQOSBurstable, NominatedNodeName: "n", ResourceClaimStatuses: []corev1.PodResourceClaimStatus{{Name: "gpu"}}},
			want:   status{QOSClass: corev1.PodQOSBestEffort},
		},
		"an observed generation is the hub's": {
			target: status{ObservedGeneration: 3, Conditions: ready(2, "")}, want: status{ObservedGeneration: 7, Conditions: ready(6, "")},
		},
		"but not before it is applied": {behind: true, target: status{ObservedGeneration: 3}, want: status{ObservedGeneration: 6}},
		"an old reason goes": {
			hub: status{Reason: "Old", Conditions: ready(7, "Old")}, target: status{Conditions: ready(0, "")}, want: status{Conditions: ready(0, "")},
		},
		"an outcome is final": {
			hub: status{Phase: corev1.PodFailed}, target: status{Phase: corev1.PodRunning, Conditions: ready(0, "")}, want: status{Phase: corev1.PodFailed},
		},
		"an unknown phase is ignored": {hub: status{Phase: corev1.PodPending}, target: status{Phase: "Odd"}, want: status{Phase: corev1.PodPending}},
		"an ended container stays so": {hub: status{ContainerStatuses: failed}, target: status{ContainerStatuses: running}, want: status{ContainerStatuses: failed}},
		"unless it may restart": {
			policy: corev1.RestartPolicyOnFailure,
			hub:    status{ContainerStatuses: failed}, target: status{ContainerStatuses: running}, want: status{ContainerStatuses: running},
		},
		"injected containers are left out": {
			target: status{InitContainerStatuses: []corev1.ContainerStatus{{Name: "mesh"}}, ContainerStatuses: append([]corev1.ContainerStatus{{Name: "proxy"}}, running...)},
			want:   status{ContainerStatuses: running},
		},
		"a hub that would route to addresses has none": {
			routed: true,
			hub:    status{PodIP: "10.0.0.9", PodIPs: []corev1.PodIP{{IP: "10.0.0.9"}}},
			target: status{Phase: corev1.PodRunning, PodIP: "10.0.0.1", HostIP: "10.1.0.1"},
			want:   status{Phase: corev1.PodRunning, HostIP: "10.1.0.1", HostIPs: []corev1.HostIP{{IP: "10.1.0.1"}}},
		},
		"addresses are replaced, and agree": {
			hub:    status{PodIP: "10.0.0.9", PodIPs: []corev1.PodIP{{IP: "10.0.0.9"}}},
			target: status{PodIP: "10.0.0.1", PodIPs: []corev1.PodIP{{IP: "fd00::1"}, {IP: "10.0.0.2"}}, HostIP: "odd", HostIPs: []corev1.HostIP{{IP: "10.1.0.1"}}},
			want:   status{PodIP: "10.0.0.1", PodIPs: []corev1.PodIP{{IP: "10.0.0.1"}, {IP: "fd00::1"}}, HostIP: "10.1.0.1", HostIPs: []corev1.HostIP{{IP: "10.1.0.1"}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSides(t)
			s.hub.Status, s.target.Status, s.applied, s.routed = c.hub, c.target, !c.behind, c.routed
			if c.policy != "" {
				s.hub.Spec.RestartPolicy = c.policy
			}
			s.settle()
			s.Expect(nested.Encode(s.hub.Status)).To(MatchJSON(nested.Encode(c.want)))
		})
	}
}

func TestAHugeStatusIsBounded(t *testing.T) {
	s := newSides(t)
	long := strings.Repeat("€", 5000)
	container := corev1.ContainerStatus{Name: "app", Image: long, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: long}}}
	for i := range 100 {
		s.target.Status.Conditions = append(s.target.Status.Conditions, corev1.PodCondition{Type: corev1.PodConditionType(fmt.Sprint("T", i)), Message: long})
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMountStatus{MountPath: fmt.Sprint(long, i)})
	}
	s.target.Status.Conditions = append(s.target.Status.Conditions, corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue})
	s.target.Status.ContainerStatuses = []corev1.ContainerStatus{container}
	s.settle()
	s.Expect(len(nested.Encode(s.hub))).To(BeNumerically("<", maxDetailed))
	s.Expect(conditionsOf(s.hub)).To(And(HaveLen(maxOtherConditions+1), ContainElement("Ready=True")))
}

func TestWritesStopWhenTheHubPrunesAField(t *testing.T) {
	s, memory := newSides(t), &Memory{}
	s.target.Status.ObservedGeneration = 3
	for _, step := range []string{"target Ready=False", "target Ready=True", "hub Ready=False"} {
		s.do(step)
		patches := s.plan(memory)
		s.Expect(patches.Hub).NotTo(BeNil(), step)
		s.write(s.hub, patches.Hub)
		s.hub.Status.ObservedGeneration = 0
		memory.Stored(patches, s.object(s.hub))
		s.Expect(s.plan(nil).Hub).NotTo(BeNil())
		s.Expect(s.plan(memory).Hub).To(BeNil())
	}
	s.Expect(conditionsOf(s.hub)).To(ConsistOf("Ready=True"))
}

func TestContainerStatusesKeepTheTargetsOrder(t *testing.T) {
	s := newSides(t)
	ended := func(name, reason string) corev1.ContainerStatus {
		return corev1.ContainerStatus{Name: name, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: reason}}}
	}
	s.hub.Spec.Containers = []corev1.Container{{Name: "work"}, {Name: "log"}}
	s.hub.Status.ContainerStatuses = []corev1.ContainerStatus{ended("work", "Completed"), ended("log", "Error")}
	s.target.Status.ContainerStatuses = []corev1.ContainerStatus{ended("log", "Error"), ended("work", "Completed")}
	s.settle()
	s.Expect(s.hub.Status.ContainerStatuses).To(Equal(s.target.Status.ContainerStatuses))
}
