package schedule_test

import (
	"cmp"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// clusterHub is a hub whose namespace shop is labelled for root, and wants one replica.
type clusterHub struct {
	*hub
	pods []schedule.Pod
}

type clusterStories map[string]func(*clusterHub)

func (s clusterStories) run(t *testing.T) {
	for name, story := range s {
		t.Run(name, func(t *testing.T) {
			h := &clusterHub{hub: newHub(t, "a", "b")}
			root := h.Tree.ByName("root").DeepCopy()
			metav1.SetMetaDataAnnotation(&root.ObjectMeta, v1alpha1.HubKindAnnotation, string(workspace.ClusterHub))
			h.Tree = workspace.NewTree([]v1alpha1.Workspace{*root, *h.Tree.ByName("team")}, "holdfast-system")
			h.Namespaces[0].Labels[v1alpha1.WorkspaceLabel] = "root"
			h.Workloads = func(string) schedule.Workloads { return schedule.Workloads{Pods: h.pods, Replicas: 1} }
			h.has(replica("a"))
			story(h)
		})
	}
}

func ref(target string) v1alpha1.TargetReference {
	return v1alpha1.TargetReference{Workspace: "root", Name: target}
}

func bare(target string) schedule.Pod {
	return schedule.Pod{Name: "on-" + target, Node: translate.NodeName(ref(target)), Diverted: true, Ready: true}
}

func replica(target string) schedule.Pod {
	pod := bare(target)
	pod.Controller = schedule.Controller{Kind: "ReplicaSet", UID: "web"}
	return pod
}

func starting(target string) schedule.Pod {
	pod := replica(target)
	pod.Ready = false
	return pod
}

func (h *clusterHub) has(pods ...schedule.Pod) { h.pods = pods }

func (h *clusterHub) whereabouts() schedule.Whereabouts {
	w := schedule.Whereabouts{
		Labelled: h.Namespaces[0].Labels[v1alpha1.WorkspaceLabel] != "", Assignments: h.Assignments,
		Targets: map[v1alpha1.TargetReference]*v1alpha1.SyncTarget{},
	}
	for i := range h.Targets {
		w.Targets[ref(h.Targets[i].Name)] = &h.Targets[i]
	}
	return w
}

// evict does the part of the reconciler that is about to evict the first Pod.
func (h *clusterHub) evict(slot string) {
	h.assignment(slot).Spec.Withdrawal.Move = v1alpha1.MoveEvicting
}

// handOver drains a, and lets b take over.
func (h *clusterHub) handOver() {
	h.Helper()
	h.start()
	h.drain("a")
	h.expect("shop@a primary Drained?", "shop@b standby")
	h.report(available, "shop@b")
	h.expect("shop@a Drained? HandedOver", "shop@b primary standby")
}

// failOver expires a, and begins to replace its Pods on b.
func (h *clusterHub) failOver() {
	h.Helper()
	h.start()
	h.expire("a")
	h.run()
	h.evict("shop@a")
	h.expect("shop@a Expired? Evicting", "shop@b primary")
}

func TestPodsMoveOneAtATime(t *testing.T) {
	terminating := replica("a")
	terminating.Terminating = true
	clusterStories{"after the handover": func(h *clusterHub) {
		h.handOver()
		for name, c := range map[string]struct {
			replicas int
			pods     []schedule.Pod
			waits    bool
		}{
			"none has moved":                     {2, []schedule.Pod{replica("a"), replica("a")}, false},
			"the replacement is not made yet":    {2, []schedule.Pod{terminating, replica("a")}, true},
			"nor is the last one there any more": {2, []schedule.Pod{replica("a")}, true},
			"the replacement is not ready":       {2, []schedule.Pod{starting("b"), replica("a")}, true},
			"it is":                              {2, []schedule.Pod{terminating, replica("b"), replica("a")}, false},
			"an old Pod is not ready":            {2, []schedule.Pod{starting("a"), replica("a")}, false},
			"a controller without a count":       {0, []schedule.Pod{terminating, replica("a")}, true},
		} {
			if got := h.whereabouts().Replacing(replica("a").Controller, c.replicas, c.pods); got != c.waits {
				h.Errorf("%s: got %t", name, got)
			}
		}
		ofJob := replica("a")
		ofJob.Controller.Kind = "Job"
		if fate, _ := h.whereabouts().Judge(ofJob); fate != schedule.Stay {
			h.Errorf("the fate of a Job's Pod is %v", fate)
		}
	}}.run(t)
}

func TestOneTarget(t *testing.T) {
	clusterStories{
		"an unlabelled namespace is not placed": func(h *clusterHub) {
			h.addNamespace("blog")
			h.start()
			h.expect("shop@a primary")
			h.expectReady(v1alpha1.ReasonReady, "")
		},
		"a count of two gets one": func(h *clusterHub) {
			h.start(count(2))
			h.expect("shop@a primary")
			h.expectReady(v1alpha1.ReasonOneTargetOnly, "count of 1")
		},
		"all gets one, which fails over": func(h *clusterHub) {
			h.start(all)
			h.expect("shop@a primary")
			h.expectReady(v1alpha1.ReasonOneTargetOnly, "count of 1")
			h.expire("a")
			h.expect("shop@a primary Expired?", "shop@b standby")
		},
		"of two new placements the older gets the namespace": func(h *clusterHub) {
			h.place("z", on("b"))
			h.wait(delay)
			h.start(on("a"))
			h.expect("shop@b primary")
			h.expectReady(v1alpha1.ReasonOneTargetOnly, "shop (Placement z)")
		},
		"an older placement does not take it from the one that has it": func(h *clusterHub) {
			h.start(of("none"), on("a"))
			h.wait(delay)
			h.place("z", on("b"))
			h.run()
			h.place("p", of("shop"))
			h.expect("shop@b primary")
			h.expectReady(v1alpha1.ReasonOneTargetOnly, "Placement z")
		},
		"nor from one whose selector cannot be read": func(h *clusterHub) {
			h.start(on("a"))
			h.placement("p").Spec.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"not a key": ""}}
			h.place("z", on("b"))
			h.expect("shop@a primary")
		},
		"the next placement takes over by a move": func(h *clusterHub) {
			h.start(on("a"))
			h.place("z", on("b"))
			h.unplace()
			h.run()
			h.expect("shop@a Unplaced? HandedOver", "shop@b primary standby")
		},
	}.run(t)
}

func TestHandOver(t *testing.T) {
	clusterStories{
		"the commit waits for the old Pods to go and the new ones to be ready": func(h *clusterHub) {
			h.handOver()
			h.expectReady(v1alpha1.ReasonMoving, "disruption budgets")
			h.evict("shop@a")
			for _, pods := range [][]schedule.Pod{{replica("a"), replica("b")}, nil, {starting("b")}} {
				h.has(pods...)
				h.wait(delay)
				h.expect("shop@a Drained? Evicting", "shop@b primary standby")
			}
			h.expectReady(v1alpha1.ReasonMoving, "its new Pods to be ready")
			h.has(replica("b"))
			h.waitOut()
			h.expect("shop@a Drained!", "shop@b primary")
		},
		"but not for one that was not ready before either": func(h *clusterHub) {
			h.has(replica("a"), starting("a"))
			h.handOver()
			h.has(replica("b"), starting("b"))
			h.waitOut()
			h.expect("shop@a Drained!", "shop@b primary")
		},
		"nothing is handed to a target that lacks a copy, however badly the old one does": func(h *clusterHub) {
			h.start(on("a"))
			h.place("z", on("b"))
			h.unplace()
			h.settle()
			h.fallsShort("shop@a", short("one", 0))
			h.fallsShort("shop@b", short("other", 0))
			h.wait(delay)
			h.expect("shop@a primary Unplaced?", "shop@b standby")
		},
		"the new side stays primary while its Pods are applied": func(h *clusterHub) {
			h.handOver()
			h.report(syncing, "shop@b")
			h.expect("shop@a Drained? HandedOver", "shop@b primary standby")
		},
		"a namespace without Pods waits only for the delay": func(h *clusterHub) {
			h.has()
			h.start()
			h.drain("a")
			h.run()
			h.wait(delay)
			h.expect("shop@a Drained!", "shop@b primary")
		},
		"a Pod without a controller holds the old copies": func(h *clusterHub) {
			h.handOver()
			h.has(bare("a"), replica("b"))
			h.expect("shop@a Drained? HandedOver", "shop@b primary standby")
			h.expectReady(v1alpha1.ReasonMoving, "pods/on-a")
		},
		"a drain whose replacements do not start is called off, and they come back": func(h *clusterHub) {
			h.handOver()
			h.evict("shop@a")
			h.has(replica("a"), starting("b"))
			h.undrain("a")
			h.expect("shop@a primary", "shop@b standby Surplus? HandedOver")
		},
		"a failover that has replaced Pods is not": func(h *clusterHub) {
			h.failOver()
			h.answer("a")
			h.expect("shop@a Surplus? Evicting", "shop@b primary")
			h.lose("b")
			h.expect("shop@a Surplus? Evicting", "shop@b primary")
		},
		"but the old target can be the new one's replacement": func(h *clusterHub) {
			h.failOver()
			h.has(replica("a"), replica("b"))
			h.expire("b")
			h.expect("shop@a Expired? Evicting", "shop@b primary")
			h.answer("a")
			h.expect("shop@a primary", "shop@b Expired? HandedOver")
		},
		"a namespace that goes nowhere is withdrawn with its Pods": func(h *clusterHub) {
			h.start()
			h.unplace()
			h.settle()
			h.wait(delay)
			h.expect("shop@a Unplaced!")
		},
		"one that changes workspace and target is handed over": func(h *clusterHub) {
			h.start(on("a"))
			h.place("q", inTeam, on("b"))
			h.Namespaces[0].Labels[v1alpha1.WorkspaceLabel] = "team"
			h.run()
			h.expect("shop@a Unplaced? HandedOver", "team:shop@b primary standby")
		},
	}.run(t)
}

func TestAPodIsNotRemovedForWhatItsReplacementWouldHaveToo(t *testing.T) {
	born := func(spec corev1.PodSpec, admitted bool, boundTo string) schedule.Pod {
		pod := &corev1.Pod{Spec: spec}
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", UID: "web", Controller: new(true)}}
		if admitted {
			translate.Divert(pod)
		}
		pod.Spec.NodeName = cmp.Or(pod.Spec.NodeName, boundTo)
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
		if err != nil {
			t.Fatal(err)
		}
		read, _ := schedule.PodOf(&translate.Object{Object: content})
		return read
	}
	old, gone := translate.NodeName(ref("a")), translate.NodeName(ref("gone"))
	clusterStories{"after a handover, without the label": func(h *clusterHub) {
		h.handOver()
		w := schedule.Whereabouts{
			Assignments: h.Assignments, Targets: map[v1alpha1.TargetReference]*v1alpha1.SyncTarget{ref("a"): h.target("a"), ref("b"): h.target("b")},
		}
		for name, c := range map[string]struct {
			pod  schedule.Pod
			want schedule.Fate
		}{
			"bound to the old target":    {born(corev1.PodSpec{}, true, old), schedule.Evict},
			"pinned to it":               {born(corev1.PodSpec{NodeName: old}, true, ""), schedule.Stay},
			"bound to no target's Node":  {born(corev1.PodSpec{}, true, gone), schedule.Discard},
			"pinned to that":             {born(corev1.PodSpec{NodeName: gone}, true, ""), schedule.Stay},
			"given our scheduler":        {born(corev1.PodSpec{}, true, ""), schedule.Discard},
			"written with our scheduler": {born(corev1.PodSpec{SchedulerName: translate.SchedulerName}, false, ""), schedule.Stay},
		} {
			if got, _ := w.Judge(c.pod); got != c.want {
				h.Errorf("the fate of a Pod %s is %v, want %v", name, got, c.want)
			}
		}
	}}.run(t)
}

func TestJudge(t *testing.T) {
	judge := func(h *clusterHub, pod schedule.Pod, want schedule.Fate) {
		h.Helper()
		if got, _ := h.whereabouts().Judge(pod); got != want {
			h.Errorf("with %q, the fate of %+v is %v, want %v", h.describe(), pod, got, want)
		}
	}
	pending := schedule.Pod{Diverted: true, Controller: replica("a").Controller}
	onHub, terminating := replica("a"), replica("a")
	onHub.Node, terminating.Terminating = "worker", true

	clusterStories{
		"before a placement": func(h *clusterHub) {
			judge(h, pending, schedule.AwaitPlacement)
			judge(h, replica("a"), schedule.Stay)
			h.start()
			judge(h, pending, schedule.Stay)
			judge(h, schedule.Pod{Diverted: true, OfDaemonSet: true}, schedule.NeverRun)
		},
		"outside a workspace": func(h *clusterHub) {
			delete(h.Namespaces[0].Labels, v1alpha1.WorkspaceLabel)
			judge(h, pending, schedule.Discard)
			judge(h, schedule.Pod{Diverted: true}, schedule.Stay)
			judge(h, schedule.Pod{Controller: pending.Controller}, schedule.Stay)
			judge(h, replica("a"), schedule.Stay)
		},
		"before the handover": func(h *clusterHub) {
			h.start()
			h.expire("a")
			h.settle()
			judge(h, replica("a"), schedule.Stay)
		},
		"after it": func(h *clusterHub) {
			h.handOver()
			judge(h, replica("a"), schedule.Evict)
			judge(h, replica("gone"), schedule.Discard)
			for _, pod := range []schedule.Pod{bare("a"), bare("gone"), replica("b"), onHub, terminating} {
				judge(h, pod, schedule.Stay)
			}
		},
		"from a target that does not answer": func(h *clusterHub) {
			h.handOver()
			h.lose("a")
			judge(h, replica("a"), schedule.Evict)
			h.expire("a")
			judge(h, replica("a"), schedule.Discard)
			judge(h, bare("a"), schedule.Stay)
		},
		"to a target that refuses a copy": func(h *clusterHub) {
			h.handOver()
			h.report(v1alpha1.AssignmentFailing, "shop@b")
			judge(h, replica("a"), schedule.Stay)
		},
		"to a target that takes no writes": func(h *clusterHub) {
			h.handOver()
			h.pause("b")
			judge(h, replica("a"), schedule.Stay)
		},
	}.run(t)
}
