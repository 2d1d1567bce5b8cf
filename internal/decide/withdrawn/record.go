// Package withdrawn decides when the originals of a namespace that has left its targets stop showing their copies' status, and what they show instead.
package withdrawn

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// maxTargets keeps the annotation small for a namespace that was on thousands of targets. One unheard target is enough to keep every status.
const maxTargets = 32

// Record is the content of v1alpha1.WithdrawnAnnotation.
type Record struct {
	// Unheard names the targets whose copies were left running, and have not been reported as orphans since.
	Unheard []string
	// Holding has the targets that have reported orphans, each with the UID of the SyncTarget that did.
	Holding map[string]types.UID
}

// RecordOf returns a namespace's record, and whether it has one.
func RecordOf(namespace metav1.Object) (Record, bool) {
	text, recorded := namespace.GetAnnotations()[v1alpha1.WithdrawnAnnotation]
	record := Record{Holding: map[string]types.UID{}}
	for entry := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		if target, uid, holds := strings.Cut(entry, "="); holds {
			record.Holding[target] = types.UID(uid)
		} else {
			record.Unheard = append(record.Unheard, target)
		}
	}
	return record, recorded
}

// Write sets a namespace's record.
func (r Record) Write(namespace *metav1.ObjectMeta) {
	entries, holding := slices.Clone(r.Unheard), slices.Sorted(maps.Keys(r.Holding))
	for _, target := range holding[:min(len(holding), maxTargets)] {
		entries = append(entries, target+"="+string(r.Holding[target]))
	}
	metav1.SetMetaDataAnnotation(namespace, v1alpha1.WithdrawnAnnotation, strings.Join(entries, ","))
}

// After returns the record once an Assignment has ended.
func (r Record) After(a *v1alpha1.Assignment) Record {
	cleared := a.Status.State == v1alpha1.AssignmentWithdrawn && a.Committed() && !a.Spec.Withdrawal.LeaveRunning
	if cleared {
		return r
	}
	return r.unheardOf(a.Spec.TargetRef.String())
}

func (r Record) unheardOf(target string) Record {
	if len(r.Unheard) < maxTargets && !slices.Contains(r.Unheard, target) {
		r.Unheard = append(slices.Clone(r.Unheard), target)
	}
	return r
}
