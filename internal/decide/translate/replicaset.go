package translate

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// replicaSetDown sends the revision that a user has given a ReplicaSet. A Deployment that adopts it counts on from there, and may renumber it.
func replicaSetDown(c *Copy, original *Object, _ Destination) error {
	if revision := Annotation(original, deploymentRevision); revision != "" {
		annotate(c.object.Object, deploymentRevision, revision)
		c.initial = append(c.initial, fieldPath{"metadata", "annotations", deploymentRevision})
	}
	return nil
}

// Controlled reports whether a copy, which may be nil, is a ReplicaSet whose replicas a Deployment on the target sets.
func (k *Kind) Controlled(existing *Object) bool {
	if k != ReplicaSets || existing == nil {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(existing)
	return owner != nil && owner.Kind == Deployments.Name
}

// Spent reports whether a ReplicaSet's copy is an old revision of a Deployment, which the target deletes when the history is full.
func Spent(replicaSet *Object) bool {
	return ReplicaSets.Controlled(replicaSet) && Replicas(replicaSet) == 0
}

// ControllerName returns the name of an object's controller, or "".
func ControllerName(o *Object) string {
	if owner := metav1.GetControllerOfNoCopy(o); owner != nil {
		return owner.Name
	}
	return ""
}

// Selects reports whether a workload's selector matches an object.
func Selects(workload, o *Object) bool {
	selector, err := metav1.LabelSelectorAsSelector(fromFields[metav1.LabelSelector](nested.At[fields](workload.Object, "spec", "selector")))
	return err == nil && selector.Matches(labels.Set(o.GetLabels()))
}
