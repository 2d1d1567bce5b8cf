package hubtoken

import (
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	o := &unstructured.Unstructured{}
	NewWithT(t).Expect(yaml.Unmarshal([]byte(text), &o.Object)).To(Succeed())
	return o
}

func TestSecretsOfRole(t *testing.T) {
	const named = `{apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: [a, b]}`
	for rules, want := range map[string][]string{
		`{apiGroups: [""], resources: [pods, secrets], verbs: [watch]}`:    {""},
		`{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}`:               {""},
		named + `, {apiGroups: [""], resources: [secrets], verbs: [list]}`: {""},
		named: {"a", "b"},
		`{apiGroups: [""], resources: [secrets], verbs: [create]}`:     nil,
		`{apiGroups: [""], resources: [configmaps], verbs: ["*"]}`:     nil,
		`{apiGroups: [example.com], resources: ["*"], verbs: ["get"]}`: nil,
	} {
		NewWithT(t).Expect(secretsOfRole(parse(t, "rules: ["+rules+"]"))).To(Equal(want), rules)
	}
}

func TestBindingsAreKeptBySubject(t *testing.T) {
	g, r := NewWithT(t), &rights{bound: map[subject]map[types.NamespacedName]rbacv1.RoleRef{}}
	binding := func(subjects string) *unstructured.Unstructured {
		return parse(t, "{metadata: {namespace: home, name: b}, roleRef: {kind: ClusterRole, name: edit}, subjects: ["+subjects+"]}")
	}
	first := binding("{kind: ServiceAccount, name: near}, {kind: ServiceAccount, namespace: shop, name: far}")
	second := binding("{kind: Group, name: 'system:serviceaccounts'}")
	edit := map[types.NamespacedName]rbacv1.RoleRef{{Namespace: "home", Name: "b"}: {Kind: "ClusterRole", Name: "edit"}}

	r.bindingChanged(watchcache.Change{New: first})
	g.Expect(r.bound).To(And(HaveLen(2),
		HaveKeyWithValue(subject{"User", "system:serviceaccount:home:near"}, edit), HaveKeyWithValue(subject{"User", "system:serviceaccount:shop:far"}, edit)))
	r.bindingChanged(watchcache.Change{Old: first, New: second})
	g.Expect(r.bound).To(And(HaveLen(1), HaveKeyWithValue(subject{"Group", "system:serviceaccounts"}, edit)))
	r.bindingChanged(watchcache.Change{Old: second})
	g.Expect(r.bound).To(BeEmpty())
}
