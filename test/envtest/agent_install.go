package envtest

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/local/install"
)

const (
	grantTimeout = 30 * time.Second
	// accountTokenLife outlasts any test.
	accountTokenLife = 30 * 24 * time.Hour
)

// installation is an agent's manifest, applied to the cluster behind a link.
type installation struct {
	hub          *Hub
	link         *Link
	manifest     enrol.Agent
	accountToken string
}

// JoinByAgent is Join for a SyncTarget of type Agent. It starts an agent whose
// requests pass through the link, with the rights that its manifest has for the
// default export.
func (h *Hub) JoinByAgent(ctx context.Context, l *Link, target *v1alpha1.SyncTarget) (*Agent, error) {
	token := enrol.NewToken(target.Namespace, target.Name)
	a, err := h.NewAgent(ctx, l, target, token)
	if err != nil {
		return nil, err
	}
	target.Spec.Connection = v1alpha1.Connection{Type: v1alpha1.ConnectionAgent, AgentTokenHashes: []string{enrol.HashToken(token)}}
	if err := h.Client.Create(ctx, target); err != nil {
		return nil, fmt.Errorf("creating SyncTarget %s: %w", client.ObjectKeyFromObject(target), err)
	}
	a.Start()
	return a, nil
}

// NewAgent applies a SyncTarget's manifest to the link's cluster, all but the
// Deployment. It does not start the agent, and writes nothing to the hub.
func (h *Hub) NewAgent(ctx context.Context, l *Link, target *v1alpha1.SyncTarget, token string) (*Agent, error) {
	var published corev1.ConfigMap
	if err := h.Client.Get(ctx, client.ObjectKey{Namespace: install.Namespace, Name: enrol.EndpointConfigMap}, &published); err != nil {
		return nil, fmt.Errorf("reading where agents connect: %w", err)
	}
	var workspaces v1alpha1.WorkspaceList
	if err := h.Client.List(ctx, &workspaces); err != nil {
		return nil, fmt.Errorf("listing Workspaces: %w", err)
	}
	tree := workspace.NewTree(workspaces.Items, install.Namespace)
	home := tree.ByHome(target.Namespace)
	if home == nil {
		return nil, fmt.Errorf("namespace %s is not the home of a workspace", target.Namespace)
	}
	i := &installation{hub: h, link: l, manifest: enrol.Agent{
		Owner:  translate.Owner{HubID: tree.HubID(), Workspace: home.Spec.Path, Target: target.Name},
		Server: published.Data[enrol.ServerKey], CA: []byte(published.Data[enrol.CAKey]), Token: token,
		Mirrored: enrol.Mirrored(target),
	}}
	var defaults []v1alpha1.GroupResource
	for _, resource := range translate.DefaultExport() {
		defaults = append(defaults, resource.GroupResource)
	}
	if err := i.Grant(ctx, defaults...); err != nil {
		return nil, err
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: i.manifest.NamespaceName(), Name: i.manifest.Name()}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(accountTokenLife.Seconds()))}}
	if err := l.issuer.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, fmt.Errorf("getting a token for the agent: %w", err)
	}
	i.accountToken = request.Status.Token
	return i.newAgent()
}

// Grant applies the manifest that an export with these further resources would
// have, and waits until the cluster honours it.
func (i *installation) Grant(ctx context.Context, resources ...v1alpha1.GroupResource) error {
	i.manifest.Exported = slices.Concat(i.manifest.Exported, resources)
	for _, object := range i.manifest.Objects() {
		if _, pods := object.(*appsv1.Deployment); pods {
			continue
		}
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err == nil {
			applied := client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: fields})
			err = i.link.issuer.Client.Apply(ctx, applied, client.FieldOwner("envtest"), client.ForceOwnership)
		}
		if err != nil {
			return fmt.Errorf("applying the agent's %T: %w", object, err)
		}
	}
	return i.awaitRights(ctx, resources)
}

// awaitRights waits for the authorizer, which reads from a cache.
func (i *installation) awaitRights(ctx context.Context, resources []v1alpha1.GroupResource) error {
	for _, rule := range enrol.Rules(i.manifest.Exported, i.manifest.Mirrored) {
		added := slices.IndexFunc(resources, func(r v1alpha1.GroupResource) bool {
			return slices.Contains(rule.APIGroups, r.Group) && slices.Contains(rule.Resources, r.Resource)
		})
		if added < 0 {
			continue
		}
		// The role is one object, so one of its new rights stands for all.
		return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, grantTimeout, true, func(ctx context.Context) (bool, error) {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               serviceaccount.MakeUsername(i.manifest.NamespaceName(), i.manifest.Name()),
				ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: rule.Verbs[0], Group: resources[added].Group, Resource: resources[added].Resource},
			}}
			err := i.link.issuer.Client.Create(ctx, review)
			return review.Status.Allowed, err
		})
	}
	return nil
}
