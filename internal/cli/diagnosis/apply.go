package diagnosis

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

const reasonSyncFailed = "SyncFailed"

// reportsBack reports whether the object's status is sure to show that a copy exists.
func (s *Snapshot) reportsBack() bool {
	return s.is("pods", "jobs.batch", "deployments.apps", "statefulsets.apps", "daemonsets.apps")
}

// confirmed reports whether the object's own status shows that this target has it as it is now.
func (l *leg) confirmed() bool {
	switch {
	case l.mirrored():
		return true
	case l.is("pods") || l.sendsPods():
		return !slices.ContainsFunc(l.pods, func(p *corev1.Pod) bool { return p.Status.StartTime == nil })
	case l.is("jobs.batch"):
		return l.text("status", "startTime") != ""
	}
	seen := l.number("status", "observedGeneration")
	return l.assignment.Spec.Primary && seen > 0 && seen >= l.Object.GetGeneration()
}

// failure returns the Assignment's line about the object, its kind or its namespace.
func (l *leg) failure() *v1alpha1.Failure {
	if l.mirrored() {
		return nil
	}
	for i, f := range l.assignment.Status.Failures {
		named := f.Name == l.Object.GetName()
		if l.sendsPods() {
			named = slices.ContainsFunc(l.pods, func(p *corev1.Pod) bool { return p.Name == f.Name })
		}
		if f.String() == "namespaces" || (f.GroupResource == l.sent() && (named || f.Name == "*")) {
			return &l.assignment.Status.Failures[i]
		}
	}
	return nil
}

func (l *leg) applied() *Finding {
	a := l.assignment
	if l.mirrored() {
		return nil
	}
	if f := l.failure(); f != nil {
		return l.refused(*f)
	}
	describe := "kubectl describe assignment " + a.Name + " -n " + a.Namespace
	switch status := a.Status; {
	case l.confirmed():
	case int(status.Failed) > len(status.Failures):
		// The list is cut short. An event outlives its failure, so it counts only here.
		prefix := "Target " + l.ref.Name + ": "
		for _, e := range l.warnings(l.family) {
			if message, ours := strings.CutPrefix(e.Message, prefix); ours && e.Reason == reasonSyncFailed {
				return l.refused(v1alpha1.Failure{GroupResource: l.sent(), Name: e.InvolvedObject.Name, Message: message})
			}
		}
		return found(Unknown, linkApply, "TooManyFailures", "%d objects of the namespace fail on %s. This one is not among the first %d, and has no event that says so. Mend those first.",
			status.Failed, l.ref, len(status.Failures)).run("%s", describe)
	case status.State == "" || status.State == v1alpha1.AssignmentPending,
		// Workloads that are not current keep an Assignment Syncing too, and are no reason to doubt this object.
		status.State == v1alpha1.AssignmentSyncing && status.Synced == status.Ready && !l.reportsBack():
		return found(Waiting, linkApply, "Syncing", "The namespace is being sent to %s.", l.ref).run("%s", describe)
	case a.Spec.Withdrawal != nil && !l.onCluster() && l.is("pods", "jobs.batch") && translate.Annotation(l.Object, v1alpha1.RunOnAnnotation) == "":
		return found(Waiting, linkApply, v1alpha1.ReasonMoving, "It starts once the namespace has moved from %s.", l.ref).run("holdfast status --watch")
	case status.State == v1alpha1.AssignmentUnreachable:
		return found(Waiting, linkApply, string(status.State), "Target %s has only just answered, or has only just stopped.", l.ref).run("%s", describe)
	}
	l.pass(linkApply, "no failure in the target's namespace %s", cmp.Or(a.Status.TargetNamespace, a.Spec.Namespace))
	return nil
}

func (l *leg) refused(failure v1alpha1.Failure) *Finding {
	a, message := l.assignment, display.Sentence(failure.Message)
	switch {
	case failure.String() == "namespaces" || failure.Name == "*":
		return found(Blocked, linkApply, reasonSyncFailed, "Holdfast cannot sync %s on %s: %s", failure.GroupResource, l.ref, message).
			run("kubectl describe assignment %s -n %s", a.Name, a.Namespace)
	case failure.Reason == v1alpha1.FailureForeignName:
		f := found(Blocked, linkApply, "ForeignName", "%s/%s cannot be made on %s: %s", failure.GroupResource, failure.Name, l.ref, message)
		return describeThere(f, a, failure.GroupResource, failure.Name)
	}
	f := found(Blocked, linkApply, reasonSyncFailed, "%s/%s cannot be applied on %s: %s It is tried again, so mend the original, or what refuses it on the target.",
		failure.GroupResource, failure.Name, l.ref, message)
	if l.is("pods", "jobs.batch") && !l.confirmed() {
		if owner := metav1.GetControllerOf(l.Object); owner != nil {
			f.Message += " Little of it can be edited, so mend its " + owner.Kind + " " + owner.Name + ", or what made that."
			return f.run("kubectl describe %s", l.address())
		}
		f.Message += " Little of it can be edited, so replace it from its mended manifest."
		return f.run("kubectl replace --force -f FILE -n %s", l.Namespace.Name)
	}
	return f.run("kubectl edit %s", l.address())
}

// describeThere adds the command that shows an object on an Assignment's target.
func describeThere(f *Finding, a *v1alpha1.Assignment, resource v1alpha1.GroupResource, name string) *Finding {
	return f.runOn(a.Spec.TargetRef.Name, "kubectl describe %s/%s -n %s", resource, name, cmp.Or(a.Status.TargetNamespace, a.Spec.Namespace))
}
