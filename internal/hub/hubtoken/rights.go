package hubtoken

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/dynamic"

	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// readVerbs are those that give a Secret's data.
var readVerbs = []string{"get", "list", "watch"}

func userOf(account *corev1.ServiceAccount) string {
	return serviceaccount.MakeUsername(account.Namespace, account.Name)
}

func groupsOf(account *corev1.ServiceAccount) []string {
	return append(serviceaccount.MakeGroupNames(account.Namespace), user.AllAuthenticated)
}

// subject is a user or a group. A ServiceAccount is the user that it logs in as.
type subject struct{ kind, name string }

// rights finds the namespaces in which RoleBindings let an account read Secrets. The hub has no request
// for that, and to ask it about each workspace would make every token cost as much as there are workspaces.
type rights struct {
	// The last two keep only the roles that read Secrets.
	bindings, roles, clusterRoles *watchcache.Cache

	mu sync.Mutex
	// bound holds, for each subject, the RoleBindings that name it, with their roles.
	bound map[subject]map[types.NamespacedName]rbacv1.RoleRef
}

func newRights(objects dynamic.Interface) *rights {
	r := &rights{bound: map[subject]map[types.NamespacedName]rbacv1.RoleRef{}}
	watch := func(resource string, options watchcache.Options) *watchcache.Cache {
		options.Trim = func(o *unstructured.Unstructured) { o.SetManagedFields(nil); o.SetAnnotations(nil) }
		return watchcache.New(objects.Resource(rbacv1.SchemeGroupVersion.WithResource(resource)), options)
	}
	harmless := func(role *unstructured.Unstructured) bool { return len(secretsOfRole(role)) == 0 }
	r.bindings = watch("rolebindings", watchcache.Options{Pack: true, OnChange: r.bindingChanged})
	r.roles = watch("roles", watchcache.Options{Ignore: harmless})
	r.clusterRoles = watch("clusterroles", watchcache.Options{Ignore: harmless})
	return r
}

func (r *rights) caches() []*watchcache.Cache {
	return []*watchcache.Cache{r.bindings, r.roles, r.clusterRoles}
}

func (r *rights) bindingChanged(c watchcache.Change) {
	key := types.NamespacedName{Namespace: c.Object().GetNamespace(), Name: c.Object().GetName()}
	before, after := decode[rbacv1.RoleBinding](c.Old), decode[rbacv1.RoleBinding](c.New)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range subjectsOf(before) {
		if delete(r.bound[s], key); len(r.bound[s]) == 0 {
			delete(r.bound, s)
		}
	}
	for _, s := range subjectsOf(after) {
		if r.bound[s] == nil {
			r.bound[s] = map[types.NamespacedName]rbacv1.RoleRef{}
		}
		r.bound[s][key] = after.RoleRef
	}
}

// secretsOf returns the Secrets that RoleBindings open to an account. An empty name means all of a namespace.
func (r *rights) secretsOf(ctx context.Context, account *corev1.ServiceAccount) ([]types.NamespacedName, error) {
	for _, cache := range r.caches() {
		if !cache.Synced() && cache.LastErr() == nil {
			select {
			case <-cache.Filled():
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		// A cache that is not kept up to date may lack the very binding that matters.
		if err := cache.LastErr(); err != nil {
			return nil, fmt.Errorf("reading the hub's roles, to learn what ServiceAccount %s may read: %w", account.Name, err)
		}
	}
	subjects := []subject{{rbacv1.UserKind, userOf(account)}}
	for _, group := range groupsOf(account) {
		subjects = append(subjects, subject{rbacv1.GroupKind, group})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var secrets []types.NamespacedName
	for _, s := range subjects {
		for binding, ref := range r.bound[s] {
			role := r.clusterRoles.Get("", ref.Name)
			if ref.Kind == "Role" {
				role = r.roles.Get(binding.Namespace, ref.Name)
			}
			for _, name := range secretsOfRole(role) {
				secrets = append(secrets, types.NamespacedName{Namespace: binding.Namespace, Name: name})
			}
		}
	}
	return secrets, nil
}

func subjectsOf(binding *rbacv1.RoleBinding) []subject {
	var subjects []subject
	for _, s := range binding.Subjects {
		if s.Kind == rbacv1.ServiceAccountKind {
			s.Kind, s.Name = rbacv1.UserKind, serviceaccount.MakeUsername(cmp.Or(s.Namespace, binding.Namespace), s.Name)
		}
		subjects = append(subjects, subject{s.Kind, s.Name})
	}
	return subjects
}

// secretsOfRole returns the names of the Secrets that a Role or ClusterRole may read. An empty name means all.
func secretsOfRole(role *unstructured.Unstructured) []string {
	covers := func(listed []string, wanted ...string) bool {
		return slices.ContainsFunc(listed, func(s string) bool { return s == "*" || slices.Contains(wanted, s) })
	}
	var names []string
	for _, rule := range decode[rbacv1.Role](role).Rules {
		if !covers(rule.APIGroups, corev1.GroupName) || !covers(rule.Resources, "secrets") || !covers(rule.Verbs, readVerbs...) {
			continue
		}
		if len(rule.ResourceNames) == 0 {
			return []string{""}
		}
		names = append(names, rule.ResourceNames...)
	}
	return names
}

// decode returns an empty object for nil.
func decode[T rbacv1.Role | rbacv1.RoleBinding](o *unstructured.Unstructured) *T {
	typed := new(T)
	if o != nil {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, typed) // The hub serves built-in kinds from these same types.
	}
	return typed
}
