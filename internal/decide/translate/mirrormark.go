package translate

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// MirrorMark says which object a mirror shows. That object's namespace is the
// one that stands for the mirror's on the target.
type MirrorMark struct {
	Workspace string    `json:"workspace"`
	Target    string    `json:"target"`
	Name      string    `json:"name"`
	UID       types.UID `json:"uid"`

	// Hash identifies the content that the mirror was last given.
	Hash string `json:"hash,omitempty"`
	// Displaced is true if something other than a mirror had the object's name on the hub.
	Displaced bool `json:"displaced,omitempty"`
	// AwaitsGates is true until a Pod's new mirror has been given the readiness gates' conditions that were set on an earlier one.
	AwaitsGates bool `json:"awaitsGates,omitempty"`
	// Retired is true once Holdfast is about to delete the mirror. That deletion is not a user's, and is not passed on to the target.
	Retired bool `json:"retired,omitempty"`
}

// String returns the value of v1alpha1.MirrorAnnotation.
func (m MirrorMark) String() string { return string(nested.Encode(m)) }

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

// isMirror goes by the label alone: "kubectl rollout undo" copies a mirror's annotations to its Deployment.
func isMirror(o *Object) bool {
	return nested.At[string](o.Object, "metadata", "labels", v1alpha1.MirrorLabel) != ""
}
