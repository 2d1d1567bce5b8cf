package diagnosis

import (
	"cmp"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// idle finds a copy whose status counts as current although it does no work, such as a DaemonSet that fits no node.
func (c *checker) idle() *Finding {
	return first(c.noNodes, c.lastRun, c.noScaling, c.noAddress, c.emptyTarget)
}

func (c *checker) noNodes() *Finding {
	if !c.is("daemonsets.apps") || c.number("status", "desiredNumberScheduled") > 0 || len(c.livePods()) > 0 {
		return nil
	}
	return found(Blocked, stageCopy, "NoNodes", "No node of the target fits its node selector, affinity and tolerations, so it has no Pod.").
		runOn(c.route[0].Spec.TargetRef.Name, "kubectl get nodes --show-labels").run("kubectl edit %s", c.address())
}

// lastRun judges a CronJob by its latest Job.
func (c *checker) lastRun() *Finding {
	if !c.is("cronjobs.batch") {
		return nil
	}
	// A time that is missing is the zero time.
	due, _ := time.Parse(time.RFC3339, c.text("status", "lastScheduleTime"))
	succeeded, _ := time.Parse(time.RFC3339, c.text("status", "lastSuccessfulTime"))
	if !due.After(succeeded) {
		return nil
	}
	var job metav1.PartialObjectMetadata
	for _, o := range c.Owners {
		// The latest Job is found by its name, which ends in the minute of the run. A mirror's
		// creation time only says when it was mirrored.
		if c.family[o.UID] && o.Name > job.Name {
			job = o
		}
	}
	next := "kubectl describe " + c.address()
	if job.Name != "" {
		next = "holdfast why job/" + job.Name + " -n " + c.Namespace.Name
	}
	if event := c.cause(map[types.UID]bool{job.UID: job.UID != ""}); event != nil && len(c.livePods()) == 0 {
		return warnedOf(event).run("%s", next)
	}
	if active, _, _ := unstructured.NestedSlice(c.Object.Object, "status", "active"); len(active) > 0 {
		return nil
	}
	return found(Blocked, stageCopy, "LastRunFailed", "Its run of %s has ended without success.", due.UTC().Format(time.RFC3339)).run("%s", next)
}

func (c *checker) noScaling() *Finding {
	if !c.is("horizontalpodautoscalers.autoscaling") {
		return nil
	}
	for _, name := range []autoscalingv2.HorizontalPodAutoscalerConditionType{autoscalingv2.AbleToScale, autoscalingv2.ScalingActive} {
		// ScalingDisabled only says that the workload was scaled to zero.
		if is := meta.FindStatusCondition(c.conditions(), string(name)); is != nil && is.Status == metav1.ConditionFalse && is.Reason != "ScalingDisabled" {
			return found(Blocked, stageCopy, cmp.Or(is.Reason, is.Type), "It scales nothing: %s", display.Sentence(is.Message)).run("kubectl describe %s", c.address())
		}
	}
	return nil
}

func (c *checker) noAddress() *Finding {
	addresses, _, _ := unstructured.NestedSlice(c.Object.Object, "status", "loadBalancer", "ingress")
	if !c.is("services") || c.text("spec", "type") != string(corev1.ServiceTypeLoadBalancer) || len(addresses) > 0 {
		return nil
	}
	f := found(Waiting, stageCopy, "NoAddress", "The target has given it no external address yet, and never will if it has no controller for load balancers.")
	if event := c.cause(c.family); event != nil {
		f = warnedOf(event)
	}
	return f.run("kubectl describe %s", c.address())
}

// emptyTarget finds a target that makes none of a workload's Pods, although it should run some.
func (c *checker) emptyTarget() *Finding {
	if !c.is("deployments.apps", "statefulsets.apps", "daemonsets.apps") || c.sendsPods() {
		return nil
	}
	hasPods := map[v1alpha1.TargetReference]bool{}
	for _, pod := range c.livePods() {
		mark, _ := translate.MirrorOf(pod)
		hasPods[mark.TargetRef()] = true
	}
	i := slices.IndexFunc(c.route, func(a *v1alpha1.Assignment) bool {
		if report := c.reportOf(a); report != nil {
			return report.Wanted > 0 && report.Replicas == 0 && !hasPods[a.Spec.TargetRef]
		}
		return a.Spec.Division == nil && !a.Spec.Primary && a.Status.Ready < a.Status.Synced && !hasPods[a.Spec.TargetRef]
	})
	if i < 0 || len(hasPods) == 0 {
		return nil
	}
	a := c.route[i]
	owners := map[types.UID]bool{c.Object.GetUID(): true}
	for j := range c.Owners {
		mark, _ := translate.MirrorOf(&c.Owners[j])
		owners[c.Owners[j].UID] = c.family[c.Owners[j].UID] && mark.TargetRef() == a.Spec.TargetRef
	}
	f := found(Waiting, stageCopy, "InProgress", "")
	if event := c.cause(owners); event != nil {
		f = warnedOf(event)
	} else if c.is("daemonsets.apps") {
		return nil // It may be meant for none of that target's nodes.
	}
	f.Message = display.Sentence("No Pod of it has been seen on " + a.Spec.TargetRef.String() + ". " + f.Message)
	return describeThere(f, a, c.Resource, c.Object.GetName())
}

func warnedOf(event *corev1.Event) *Finding {
	return found(Blocked, stageCopy, event.Reason, "%s %s: %s", event.InvolvedObject.Kind, event.InvolvedObject.Name, display.Sentence(event.Message))
}
