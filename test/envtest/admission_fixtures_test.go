package envtest_test

import (
	"context"
	"crypto/rand"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apitypes "k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func admissionName() string { return "adm-" + strings.ToLower(rand.Text()[:10]) }

// admissionWorkspace makes a workspace under root, and returns the name that it
// shares with its home.
func admissionWorkspace(ctx context.Context) string {
	GinkgoHelper()
	name := admissionName()
	admissionWorkspaceAt(ctx, name, "root:"+name)
	return name
}

func admissionWorkspaceAt(ctx context.Context, name, path string) {
	GinkgoHelper()
	hub := env.Hub.Client
	workspace := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.WorkspaceSpec{Path: path}}
	admissionNamespace(ctx, name, name)
	Expect(hub.Create(ctx, workspace)).To(Succeed())
	DeferCleanup(func(ctx SpecContext) {
		Expect(hub.DeleteAllOf(ctx, &v1alpha1.Placement{}, client.InNamespace(name))).To(Succeed())
		Expect(hub.DeleteAllOf(ctx, &v1alpha1.SyncTarget{}, client.InNamespace(name))).To(Succeed())
		Eventually(func() error { return client.IgnoreNotFound(hub.Delete(ctx, workspace)) }).Should(Succeed())
	})
}

// admissionNamespace makes a namespace, labelled unless workspace is empty.
func admissionNamespace(ctx context.Context, name, workspace string) *corev1.Namespace {
	GinkgoHelper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if workspace != "" {
		namespace.Labels = map[string]string{v1alpha1.WorkspaceLabel: workspace}
	}
	Expect(env.Hub.Client.Create(ctx, namespace)).To(Succeed())
	DeferCleanup(func(ctx SpecContext) error { return client.IgnoreNotFound(env.Hub.Client.Delete(ctx, namespace)) })
	return namespace
}

// admissionObject takes its spec as YAML, so that it can be what Go's types cannot hold.
func admissionObject(kind, namespace, name, spec string) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	manifest := "apiVersion: " + v1alpha1.GroupVersion.String() + "\nkind: " + kind
	if spec != "" {
		manifest += "\nspec: " + spec
	}
	Expect(yaml.Unmarshal([]byte(manifest), object)).To(Succeed())
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

func admissionField(object *unstructured.Unstructured, path string) any {
	GinkgoHelper()
	value, _, err := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)
	Expect(err).NotTo(HaveOccurred())
	return value
}

func admissionPatch(patch string) client.Patch {
	GinkgoHelper()
	body, err := yaml.YAMLToJSON([]byte(patch))
	Expect(err).NotTo(HaveOccurred())
	return client.RawPatch(apitypes.MergePatchType, body)
}

// admissionUser is a client of the shared hub that keeps the warnings that it gets.
type admissionUser struct {
	client.Client
	name     string
	warnings []string
}

func (u *admissionUser) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	u.warnings = append(u.warnings, text)
}

// admissionAs impersonates a user, who is in a group of the same name. The empty
// name is the administrator.
func admissionAs(name string) *admissionUser {
	GinkgoHelper()
	user := &admissionUser{name: name}
	config := rest.CopyConfig(env.Hub.Config)
	config.WarningHandlerWithContext = user
	if name != "" {
		config.Impersonate = rest.ImpersonationConfig{UserName: name, Groups: []string{name}}
	}
	var err error
	user.Client, err = client.New(config, client.Options{Scheme: env.Hub.Client.Scheme(), Mapper: env.Hub.Client.RESTMapper()})
	Expect(err).NotTo(HaveOccurred())
	return user
}

// try creates an object by a dry run, and forgets earlier warnings.
func (u *admissionUser) try(ctx context.Context, object client.Object) error {
	u.warnings = nil
	return u.Create(ctx, object, client.DryRunAll)
}

// grant gives the user's group a verb on a resource, such as
// "synctargets.workload.kcp.io", and waits until it counts. An empty namespace
// or name means all.
func (u *admissionUser) grant(ctx context.Context, verb, resource, namespace, name string) {
	GinkgoHelper()
	hub := env.Hub.Client
	resource, subresource, _ := strings.Cut(resource, "/")
	parsed := schema.ParseGroupResource(resource)
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: admissionName()}, Rules: []rbacv1.PolicyRule{{
		Verbs:         []string{verb},
		APIGroups:     []string{parsed.Group},
		Resources:     []string{strings.TrimSuffix(parsed.Resource+"/"+subresource, "/")},
		ResourceNames: strings.Fields(name),
	}}}
	meta := metav1.ObjectMeta{Namespace: namespace, Name: role.Name}
	subjects := []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: u.name}}
	roleRef := rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name}
	var binding client.Object = &rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: roleRef}
	if namespace == "" {
		binding = &rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: roleRef}
	}
	for _, object := range []client.Object{role, binding} {
		Expect(hub.Create(ctx, object)).To(Succeed())
		DeferCleanup(func(ctx SpecContext) error { return client.IgnoreNotFound(hub.Delete(ctx, object)) })
	}
	Eventually(func() (bool, error) {
		access := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: verb, Group: parsed.Group, Resource: parsed.Resource, Subresource: subresource, Namespace: namespace, Name: name,
			},
		}}
		err := u.Create(ctx, access)
		return access.Status.Allowed, err
	}).Should(BeTrue())
}

func admissionInvalid(texts ...string) types.GomegaMatcher {
	return admissionError(MatchError(apierrors.IsInvalid, "IsInvalid"), texts)
}

// admissionForbidden does not match a refusal by RBAC alone.
func admissionForbidden(texts ...string) types.GomegaMatcher {
	return admissionError(MatchError(apierrors.IsForbidden, "IsForbidden"), append(texts, "admission webhook"))
}

func admissionError(reason types.GomegaMatcher, texts []string) types.GomegaMatcher {
	matchers := []types.GomegaMatcher{reason}
	for _, text := range texts {
		matchers = append(matchers, MatchError(ContainSubstring(text)))
	}
	return And(matchers...)
}
