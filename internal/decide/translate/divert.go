package translate

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// SchedulerAnnotation holds the scheduler that a Pod was written with, unless that is the default one. Its copy gets it.
const SchedulerAnnotation = v1alpha1.GroupName + "/scheduler-name"

// AdmittedAnnotation marks a Pod that Divert has seen, and says whether it had a Node by then. Without it nobody could tell whether
// the Pod's scheduler and Node came from Holdfast, or from its template, in which case its replacement would have them too.
const AdmittedAnnotation = v1alpha1.GroupName + "/admitted"

const (
	admittedUnbound = "Unbound"
	admittedPinned  = "Pinned"
)

// Diverted reports whether a Pod has Holdfast's scheduler from Divert.
func Diverted(pod *Object) bool {
	return nested.At[string](pod.Object, "spec", "schedulerName") == SchedulerName && Annotation(pod, AdmittedAnnotation) != ""
}

// Pinned reports whether a Pod of a cluster hub was created with its Node's name.
func Pinned(pod *Object) bool { return Annotation(pod, AdmittedAnnotation) == admittedPinned }

// Divert keeps a cluster hub's scheduler and taint eviction from a new Pod. podDown undoes it.
func Divert(pod *corev1.Pod) {
	if name := pod.Spec.SchedulerName; name != SchedulerName && name != corev1.DefaultSchedulerName && name != "" {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, SchedulerAnnotation, name)
	}
	pod.Spec.SchedulerName = SchedulerName
	admitted := admittedUnbound
	if pod.Spec.NodeName != "" {
		admitted = admittedPinned
	}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, AdmittedAnnotation, admitted)
	TolerateLoss(pod)
}

// TolerateLoss puts HubToleration first, since taint eviction goes by the first that matches.
func TolerateLoss(pod *corev1.Pod) {
	if i := slices.Index(pod.Spec.Tolerations, HubToleration()); i >= 0 {
		pod.Spec.Tolerations = slices.Delete(pod.Spec.Tolerations, i, i+1)
	} else {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, AddedTolerationAnnotation, "true")
	}
	pod.Spec.Tolerations = slices.Insert(pod.Spec.Tolerations, 0, HubToleration())
}

// ToleratesLoss reports whether TolerateLoss would leave a Pod as it is.
func ToleratesLoss(pod *Object) bool {
	all, want := nested.Items(pod.Object, "spec", "tolerations"), HubToleration()
	return len(all) > 0 && len(all[0]) == 2 && all[0]["operator"] == string(want.Operator) && all[0]["effect"] == string(want.Effect)
}

// OfDaemonSet reports whether a Pod was made by the hub's DaemonSet controller, for one of the hub's Nodes.
func OfDaemonSet(pod *Object) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && owner.Kind == "DaemonSet" && owner.APIVersion == appsv1.SchemeGroupVersion.String()
}

func restoreScheduler(spec fields, original *Object) {
	if spec["schedulerName"] != SchedulerName {
		return
	}
	delete(spec, "schedulerName")
	if name := Annotation(original, SchedulerAnnotation); name != "" {
		spec["schedulerName"] = name
	}
}
