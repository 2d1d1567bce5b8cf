package mirror

import (
	"maps"
	"strings"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// IsHistoryOf reports whether the kind's objects are the revisions that "kubectl rollout" reads for a kind of workload.
func (k *Kind) IsHistoryOf(workload string) bool {
	return (k == ReplicaSets && workload == "Deployment") || (k == Revisions && (workload == "StatefulSet" || workload == "DaemonSet"))
}

// revisionUp changes a revision's mirror, and the annotations that it is to have, so that a rollback to it restores what the user wrote.
func (k *Kind) revisionUp(o *Object, annotations map[string]string, workload *Object) {
	if k == Revisions {
		restoreRevision(nested.At[fields](o.Object, "data", "spec", "template"), workload)
		return
	}
	restoreRevision(nested.At[fields](o.Object, "spec", "template"), workload)
	maps.Copy(annotations, userAnnotations(workload))
}

// restoreRevision makes a revision's template read as its user wrote it, since "kubectl rollout undo" writes it back to the
// workload. A template that was sent without in-cluster config has no record of its ServiceAccount, so it takes the workload's present one.
func restoreRevision(template fields, workload *Object) {
	spec, written := nested.At[fields](template, "spec"), nested.At[fields](workload.Object, "spec", "template", "spec")
	if spec == nil || nested.At[string](template, "metadata", "annotations", v1alpha1.InClusterAnnotation) != "" {
		translate.RestoreTemplate(template)
		return
	}
	translate.RemoveAdditions(template)
	for _, name := range []string{"serviceAccountName", "serviceAccount", "automountServiceAccountToken"} {
		if delete(spec, name); written[name] != nil {
			spec[name] = written[name]
		}
	}
}

// userAnnotations returns the annotations with Holdfast's prefix that a user has put on an original. They are not sent to the
// target, so a ReplicaSet there lacks them, and "kubectl rollout undo" would remove from the Deployment what its ReplicaSet lacks.
func userAnnotations(original *Object) map[string]string {
	ours := original.GetAnnotations()
	maps.DeleteFunc(ours, func(key, _ string) bool {
		return !strings.HasPrefix(key, ourPrefix) || key == v1alpha1.MirrorAnnotation
	})
	return ours
}
