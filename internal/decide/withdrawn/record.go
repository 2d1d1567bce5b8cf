// Package withdrawn decides when the originals of a namespace that has left its targets stop showing their copies' status, and what they show instead.
package withdrawn

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// maxUnheard keeps the annotation small for a namespace that was on thousands of targets. One entry is enough to keep every status.
const maxUnheard = 32

// Record is the content of v1alpha1.WithdrawnAnnotation.
type Record struct {
	// Unheard names the targets whose copies were left running, and have not been reported as orphans since.
	Unheard []string
}

// RecordOf returns a namespace's record, and whether it has one.
func RecordOf(namespace metav1.Object) (Record, bool) {
	text, recorded := namespace.GetAnnotations()[v1alpha1.WithdrawnAnnotation]
	return Record{strings.Fields(strings.ReplaceAll(text, ",", " "))}, recorded
}

// Write sets a namespace's record.
func (r Record) Write(namespace *metav1.ObjectMeta) {
	metav1.SetMetaDataAnnotation(namespace, v1alpha1.WithdrawnAnnotation, strings.Join(r.Unheard, ","))
}

// After returns the record once an Assignment has ended.
func (r Record) After(a *v1alpha1.Assignment) Record {
	cleared := a.Status.State == v1alpha1.AssignmentWithdrawn && a.Committed() && !a.Spec.Withdrawal.LeaveRunning
	if target := a.Spec.TargetRef.String(); !cleared && len(r.Unheard) < maxUnheard && !slices.Contains(r.Unheard, target) {
		return Record{append(slices.Clone(r.Unheard), target)}
	}
	return r
}
