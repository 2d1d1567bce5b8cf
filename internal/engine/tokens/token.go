package tokens

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// expiredPoll is how often an expired token is looked at while something on the target still mounts it.
const expiredPoll = time.Hour

// step is one look at one token.
type step struct {
	issuer    *Issuer
	store     Store
	owner     translate.Owner
	namespace Namespace
	// key is the hub namespace, and the name of the token's Secret.
	key   types.NamespacedName
	wrote *watchcache.Written

	assignment      *v1alpha1.Assignment
	targetNamespace string
	// next is when the token has to be looked at again, or zero.
	next time.Time
}

// run makes, renews or clears away the token's Secret.
func (s *step) run(ctx context.Context) (progress, error) {
	secrets, err := s.store.secrets(ctx)
	if err == nil {
		err = s.issuer.await(ctx, translate.Secrets)
	}
	if err != nil {
		return unchanged, err
	}
	s.assignment, s.targetNamespace = s.namespace.Placement()
	if s.targetNamespace == "" || s.assignment.Ending() {
		return settled, nil
	}
	secret := secrets.Get(s.targetNamespace, s.key.Name)
	if _, isCopy := s.owner.OriginOf(secret); isCopy || s.issuer.Originals.Get(translate.Secrets, s.key.Namespace, s.key.Name) != nil {
		return absent, nil // A user's Secret has the name. The token is looked at again when that goes.
	}
	if s.wrote.Awaited(watchcache.VersionOf(secret)) {
		return unchanged, queue.ErrAgain
	}
	mark, ours := s.owner.TokenOf(secret)
	if !ours {
		secret = nil
	}

	grant, wanted := s.namespace.Grant(s.key.Name)
	account := s.issuer.Tokens.Account(s.key.Namespace, grant.Account)
	switch {
	case wanted && account != nil:
		if err := s.renew(ctx, grant, account, secret); err != nil {
			return waiting, err
		}
	case secret == nil && !wanted:
		return absent, nil
	case secret == nil: // The workload that names the missing account reports it.
	case time.Now().Before(mark.Expires):
		s.next = mark.Expires
	default:
		return settled, s.removeExpired(ctx, secret)
	}
	return settled, nil
}

// renew writes a new token unless the Secret, which may be nil, holds one that is good.
func (s *step) renew(ctx context.Context, grant translate.Grant, account *corev1.ServiceAccount, secret *translate.Object) error {
	anchor, ca, err := s.issuer.basis(ctx, s.key.Namespace)
	if err != nil {
		return err
	}
	renewal, basis := s.issuer.Tokens.Renewal, translate.TokenBasis(account, anchor, ca)
	if mark, ours := s.owner.TokenOf(secret); ours && mark.Basis == basis && translate.TokenIntact(secret) && time.Now().Before(mark.RenewAt(renewal)) {
		s.next = mark.RenewAt(renewal)
		return nil
	}
	if err := s.store.Writer.Ready(); err != nil {
		return err
	}
	issued, err := s.issuer.issue(ctx, s.assignment, account, grant, anchor)
	if err != nil {
		return err
	}
	mark := translate.TokenMark{Name: s.key.Name, Basis: basis, Issued: issued.at, Expires: issued.at.Add(issued.life)}
	files := translate.TokenFiles{Token: issued.token, CA: ca, Namespace: s.key.Namespace}
	written, err := s.store.write(ctx, s.owner.TokenSecret(s.targetNamespace, mark, files), secret)
	if err == nil {
		*s.wrote, s.next = watchcache.Wrote(written.GetResourceVersion()), mark.RenewAt(renewal)
	}
	return err
}

// removeExpired deletes a Secret whose token no longer works, unless a pod could not start without it.
func (s *step) removeExpired(ctx context.Context, secret *translate.Object) error {
	if err := s.store.Writer.Ready(); err != nil {
		return err // The reads below would be in vain, and their failure would show.
	}
	mounted, err := s.store.Inspector.MountedSecrets(ctx, s.targetNamespace)
	if err != nil {
		return err
	}
	if slices.Contains(mounted, s.key.Name) {
		s.next = time.Now().Add(expiredPoll)
		return nil
	}
	found, err := s.namespace.Gather(ctx)
	verdict := retention.Decide(retention.Facts{UID: secret.GetUID(), Hub: found.Hub, Copy: retention.CopyExpiredToken})
	if verdict.Action() != retention.Delete {
		return cmp.Or(err, queue.ErrAgain)
	}
	return s.store.Writer.Delete(ctx, verdict, translate.Secrets.GroupVersionResource, secret)
}
