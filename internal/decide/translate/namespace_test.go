package translate_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestANamespaceBelongsToOneTenant(t *testing.T) {
	target := &v1alpha1.SyncTarget{ObjectMeta: metav1.ObjectMeta{Namespace: "default"}}
	assignment := func(home, tenant string, uid types.UID, has string) *v1alpha1.Assignment {
		return &v1alpha1.Assignment{
			ObjectMeta: metav1.ObjectMeta{Namespace: home},
			Spec:       v1alpha1.AssignmentSpec{Namespace: "db", Tenant: tenant, NamespaceUID: uid},
			Status:     v1alpha1.AssignmentStatus{TargetNamespace: has},
		}
	}
	alices, unknown := translate.Locator{Namespace: "db", Tenant: "root:alice", UID: "first"}, translate.Locator{Namespace: "db"}
	for name, c := range map[string]struct {
		locator    translate.Locator
		assignment *v1alpha1.Assignment
		admits     bool
	}{
		"her namespace, made again":               {alices, assignment("alice", "root:alice", "second", ""), true},
		"the same namespace, moved":               {alices, assignment("bob", "root:bob", "first", ""), true},
		"another tenant":                          {alices, assignment("bob", "root:bob", "second", ""), false},
		"one that has taken the name of her home": {alices, assignment("alice", "root:bob", "second", "db"), false},
		"the target's own workspace":              {alices, assignment("default", "root", "second", ""), false},
		"an old orphan, by a guest":               {unknown, assignment("bob", "root:bob", "second", ""), false},
		"an old orphan, by the target's own":      {unknown, assignment("default", "root", "second", ""), true},
		"an old namespace that a guest is using":  {unknown, assignment("bob", "root:bob", "second", "db"), true},
		"an Assignment from an old backup":        {alices, assignment("alice", "", "", "db"), true},
		"the hashed name of another namespace":    {translate.Locator{Namespace: "d", Tenant: "root"}, assignment("default", "root", "", ""), false},
	} {
		if got := c.locator.Admits("db", c.assignment, target); got != c.admits {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestWhatServes(t *testing.T) {
	kind := func(group, resource string) *translate.Kind {
		return translate.Lookup(v1alpha1.GroupResource{Group: group, Resource: resource})
	}
	deployments, services := kind("apps", "deployments"), kind("", "services")
	for _, c := range []struct {
		kind   *translate.Kind
		object string
		ready  int32
		inFull bool
	}{
		{deployments, `{spec: {replicas: 3}, status: {observedGeneration: 1, readyReplicas: 3}}`, 3, true},
		{deployments, `{spec: {replicas: 3}, status: {observedGeneration: 1, readyReplicas: 2}}`, 2, false},
		{deployments, `{spec: {replicas: 0}, status: {observedGeneration: 1}}`, 0, true},
		{kind("apps", "daemonsets"), `{status: {}}`, 0, false},
		{kind("apps", "daemonsets"), `{status: {observedGeneration: 1, desiredNumberScheduled: 2, numberReady: 2}}`, 2, true},
		{services, `{spec: {type: ClusterIP}}`, 1, true},
		{services, `{spec: {type: LoadBalancer}}`, 0, false},
		{services, `{spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}`, 1, true},
		{kind("networking.k8s.io", "ingresses"), `{spec: {}}`, 0, false},
	} {
		if ready, inFull := c.kind.Serves(object(t, c.object)); ready != c.ready || inFull != c.inFull {
			t.Errorf("%s %s: got %d and %t", c.kind.Name, c.object, ready, inFull)
		}
	}
}
