package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/leftbehind"
	"github.com/holdfast-dev/holdfast/webhooks"
)

// onUnexportedChange calls changed when a target's unexported resources change, once the cache has started.
func onUnexportedChange(ctx context.Context, informers cache.Informers, changed func()) error {
	targets, err := informers.GetInformer(ctx, &v1alpha1.SyncTarget{})
	if err == nil {
		_, err = targets.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(any) { changed() },
			DeleteFunc: func(any) { changed() },
			UpdateFunc: func(before, after any) {
				if !slices.Equal(before.(*v1alpha1.SyncTarget).Status.UnexportedResources, after.(*v1alpha1.SyncTarget).Status.UnexportedResources) {
					changed()
				}
			},
		})
	}
	if err != nil {
		return fmt.Errorf("watching SyncTargets: %w", err)
	}
	return nil
}

// aimWarning has the hub call the webhook that warns of unexported resources for those alone, so that it costs no other request anything.
func (r *registrar) aimWarning(ctx context.Context, wanted *registration) error {
	var targets v1alpha1.SyncTargetList
	err := r.cache.List(ctx, &targets, client.UnsafeDisableDeepCopy)
	if _, early := errors.AsType[*cache.ErrCacheNotStarted](err); err != nil && !early {
		return fmt.Errorf("listing SyncTargets: %w", err)
	}
	rules := creationRules(leftbehind.OfAny(targets.Items))
	if len(rules) == 0 {
		// Nothing is known yet. Keeping the rules spares a write at each start.
		var stored registrationv1.ValidatingWebhookConfiguration
		if err := r.client.Get(ctx, client.ObjectKey{Name: ConfigurationName}, &stored); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading ValidatingWebhookConfiguration %q: %w", ConfigurationName, err)
		}
		if w := warningIn(&stored); w != nil {
			rules = w.Rules
		}
	}
	warningIn(&wanted.validating).Rules = rules
	return nil
}

func warningIn(config *registrationv1.ValidatingWebhookConfiguration) *registrationv1.ValidatingWebhook {
	if i := slices.IndexFunc(config.Webhooks, func(w registrationv1.ValidatingWebhook) bool { return w.Name == webhooks.UnexportedName }); i >= 0 {
		return &config.Webhooks[i]
	}
	return nil
}

// creationRules matches the creation of the resources, which are sorted by group, with one rule for each group.
func creationRules(resources []v1alpha1.GroupResource) []registrationv1.RuleWithOperations {
	var rules []registrationv1.RuleWithOperations
	for i, resource := range resources {
		if i == 0 || resources[i-1].Group != resource.Group {
			rules = append(rules, registrationv1.RuleWithOperations{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{resource.Group}, APIVersions: []string{"*"}, Scope: new(registrationv1.NamespacedScope)},
			})
		}
		last := &rules[len(rules)-1]
		last.Resources = append(last.Resources, resource.Resource)
	}
	return rules
}
