package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// A token's Secret is ours, but is no copy: it has no original and no origin, so the deletion table, the survey and
// the orphans pass it by. The Secrets' lane keeps it, and reports it as withheld, which no count includes.

// expiredPoll is how often an expired token is looked at while something on the target still mounts it.
const expiredPoll = time.Hour

func isToken(key objectKey) bool {
	return key.kind == translate.Secrets && translate.IsTokenName(key.name)
}

// followTokenBasis looks again at the namespace's tokens if the step is about their anchor or their CA.
func (s *step) followTokenBasis() {
	kind := s.lane.kind
	if (kind == translate.ConfigMaps && s.name == translate.RootCAName) || (kind == translate.Secrets && s.name == translate.AnchorName(s.ref)) {
		s.requeue(s.binding, isToken)
	}
}

// syncToken makes, renews or clears away the Secret of one token.
func (s *step) syncToken(ctx context.Context) (progress, error) {
	if s.targetNamespace == "" || s.assignment.Ending() {
		return withheld, nil
	}
	secret := s.lane.copies.Get(s.targetNamespace, s.name)
	if s.entry.memory.wroteToken.aheadOf(secret) {
		return s.entry.progress, errAgain
	}
	mark, ours := s.conn.Owner.TokenOf(secret)
	if !ours {
		secret = nil
	}
	grant, wanted := s.binding.grantFor(s.name)
	account := s.source.Tokens.Account(s.binding.namespace, grant.Account)
	switch {
	case wanted && account != nil:
		if err := s.renewToken(ctx, grant, account, secret); err != nil {
			return waiting, err
		}
	case secret == nil && !wanted:
		return absent, nil
	case secret == nil: // The object that names the missing account says so.
	case time.Now().Before(mark.Expires):
		s.lookAgainAt(mark.Expires)
	case !s.Target().Spec.Paused:
		return withheld, s.removeExpiredToken(ctx, secret)
	}
	return withheld, nil
}

func (s *step) lookAgainAt(t time.Time) {
	s.lane.queue.AddAfter(types.NamespacedName{Namespace: s.binding.namespace, Name: s.name}, time.Until(t))
}

// renewToken writes a new token unless the Secret, which may be nil, holds one that is good.
func (s *step) renewToken(ctx context.Context, grant translate.Grant, account *corev1.ServiceAccount, secret *translate.Object) error {
	anchor, ca, err := s.tokenBasis(ctx)
	if err != nil {
		return err
	}
	tokens, basis := s.source.Tokens, translate.TokenBasis(account, anchor, ca)
	if mark, ours := s.conn.Owner.TokenOf(secret); ours && mark.Basis == basis && translate.TokenIntact(secret) && time.Now().Before(mark.RenewAt(tokens.Renewal)) {
		s.lookAgainAt(mark.RenewAt(tokens.Renewal))
		return nil
	}
	if s.Target().Spec.Paused {
		return errPaused
	}
	// A target can ask for a new token as often as it likes, by deleting the last one.
	if err := s.budget.spendOnStatus(ctx, 0); err != nil {
		return err
	}
	if err := s.checkAccount(ctx, account); err != nil {
		return err
	}
	issued := time.Now().UTC()
	token, life, err := tokens.Issue(ctx, grant, anchor)
	if err != nil {
		return err
	}
	mark := translate.TokenMark{Name: s.name, Basis: basis, Issued: issued, Expires: issued.Add(life)}
	err = s.writeToken(ctx, s.conn.Owner.TokenSecret(s.targetNamespace, mark, translate.TokenFiles{Token: token, CA: ca, Namespace: s.binding.namespace}), secret)
	if err == nil {
		s.lookAgainAt(mark.RenewAt(tokens.Renewal))
	}
	return err
}

func (s *step) writeToken(ctx context.Context, want, existing *translate.Object) error {
	if existing == nil {
		translate.CreateOnly(want)
	} else {
		want.SetUID(existing.GetUID())
	}
	o, err := s.cluster.apply(ctx, translate.Secrets.GroupVersionResource, want)
	if apierrors.IsConflict(err) {
		// Either the cache is behind, or the name is someone else's.
		if o, err = s.cluster.get(ctx, translate.Secrets.GroupVersionResource, s.targetNamespace, s.name); err != nil {
			return err
		}
		if _, ours := s.conn.Owner.TokenOf(o); o != nil && !ours {
			return errors.New("the target has a Secret of this name that Holdfast did not make; remove it, since pods need the name for their hub token")
		}
		return errAgain
	} else if err != nil {
		return err
	}
	if _, ours := s.conn.Owner.TokenOf(o); !ours {
		return errors.New("the target's admission removed Holdfast's label or annotation from the Secret")
	}
	s.entry.memory.wroteToken = wrote(o)
	return nil
}

// tokenBasis returns the namespace's anchor for this target, which it makes if need be, and the hub's CA.
func (s *step) tokenBasis(ctx context.Context) (*translate.Object, string, error) {
	ns, err := s.hubNamespace(ctx)
	if err != nil {
		return nil, "", err
	}
	select {
	case <-s.source.Originals.Filled(translate.ConfigMaps):
	case <-ctx.Done():
		return nil, "", errAgain
	}
	ca := translate.RootCA(s.source.Originals.Get(translate.ConfigMaps, ns.Name, translate.RootCAName))
	anchor := s.source.Originals.Get(translate.Secrets, ns.Name, translate.AnchorName(s.ref))
	switch {
	case ns.DeletionTimestamp != nil, ca == "" && s.unfurnished(ns):
		return nil, "", errAgain
	case ca == "":
		return nil, "", fmt.Errorf("pods get the hub's CA from ConfigMap %s, which the hub's controllers have not made in this namespace", translate.RootCAName)
	case anchor == nil:
		return nil, "", cmp.Or(client.IgnoreAlreadyExists(s.source.Tokens.CreateAnchor(ctx, ns.Name, s.ref)), errAgain)
	case !translate.IsAnchor(anchor) || anchor.GetDeletionTimestamp() != nil:
		return nil, "", fmt.Errorf("the hub's Secret %s is not Holdfast's, or is held by a finalizer; remove it, so that tokens can be bound to a new one", anchor.GetName())
	}
	return anchor, ca, nil
}

// checkAccount keeps on the hub a token that would give this target the credentials of others.
func (s *step) checkAccount(ctx context.Context, account *corev1.ServiceAccount) error {
	switch account.Annotations[v1alpha1.SendAnnotation] {
	case "true":
		return nil
	case "false":
		return fmt.Errorf(`ServiceAccount %s has the annotation %s: "false", so no token of it is sent; remove that, or use another account`, account.Name, v1alpha1.SendAnnotation)
	}
	guarded, err := s.guardedSecrets(ctx, account.Namespace)
	if err != nil {
		return err
	}
	for _, secret := range guarded {
		if reads, err := s.source.Tokens.MayRead(ctx, account, secret); err != nil {
			return err
		} else if reads {
			what := "Secret " + secret.String()
			if secret.Name == "" {
				what = "the Secrets of " + cmp.Or(secret.Namespace, "every namespace")
			}
			return fmt.Errorf(`ServiceAccount %s may read %s, and so targets' credentials, so no token of it is sent; take that right away, or give the account the annotation %s: "true"`,
				account.Name, what, v1alpha1.SendAnnotation)
		}
	}
	return nil
}

// guardedSecrets returns what an account of a namespace must not be able to read: the kubeconfigs beside it, and
// the Secrets of the whole hub or of the homes that bear on it. To ask about every workspace would not scale.
func (s *step) guardedSecrets(ctx context.Context, namespace string) ([]types.NamespacedName, error) {
	guarded := []types.NamespacedName{{}}
	for _, home := range slices.Compact([]string{namespace, s.assignment.Namespace, s.Target().Namespace}) {
		var targets v1alpha1.SyncTargetList
		if err := s.source.Cache.List(ctx, &targets, client.InNamespace(home), client.UnsafeDisableDeepCopy); err != nil {
			return nil, fmt.Errorf("listing SyncTargets: %w", err)
		}
		for i := range targets.Items {
			if ref := targets.Items[i].Spec.Connection.KubeconfigSecretRef; ref != nil && home == namespace {
				guarded = append(guarded, types.NamespacedName{Namespace: home, Name: ref.Name})
			} else if ref != nil {
				guarded = append(guarded, types.NamespacedName{Namespace: home})
			}
		}
	}
	slices.SortFunc(guarded, func(a, b types.NamespacedName) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(guarded), nil
}

// removeExpiredToken deletes a Secret whose token no longer works, unless a pod could not start without it.
func (s *step) removeExpiredToken(ctx context.Context, secret *translate.Object) error {
	mounted, err := s.mountedSecrets(ctx, s.targetNamespace)
	if err != nil {
		return err
	}
	if slices.Contains(mounted, s.name) {
		s.lookAgainAt(time.Now().Add(expiredPoll))
		return nil
	}
	found, err := s.gather(ctx, s.binding)
	if verdict := retention.Decide(retention.Facts{Hub: found.hub, Copy: retention.CopyExpiredToken}); verdict.Action() == retention.Delete {
		return s.delete(ctx, verdict, translate.Secrets.GroupVersionResource, secret)
	}
	return cmp.Or(err, errAgain)
}

// removeTokens clears a namespace that stays behind of the tokens that nothing mounts. They have been revoked.
func (r *Runner) removeTokens(ctx context.Context, verdict retention.Verdict, targetNamespace string) error {
	l := r.lane(translate.Secrets)
	if l == nil {
		return nil
	}
	tokens := slices.DeleteFunc(l.copies.List(targetNamespace), func(o *translate.Object) bool {
		_, ours := r.conn.Owner.TokenOf(o)
		return !ours
	})
	if len(tokens) == 0 {
		return nil
	}
	mounted, err := r.mountedSecrets(ctx, targetNamespace)
	for _, secret := range tokens {
		if err == nil && !slices.Contains(mounted, secret.GetName()) {
			err = r.delete(ctx, verdict, translate.Secrets.GroupVersionResource, secret)
		}
	}
	return err
}

// mountedSecrets reads, live, the Secrets that the copies of a namespace refer to: also orphans, and kinds that are no longer synced.
func (r *Runner) mountedSecrets(ctx context.Context, targetNamespace string) ([]string, error) {
	kinds := slices.Clone(translate.Kinds)
	for _, l := range r.allLanes() {
		if !slices.Contains(kinds, l.kind) {
			kinds = append(kinds, l.kind)
		}
	}
	var names []string
	for _, kind := range slices.DeleteFunc(kinds, func(k *translate.Kind) bool { return !k.HasPodTemplate() }) {
		copies, err := r.cluster.list(ctx, kind.GroupVersionResource, targetNamespace, r.selector())
		if apierrors.IsNotFound(err) || (apierrors.IsForbidden(err) && r.lane(kind) == nil) {
			continue
		} else if err != nil {
			return nil, err
		}
		for i := range copies {
			if _, ours := r.conn.Owner.OriginOf(&copies[i]); ours && copies[i].GetDeletionTimestamp() == nil {
				names = append(names, kind.SecretNames(&copies[i])...)
			}
		}
	}
	return names, nil
}
