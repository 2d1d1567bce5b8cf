package teardown

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestOnlyAnEphemeralClaimIsIncidental(t *testing.T) {
	type owners = []metav1.OwnerReference
	namespaced := map[schema.GroupKind]bool{{Kind: "Pod"}: true, {Group: "apps", Kind: "StatefulSet"}: true}
	pod := metav1.OwnerReference{APIVersion: "v1", Kind: "Pod", Name: "web", Controller: new(true), BlockOwnerDeletion: new(true)}
	set := metav1.OwnerReference{APIVersion: "apps/v1", Kind: "StatefulSet", Name: "web", Controller: new(true), BlockOwnerDeletion: new(true)}
	for _, c := range []struct {
		what, name string
		owners     owners
		want       bool
	}{
		{"a Pod's ephemeral volume", "web-scratch", owners{pod}, true},
		{"one that something outside the namespace keeps too", "web-scratch", owners{pod, {APIVersion: "v1", Kind: "Node", Name: "a"}}, false},
		{"one that has outlived its Pod", "web-scratch", nil, false},
		{"another claim that a Pod controls", "data", owners{pod}, false},
		{"a claim that a Pod only owns", "web-scratch", owners{{APIVersion: "v1", Kind: "Pod", Name: "web"}}, false},
		{"a StatefulSet's", "web-0", owners{set}, false},
	} {
		claim := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: c.name, OwnerReferences: c.owners}}
		NewWithT(t).Expect(incidental(translate.Claims.Name, claim, namespaced)).To(Equal(c.want), c.what)
	}
}
