package schedule

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/serving"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Pod is what scheduling knows of an unfinished Pod of a cluster hub.
type Pod struct {
	Name string
	UID  types.UID
	// Node is empty while the Pod is not bound.
	Node string
	// Controller is zero if nothing would replace the Pod.
	Controller Controller
	// Diverted is true if admission gave the Pod Holdfast's scheduler, so that the hub's leaves it alone.
	Diverted bool
	// Pinned is true if the Pod was created with its Node's name, as its replacement would be.
	Pinned             bool
	OfDaemonSet        bool
	Ready, Terminating bool
	// Unreported is true if the Pod is not Ready only because its target is lost, or has just returned.
	Unreported bool
}

// MayServe reports whether removing the Pod could take away something that serves.
func (p Pod) MayServe() bool { return p.Ready || p.Unreported }

// Controller is the object that replaces a Pod.
type Controller struct {
	APIVersion, Kind, Name string
	UID                    types.UID
}

// PodOf reads a hub Pod. It returns false for one that has finished, or is a mirror.
func PodOf(o *translate.Object) (Pod, bool) {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(o.Object, path...)
		return value
	}
	phase := corev1.PodPhase(text("status", "phase"))
	if _, mirror := translate.MirrorOf(o); mirror || phase == corev1.PodSucceeded || phase == corev1.PodFailed {
		return Pod{}, false
	}
	pod := Pod{
		Name: o.GetName(), UID: o.GetUID(), Node: translate.NodeOf(o), OfDaemonSet: translate.OfDaemonSet(o),
		Diverted: translate.Diverted(o), Pinned: translate.Pinned(o), Terminating: o.GetDeletionTimestamp() != nil,
	}
	if owner := metav1.GetControllerOfNoCopy(o); owner != nil {
		pod.Controller = Controller{owner.APIVersion, owner.Kind, owner.Name, owner.UID}
	}
	for _, c := range nested.Items(o.Object, "status", "conditions") {
		if c["type"] == string(corev1.PodReady) {
			pod.Ready = c["status"] == string(corev1.ConditionTrue)
			pod.Unreported = c["reason"] == v1alpha1.ReasonTargetLost || c["reason"] == v1alpha1.ReasonTargetBack
		}
	}
	return pod, true
}

// replaceable reports whether removing the Pod would bring one that can go elsewhere.
func (p Pod) replaceable() bool { return p.Controller != Controller{} && !p.Pinned }

// moves reports whether a move replaces the Pod. A Job's is left to finish.
func (p Pod) moves() bool { return p.replaceable() && p.Controller.Kind != "Job" }

func (p Pod) on(a *v1alpha1.Assignment) bool { return p.Node == translate.NodeName(a.Spec.TargetRef) }

// OnHub reports whether the Pod runs on one of the hub's own Nodes.
func (p Pod) OnHub() bool { return p.Node != "" && !translate.MayBeVirtual(p.Node) }

// Fate is what the hub should do about one of its Pods.
type Fate int

// The fates.
const (
	// Stay leaves the Pod to its runner, or to the hub's own Nodes.
	Stay Fate = iota
	// AwaitPlacement is for a Pod that is pending because its namespace has no target.
	AwaitPlacement
	// NeverRun is for a DaemonSet's Pod, which is meant for one Node and may have none.
	NeverRun
	// Evict asks the Pod's disruption budgets first.
	Evict
	// Discard deletes the Pod at once, without asking its disruption budgets: no target is known to run it.
	Discard
)

// Removes reports whether the Pod is to go, so that its controller makes another.
func (f Fate) Removes() bool { return f == Evict || f == Discard }

// Whereabouts says which targets a hub namespace is on.
type Whereabouts struct {
	// Labelled is true while the namespace has a workspace's label, which keeps its new Pods off the hub's Nodes.
	Labelled    bool
	Assignments []v1alpha1.Assignment
	// Targets holds the SyncTargets of those Assignments, where they exist.
	Targets map[v1alpha1.TargetReference]*v1alpha1.SyncTarget
}

// Judge returns a Pod's fate, and the Assignment that it is on, if any.
func (w Whereabouts) Judge(pod Pod) (Fate, *v1alpha1.Assignment) {
	if pod.OnHub() || pod.Terminating {
		return Stay, nil
	}
	// destination is where a new Pod would go, and could stay.
	destination := w.find(func(a *v1alpha1.Assignment) bool { return a.Spec.Primary && a.Spec.Withdrawal == nil && !a.Ending() })
	if pod.Node == "" {
		return w.judgeUnbound(pod), nil
	}
	a := w.find(pod.on)
	switch {
	case !pod.replaceable() || destination == nil || pod.on(destination) || !w.writable(destination):
		// The Pod has nowhere else to run, so it stays. Its copy may be an orphan, which needs the Pod in order to be adopted again.
	case a == nil:
		return Discard, nil
	case a.Move() == "" && !a.Committed():
	case w.expired(a):
		// The target has had its grace period. The hub may count none of its Pods as healthy, and their budgets would then never let one go.
		return Discard, a
	case pod.moves() && (!pod.MayServe() || w.serves(a, destination)):
		return Evict, a
	}
	return Stay, a
}

// serves reports whether all that a's Pods may need is at their destination.
func (w Whereabouts) serves(a, destination *v1alpha1.Assignment) bool {
	return serving.Awaited(serving.Old{Serving: a.Status.Serving}, serving.Side{Assignment: destination, Target: w.Targets[destination.Spec.TargetRef]}) == ""
}

// Replacing reports whether a controller has yet to replace the last Pod that was evicted with one that is ready.
// Until then it loses no other ready Pod. replicas is how many it wants, or 0 if it does not say.
func (w Whereabouts) Replacing(controller Controller, replicas int, pods []Pod) bool {
	running := 0
	for _, pod := range pods {
		switch {
		case pod.Controller != controller:
		case pod.Terminating && replicas == 0, !pod.Terminating && !pod.Ready && !w.Astray(pod):
			return true
		case !pod.Terminating:
			running++
		}
	}
	return running < replicas
}

// Astray reports whether a Pod that could be replaced is on another target than its namespace's primary.
func (w Whereabouts) Astray(pod Pod) bool {
	primary := w.find(func(a *v1alpha1.Assignment) bool { return a.Spec.Primary })
	return primary != nil && pod.replaceable() && translate.MayBeVirtual(pod.Node) && !pod.on(primary)
}

func (w Whereabouts) judgeUnbound(pod Pod) Fate {
	switch {
	case !pod.Diverted || (!w.Labelled && !pod.replaceable()):
	case !w.Labelled:
		return Discard
	case pod.OfDaemonSet:
		return NeverRun
	case w.find(func(a *v1alpha1.Assignment) bool { return !a.Ending() }) == nil:
		return AwaitPlacement
	}
	return Stay
}

func (w Whereabouts) find(is func(*v1alpha1.Assignment) bool) *v1alpha1.Assignment {
	for i := range w.Assignments {
		if is(&w.Assignments[i]) {
			return &w.Assignments[i]
		}
	}
	return nil
}

func (w Whereabouts) writable(a *v1alpha1.Assignment) bool {
	target := w.Targets[a.Spec.TargetRef]
	return target != nil && retention.Writable(target)
}

func (w Whereabouts) expired(a *v1alpha1.Assignment) bool {
	target := w.Targets[a.Spec.TargetRef]
	return target != nil && target.HeartbeatState() == v1alpha1.HeartbeatExpired
}
