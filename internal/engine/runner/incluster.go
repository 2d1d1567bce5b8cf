package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// wantedCopy translates the original, and asks the Secrets' lane for the tokens that its pods need.
func (s *step) wantedCopy(ctx context.Context) (*translate.Copy, error) {
	kind, to := s.lane.kind, s.destination()
	if !kind.HasPodTemplate() {
		return kind.Down(s.original, to)
	}
	ns, err := s.hubNamespace(ctx)
	if err != nil {
		return nil, err
	}
	to.InCluster.NamespaceChoice = ns.Annotations[v1alpha1.APIServerAnnotation]
	if kind.RunOnce {
		to.InCluster.Running = s.existing
	}
	if s.source.Tokens.Enabled() && kind.RunsWithoutConfig(s.existing) {
		// In-cluster config alone is no reason to replace pods. It comes with their next rollout.
		if plain, err := kind.Down(s.original, to); err == nil && (plain.Hash == s.origin.Hash || plain.KeepsPods(s.existing)) {
			return plain, nil
		}
	}

	if err := s.source.Tokens.Await(ctx); err != nil {
		return nil, err
	}
	to.InCluster.Address = s.source.Tokens.Address
	to.InCluster.Account = func(name string) *corev1.ServiceAccount { return s.source.Tokens.Account(ns.Name, name) }
	want, err := kind.Down(s.original, to)
	switch {
	case !errors.Is(err, translate.ErrNoAccount):
		s.entry.memory.accountMissed = time.Time{}
	case s.unfurnished(ns) && to.InCluster.Account(translate.DefaultAccount) == nil:
		return nil, errAgain
	case kind != translate.Pods:
		want, err = s.withoutAccount(to, err)
	}
	if err != nil {
		// The pods of the copy as it is keep the tokens that they have.
		return nil, err
	}
	s.askFor(want.Grants())
	return want, nil
}

// withoutAccount lets a workload go without a token once its ServiceAccount has had time to arrive.
// A control-plane hub admits such a workload, so it must not wait for ever.
func (s *step) withoutAccount(to translate.Destination, missing error) (*translate.Copy, error) {
	memory := s.entry.memory
	if memory.accountMissed.IsZero() {
		memory.accountMissed = time.Now()
	}
	to.InCluster.Waived = true
	want, err := s.lane.kind.Down(s.original, to)
	if err != nil || (time.Since(memory.accountMissed) < s.source.Timings.NamespaceSetUp && (s.existing == nil || s.origin.Hash != want.Hash)) {
		return nil, missing
	}
	want.Warning = cmp.Or(want.Warning, "its pods get no token, because "+missing.Error())
	return want, nil
}

func (s *step) hubNamespace(ctx context.Context) (*corev1.Namespace, error) {
	ns := &corev1.Namespace{}
	err := s.source.Cache.Get(ctx, client.ObjectKey{Name: s.binding.namespace}, ns)
	if apierrors.IsNotFound(err) {
		return nil, errAgain
	}
	return ns, err
}

// unfurnished reports whether it is no fault that a namespace lacks what the hub's controllers put there.
func (s *step) unfurnished(ns *corev1.Namespace) bool {
	return ns.DeletionTimestamp != nil || time.Since(ns.CreationTimestamp.Time) < s.source.Timings.NamespaceSetUp
}

// askFor records the tokens that the object's pods need. Those that it no longer needs are found out when they fall due.
func (s *step) askFor(grants []translate.Grant) {
	before := s.entry.memory.grants.Swap(&grants)
	resumed := s.entry.progress == withheld || s.entry.progress == leaving || s.entry.progress == terminating
	if secrets := s.Runner.lane(translate.Secrets); secrets != nil && (before == nil || resumed || !slices.Equal(*before, grants)) {
		for _, grant := range grants {
			secrets.enqueue(s.binding, grant.SecretName())
		}
	}
}

// grantFor returns the token that a Secret is to hold, if an original that is sent needs it. What is on the target has no say.
func (b *binding) grantFor(secret string) (translate.Grant, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.entries {
		grants := e.memory.grants.Load()
		if sent := e.running || e.progress == waiting || e.progress == applied || e.progress == current; grants == nil || !sent {
			continue
		}
		if i := slices.IndexFunc(*grants, func(g translate.Grant) bool { return g.SecretName() == secret }); i >= 0 {
			return (*grants)[i], true
		}
	}
	return translate.Grant{}, false
}

// accountsChanged looks again at all that rests on a hub namespace's ServiceAccounts.
func (r *Runner) accountsChanged(namespace string) {
	if b := r.binding(namespace); b != nil {
		r.requeue(b, func(key objectKey) bool { return key.kind.HasPodTemplate() || isToken(key) })
	}
}

// followAPIServerChoice looks again at every pod template if the hub namespace has changed its choice.
func (r *Runner) followAPIServerChoice(b *binding, ns *corev1.Namespace) {
	if choice := ns.Annotations[v1alpha1.APIServerAnnotation]; choice != b.apiServerChoice {
		b.apiServerChoice = choice
		r.requeue(b, func(key objectKey) bool { return key.kind.HasPodTemplate() })
	}
}

func (r *Runner) requeue(b *binding, matches func(objectKey) bool) {
	for _, key := range b.keys() {
		if l := r.lane(key.kind); l != nil && matches(key) {
			l.enqueue(b, key.name)
		}
	}
}
