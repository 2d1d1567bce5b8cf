// Package staterecord reads and writes the record, on a hub namespace, of the targets that hold its state.
package staterecord

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// The lengths of the parts of a v1alpha1.TargetReference at most.
const maxWorkspace, maxName = 512, 253

// Targets is a sorted set. Its methods return a new one.
type Targets []v1alpha1.TargetReference

// Of returns a namespace's record, and whether it has one. An empty one says that it has no state.
// A name without a workspace is root's. An entry that names no target stays, so that a typo lets nothing move.
func Of(namespace metav1.Object) (targets Targets, recorded bool) {
	text, recorded := namespace.GetAnnotations()[v1alpha1.StateAnnotation]
	for _, entry := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		workspace, name, qualified := strings.Cut(entry, "/")
		if !qualified || workspace == "" || name == "" {
			workspace, name = v1alpha1.RootPath, entry
		}
		targets = targets.With(v1alpha1.TargetReference{Workspace: workspace[:min(len(workspace), maxWorkspace)], Name: name[:min(len(name), maxName)]})
	}
	return targets, recorded
}

// With adds a target.
func (t Targets) With(ref v1alpha1.TargetReference) Targets {
	i, found := slices.BinarySearchFunc(t, ref, func(a, b v1alpha1.TargetReference) int {
		return cmp.Or(cmp.Compare(a.Workspace, b.Workspace), cmp.Compare(a.Name, b.Name))
	})
	if found {
		return t
	}
	return slices.Insert(slices.Clone(t), i, ref)
}

// Without removes a target.
func (t Targets) Without(ref v1alpha1.TargetReference) Targets {
	return slices.DeleteFunc(slices.Clone(t), func(o v1alpha1.TargetReference) bool { return o == ref })
}

// Write sets a namespace's record. One that becomes empty is kept, so that state which was given up is not found again.
func (t Targets) Write(namespace *metav1.ObjectMeta) {
	entries := make([]string, len(t))
	for i, ref := range t {
		entries[i] = ref.String()
	}
	metav1.SetMetaDataAnnotation(namespace, v1alpha1.StateAnnotation, strings.Join(entries, ","))
}
