package translate

import (
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// RunOf returns the value of v1alpha1.RunOfAnnotation for a Job or Pod, in the hub namespace with that UID.
func RunOf(original *Object, namespace types.UID) string {
	return strings.Join([]string{original.GetNamespace() + "/" + original.GetName(), string(original.GetUID()), string(namespace)}, " ")
}

// InheritsRun reports whether a Job's or Pod's record of a run is another's, from whose export a user has made it.
// A restore from manifests also gives it a new UID, and must not run it again. But that makes its namespace anew too.
func InheritsRun(original *Object, namespace types.UID) bool {
	was, is := strings.Fields(Annotation(original, v1alpha1.RunOfAnnotation)), strings.Fields(RunOf(original, namespace))
	return len(was) == 3 && len(is) == 3 && (was[0] != is[0] || (was[1] != is[1] && was[2] == is[2]))
}
