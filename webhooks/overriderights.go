package webhooks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// patchRights asks the hub what one user may patch in one namespace, and asks nothing twice.
type patchRights struct {
	*review
	namespace string
	answers   map[authorizationv1.ResourceAttributes]bool
	// exported has the resources of the targets that the namespace can go to. It is nil until a rule without a kind needs it.
	exported sets.Set[v1alpha1.GroupResource]
}

// reviewPatchRights keeps a user from changing, in its copies, an object that they may not change on the hub.
func reviewPatchRights(ctx context.Context, r *review, o *v1alpha1.Override, served []servedKind) (err error) {
	p := &patchRights{review: r, namespace: o.Namespace, answers: map[authorizationv1.ResourceAttributes]bool{}}
	if all, err := p.mayPatch(ctx, v1alpha1.GroupResource{Group: "*", Resource: "*"}, ""); all || err != nil {
		return err
	}
	if slices.ContainsFunc(o.Spec.Rules, func(rule v1alpha1.OverrideRule) bool { return rule.Match.Kind == "" }) {
		if p.exported, err = p.exportedResources(ctx); err != nil {
			return err
		}
	}
	// The default kinds count even while their group does not answer.
	kinds := slices.Clone(translate.Kinds)
	for _, k := range served {
		if k.sendable && !slices.Contains(kinds, k.Kind) {
			kinds = append(kinds, k.Kind)
		}
	}
	for i, rule := range o.Spec.Rules {
		var missing []string
		for _, kind := range kinds {
			if lacks, err := p.lacks(ctx, rule, kind); err != nil {
				return err
			} else if lacks {
				missing = append(missing, kind.Ref().String())
			}
		}
		if slices.Sort(missing); len(missing) > 0 {
			r.refuse(field.Forbidden(override.RulePath(i).Child("match"), fmt.Sprintf(
				`a rule needs the verb "patch" on all that it can match, which user %q does not have on %s in namespace %q; get that, or narrow the rule by group, kind or name`,
				r.user.Username, strings.Join(missing, ", "), o.Namespace)))
			return nil
		}
	}
	return nil
}

// lacks reports whether a rule needs the right to patch a kind, and the user does not have it.
//
// Few roles cover every custom resource that a target takes. So beyond the default kinds,
// a rule without a kind needs only those of which it matches an object now.
func (p *patchRights) lacks(ctx context.Context, rule v1alpha1.OverrideRule, kind *translate.Kind) (bool, error) {
	onlyIfPresent := rule.Match.Kind == "" && !slices.Contains(translate.Kinds, kind)
	if !override.Reaches(rule, kind) || (onlyIfPresent && !p.exported.Has(kind.Ref())) {
		return false, nil
	}
	for _, name := range []string{"", rule.Match.Name} {
		if allowed, err := p.mayPatch(ctx, kind.Ref(), name); allowed || err != nil {
			return false, err
		}
	}
	if !onlyIfPresent {
		return true, nil
	}
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Name + "List"))
	if err := p.hub.client.List(ctx, &list, client.InNamespace(p.namespace)); err != nil {
		return false, fmt.Errorf("listing %s: %w", kind.Ref(), err)
	}
	set := override.Compile([]v1alpha1.Override{{Spec: v1alpha1.OverrideSpec{Rules: []v1alpha1.OverrideRule{rule}}}})
	return slices.ContainsFunc(list.Items, func(o translate.Object) bool { return !kind.NeverSent(&o) && len(set.Matches(kind, &o)) > 0 }), nil
}

func (p *patchRights) mayPatch(ctx context.Context, resource v1alpha1.GroupResource, name string) (allowed bool, err error) {
	action := authorizationv1.ResourceAttributes{Verb: "patch", Group: resource.Group, Resource: resource.Resource, Namespace: p.namespace, Name: name}
	allowed, known := p.answers[action]
	if !known {
		allowed, err = p.hub.allows(ctx, p.user, action)
		p.answers[action] = allowed
	}
	return allowed, err
}

// exportedResources returns what is exported to the targets of the namespace's workspace, and to those that its Placements borrow.
func (p *patchRights) exportedResources(ctx context.Context) (sets.Set[v1alpha1.GroupResource], error) {
	exported, namespace := sets.New[v1alpha1.GroupResource](), &corev1.Namespace{}
	if found, err := p.hub.find(ctx, "", p.namespace, namespace); !found || p.tree.Of(namespace) == nil {
		return exported, err
	}
	home := p.tree.Of(namespace).Spec.Namespace
	var placements v1alpha1.PlacementList
	if err := p.hub.client.List(ctx, &placements, client.InNamespace(home)); err != nil {
		return nil, fmt.Errorf("listing Placements: %w", err)
	}
	homes := sets.New(home)
	for i := range placements.Items {
		if location := p.tree.Resolve(home, placements.Items[i].Spec.LocationWorkspace); location != nil {
			homes.Insert(location.Spec.Namespace)
		}
	}
	for home := range homes {
		var targets v1alpha1.SyncTargetList
		if err := p.hub.client.List(ctx, &targets, client.InNamespace(home)); err != nil {
			return nil, fmt.Errorf("listing SyncTargets: %w", err)
		}
		for i := range targets.Items {
			for _, synced := range targets.Items[i].Status.SyncedResources {
				exported.Insert(synced.GroupResource)
			}
		}
	}
	return exported, nil
}
