package translate

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// MirrorMark says which object a mirror shows. That object's namespace is the
// one that stands for the mirror's on the target.
type MirrorMark struct {
	Workspace string    `json:"workspace"`
	Target    string    `json:"target"`
	Name      string    `json:"name"`
	UID       types.UID `json:"uid"`
}

// String returns the value of v1alpha1.MirrorAnnotation.
func (m MirrorMark) String() string { return string(encode(m)) }

// TargetRef returns the target on which the object was born.
func (m MirrorMark) TargetRef() v1alpha1.TargetReference {
	return v1alpha1.TargetReference{Workspace: m.Workspace, Name: m.Target}
}

// MirrorOf returns a hub object's mark, and false if it is not a mirror.
func MirrorOf(o metav1.Object) (MirrorMark, bool) {
	var mark MirrorMark
	if o.GetLabels()[v1alpha1.MirrorLabel] == "" || json.Unmarshal([]byte(o.GetAnnotations()[v1alpha1.MirrorAnnotation]), &mark) != nil {
		return MirrorMark{}, false
	}
	return mark, true
}
