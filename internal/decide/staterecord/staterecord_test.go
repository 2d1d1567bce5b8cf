package staterecord_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/staterecord"
)

func TestARecordAsAUserMayHaveEditedIt(t *testing.T) {
	for written, want := range map[string]string{
		"":                                "",
		"root/west,root:team/east":        "root/west,root:team/east",
		"root/west , root/east,\r\n,east": "root/east,root/west",
		"root/":                           "root/root/",
	} {
		ns := metav1.ObjectMeta{Annotations: map[string]string{v1alpha1.StateAnnotation: written}}
		targets, recorded := staterecord.Of(&ns)
		if targets.Write(&ns); !recorded || ns.Annotations[v1alpha1.StateAnnotation] != want {
			t.Errorf("%q is read as %v", written, targets)
		}
	}
	if _, recorded := staterecord.Of(&metav1.ObjectMeta{}); recorded {
		t.Error("a namespace without the annotation has a record")
	}
}
