package runner

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// surroundings is what a runner watches on its target besides the copies: its
// own namespaces, and the claims and autoscalers that may be born in them.
type surroundings struct {
	owner                           translate.Owner
	namespaces, claims, autoscalers *watchcache.Cache
}

func (r *Runner) newSurroundings() *surroundings {
	bystanders := func(kind *translate.Kind, onChange func(watchcache.Change)) *watchcache.Cache {
		return watchcache.New(r.cluster.dynamic.Resource(kind.GroupVersionResource),
			watchcache.Options{Trim: translate.TrimBystander, Limit: r.limitOf(kind), OnChange: onChange, OnHealth: r.healthChanged})
	}
	return &surroundings{
		owner: r.conn.Owner,
		namespaces: watchcache.New(r.cluster.dynamic.Resource(namespacesResource), watchcache.Options{
			LabelSelector: r.selector(), Trim: translate.TrimCopy, Limit: fixedLimit, OnChange: r.namespaceChanged, OnHealth: r.healthChanged,
		}),
		claims:      bystanders(translate.Claims, r.claimChanged),
		autoscalers: bystanders(translate.Autoscalers, r.autoscalerChanged),
	}
}

func (s *surroundings) caches() []*watchcache.Cache {
	return []*watchcache.Cache{s.namespaces, s.claims, s.autoscalers}
}

func (r *Runner) selector() string { return v1alpha1.OwnerLabel + "=" + r.conn.Owner.Label() }

// watch runs a cache from the moment that the right cluster has answered.
func (r *Runner) watch(ctx context.Context, cache *watchcache.Cache) {
	if r.link.await(ctx) {
		cache.Run(ctx)
	}
}

// hubNamespace returns the hub namespace that a target's namespace stands for, if it is ours.
func (s *surroundings) hubNamespace(targetNamespace string) (string, bool) {
	if ns := s.namespaces.Get("", targetNamespace); ns != nil {
		return s.owner.Locate(ns)
	}
	return "", false
}

// locate returns the target's namespace for a hub namespace, or nil.
func (s *surroundings) locate(namespace string) *translate.Object {
	for _, name := range []string{namespace, translate.Locator{Owner: s.owner, Namespace: namespace}.HashedName()} {
		if found, ours := s.hubNamespace(name); ours && found == namespace {
			return s.namespaces.Get("", name)
		}
	}
	return nil
}

// located maps every hub namespace whose locator the target holds to its name there.
func (s *surroundings) located() map[string]string {
	names := map[string]string{}
	for _, ns := range s.namespaces.List("") {
		if namespace, ours := s.owner.Locate(ns); ours {
			names[namespace] = ns.GetName()
		}
	}
	return names
}

// keepsState reports whether a claim on the target is state: it was born there, or is a stateful copy.
func (s *surroundings) keepsState(claim *translate.Object) bool {
	origin, isCopy := s.owner.OriginOf(claim)
	if !isCopy {
		return !translate.IsEphemeral(claim)
	}
	return origin.Stateful
}

func (s *surroundings) autoscaled(kind *translate.Kind, targetNamespace, name string) bool {
	return kind.Scalable() && slices.ContainsFunc(s.autoscalers.List(targetNamespace), func(autoscaler *translate.Object) bool {
		scaledKind, scaledName := translate.ScaleTarget(autoscaler)
		return scaledKind == kind.Name && scaledName == name
	})
}

func (r *Runner) namespaceChanged(c watchcache.Change) {
	r.mirrors.Wake()
	for _, ns := range []*translate.Object{c.Old, c.New} {
		if ns == nil {
			continue
		}
		if namespace, ours := r.conn.Owner.Locate(ns); ours {
			r.chores.Add(namespaceChore(namespace))
		}
	}
	r.observers.Target(client.ObjectKeyFromObject(r.Target()))
}

// bindingAt returns the binding of a target's namespace, or nil.
func (r *Runner) bindingAt(targetNamespace string) *binding {
	if namespace, ours := r.surroundings.hubNamespace(targetNamespace); ours {
		return r.binding(namespace)
	}
	return nil
}

func (r *Runner) claimChanged(c watchcache.Change) {
	if b := r.bindingAt(c.Object().GetNamespace()); b != nil && (c.Old == nil || c.New == nil) {
		b.changed()
	}
}

func (r *Runner) autoscalerChanged(c watchcache.Change) {
	b := r.bindingAt(c.Object().GetNamespace())
	for _, autoscaler := range []*translate.Object{c.Old, c.New} {
		if b == nil || autoscaler == nil {
			continue
		}
		scaledKind, name := translate.ScaleTarget(autoscaler)
		for _, l := range r.allLanes() {
			if l.kind.Name == scaledKind {
				l.enqueue(b, name)
			}
		}
	}
}
