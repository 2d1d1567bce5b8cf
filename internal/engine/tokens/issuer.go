package tokens

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/hub/hubtoken"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// Issuer is the hub's side of one target's tokens.
//
// Each token is bound to an anchor: an empty Secret in its hub namespace, one for each target.
// Deleting the anchor revokes all the tokens that the target has of that namespace.
type Issuer struct {
	Target    *target.Target
	Tokens    *hubtoken.Issuer
	Originals *originals.Store
	Cache     client.Reader
	Budget    *target.Budget
	// NamespaceSetUp is how long the hub's controllers get to put the hub's CA into a new namespace.
	NamespaceSetUp time.Duration
}

// IsBasis reports whether a target's tokens have to be looked at when that object changes on the hub: it is their anchor or their CA.
func IsBasis(ref v1alpha1.TargetReference, kind *translate.Kind, name string) bool {
	return (kind == translate.ConfigMaps && name == translate.RootCAName) || (kind == translate.Secrets && name == translate.AnchorName(ref))
}

// await blocks until the hub's objects of a kind have been read.
func (i *Issuer) await(ctx context.Context, kind *translate.Kind) error {
	select {
	case <-i.Originals.Filled(kind):
		return nil
	case <-ctx.Done():
		return queue.ErrAgain
	}
}

// basis returns a namespace's anchor, which it makes if need be, and the hub's CA.
func (i *Issuer) basis(ctx context.Context, namespace string) (anchor *translate.Object, ca string, err error) {
	ns := &corev1.Namespace{}
	if err := i.Cache.Get(ctx, client.ObjectKey{Name: namespace}, ns); err != nil {
		return nil, "", cmp.Or(client.IgnoreNotFound(err), queue.ErrAgain)
	}
	if err := i.await(ctx, translate.ConfigMaps); err != nil {
		return nil, "", err
	}
	ca = translate.RootCA(i.Originals.Get(translate.ConfigMaps, namespace, translate.RootCAName))
	anchor = i.Originals.Get(translate.Secrets, namespace, translate.AnchorName(i.Target.Ref))
	switch {
	case ns.DeletionTimestamp != nil, ca == "" && time.Since(ns.CreationTimestamp.Time) < i.NamespaceSetUp:
		return nil, "", queue.ErrAgain
	case ca == "":
		return nil, "", fmt.Errorf("pods get the hub's CA from ConfigMap %s, which the hub's controllers have not made in this namespace", translate.RootCAName)
	case anchor == nil:
		return nil, "", cmp.Or(client.IgnoreAlreadyExists(i.Tokens.CreateAnchor(ctx, namespace, i.Target.Ref)), queue.ErrAgain)
	case !translate.IsAnchor(anchor) || anchor.GetDeletionTimestamp() != nil:
		return nil, "", fmt.Errorf("the hub's Secret %s is not Holdfast's, or is held by a finalizer; remove it, so that tokens can be bound to a new one", anchor.GetName())
	}
	return anchor, ca, nil
}

type issued struct {
	token string
	at    time.Time
	life  time.Duration
}

// issue has the hub make a token, if the target may have it.
func (i *Issuer) issue(ctx context.Context, a *v1alpha1.Assignment, account *corev1.ServiceAccount, grant translate.Grant, anchor *translate.Object) (issued, error) {
	// A target can ask for a new token as often as it likes, by deleting the last one.
	if err := i.Budget.Spend(ctx); err != nil {
		return issued{}, err
	}
	if err := i.checkAccount(ctx, a, account, anchor); err != nil {
		return issued{}, err
	}
	at := time.Now().UTC()
	token, life, err := i.Tokens.Issue(ctx, grant, anchor)
	return issued{token, at, life}, err
}

// checkAccount refuses a token that would give this target the credentials of other targets, unless the target is trusted.
func (i *Issuer) checkAccount(ctx context.Context, a *v1alpha1.Assignment, account *corev1.ServiceAccount, anchor *translate.Object) error {
	switch account.Annotations[v1alpha1.SendAnnotation] {
	case "true":
		return nil
	case "false":
		return fmt.Errorf(`ServiceAccount %s has the annotation %s: "false", so no token of it is sent; remove that, or use another account`, account.Name, v1alpha1.SendAnnotation)
	}
	secret, found, err := i.readableCredentials(ctx, a, account)
	if !found {
		return err
	}
	if i.Target.SyncTarget().Trusts(account.Namespace) {
		return i.Tokens.MarkTrusted(ctx, anchor)
	}
	what := "Secret " + secret.String()
	if secret.Name == "" {
		what = "the Secrets of " + cmp.Or(secret.Namespace, "every namespace")
	}
	return fmt.Errorf(`ServiceAccount %s may read %s, and so targets' credentials, so no token of it is sent; take that right away, or run: %s`,
		account.Name, what, route.TrustCommand(i.Target.SyncTarget(), account.Namespace))
}

// readableCredentials returns a Secret that opens a target, and that an account may read. An empty name or namespace means all.
//
// RoleBindings tell of every namespace at no cost. The hub itself is asked only about those nearby, which
// adds ClusterRoleBindings, authorizers other than RBAC, and a binding that the watch has yet to deliver.
func (i *Issuer) readableCredentials(ctx context.Context, a *v1alpha1.Assignment, account *corev1.ServiceAccount) (types.NamespacedName, bool, error) {
	nearby, err := i.nearbyCredentials(ctx, a, account.Namespace)
	if err != nil {
		return types.NamespacedName{}, false, err
	}
	for _, secret := range nearby {
		if reads, err := i.Tokens.MayRead(ctx, account, secret); reads || err != nil {
			return secret, reads, err
		}
	}
	bound, err := i.Tokens.BoundSecrets(ctx, account)
	if err != nil {
		return types.NamespacedName{}, false, err
	}
	for _, secret := range sorted(bound) {
		kubeconfigs, err := i.kubeconfigsIn(ctx, secret.Namespace)
		if err != nil {
			return secret, false, err
		}
		if secret.Namespace == i.Tokens.OperatorNamespace || slices.Contains(kubeconfigs, secret) || (secret.Name == "" && len(kubeconfigs) > 0) {
			return secret, true, nil
		}
	}
	return types.NamespacedName{}, false, nil
}

// nearbyCredentials returns the kubeconfigs in an account's namespace, and the Secrets of
// the whole hub, and of its workspace's home and the target's if those hold a kubeconfig.
func (i *Issuer) nearbyCredentials(ctx context.Context, a *v1alpha1.Assignment, namespace string) ([]types.NamespacedName, error) {
	nearby := []types.NamespacedName{{}}
	for _, home := range slices.Compact([]string{namespace, a.Namespace, i.Target.SyncTarget().Namespace}) {
		switch kubeconfigs, err := i.kubeconfigsIn(ctx, home); {
		case err != nil:
			return nil, err
		case home == namespace:
			nearby = append(nearby, kubeconfigs...)
		case len(kubeconfigs) > 0:
			nearby = append(nearby, types.NamespacedName{Namespace: home})
		}
	}
	return sorted(nearby), nil
}

// kubeconfigsIn returns the Secrets that the SyncTargets of a namespace name.
func (i *Issuer) kubeconfigsIn(ctx context.Context, namespace string) ([]types.NamespacedName, error) {
	var targets v1alpha1.SyncTargetList
	if err := i.Cache.List(ctx, &targets, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing SyncTargets: %w", err)
	}
	var secrets []types.NamespacedName
	for n := range targets.Items {
		if ref := targets.Items[n].Spec.Connection.KubeconfigSecretRef; ref != nil {
			secrets = append(secrets, types.NamespacedName{Namespace: namespace, Name: ref.Name})
		}
	}
	return secrets, nil
}

// sorted also drops duplicates. With a fixed order, a refusal names the same Secret each time.
func sorted(secrets []types.NamespacedName) []types.NamespacedName {
	slices.SortFunc(secrets, func(a, b types.NamespacedName) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(secrets)
}
