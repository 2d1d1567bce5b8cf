package webhooks

// +kubebuilder:webhook:name=override.workload.kcp.io,path=/validate-workload-kcp-io-v1alpha1-override,mutating=false,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,groups=workload.kcp.io,versions=v1alpha1,resources=overrides,verbs=create;update,patch=`{"matchConditions":[{"name":"spec-changes-or-a-null-is-applied","expression":"request.operation != 'UPDATE' || object.?spec != oldObject.?spec || (object.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue('').contains(':null') && object.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'] != oldObject.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'])"}]}`

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/discovery"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// maxFaults keeps the refusal of a patch with thousands of faults readable.
const maxFaults = 20

func reviewOverride(ctx context.Context, r *review, old, o *v1alpha1.Override) error {
	if r.refuse(override.LostNulls(o)...) || (old != nil && equality.Semantic.DeepEqual(old.Spec, o.Spec)) {
		return nil
	}
	if faults := override.Validate(o.Spec); r.refuse(faults[:min(len(faults), maxFaults)]...) {
		return nil
	}
	served, err := r.hub.servedKinds(ctx)
	if err != nil {
		return err
	}
	for i, rule := range o.Spec.Rules {
		if override.HasNull(rule) {
			r.warn(override.RulePath(i).Child("merge"), "its null works, but an update by client-side kubectl apply or Helm would drop it; jsonPatch with op: remove is safe from that")
		}
		if rule.Match.Kind != "" {
			warnOfKind(r, override.RulePath(i).Child("match", "kind"), rule, served)
		}
	}
	return reviewPatchRights(ctx, r, o, served)
}

// servedKind is a kind of the hub, in one of its versions.
type servedKind struct {
	*translate.Kind
	// aliases are the other names that kubectl takes for it.
	aliases []string
	// sendable is false for a kind that no export can list.
	sendable bool
}

// servedKinds leaves out the groups that do not answer. Those are aggregated, and so never sent.
func (h hub) servedKinds(ctx context.Context) ([]servedKind, error) {
	lists, err := h.kinds.ServerPreferredResourcesWithContext(ctx)
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, fmt.Errorf("listing the hub's kinds: %w", err)
	}
	var served []servedKind
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, fmt.Errorf("listing the hub's kinds: %w", err)
		}
		for _, resource := range list.APIResources {
			served = append(served, servedKindOf(version, resource))
		}
	}
	return served, nil
}

func servedKindOf(version schema.GroupVersion, resource metav1.APIResource) servedKind {
	kind := translate.BuiltIn(version.WithResource(resource.Name), resource.Kind)
	return servedKind{
		Kind:     cmp.Or(translate.Lookup(kind.Ref()), kind),
		aliases:  append([]string{resource.Name, strings.ToLower(resource.Kind)}, resource.ShortNames...),
		sendable: resource.Namespaced && slices.Contains(resource.Verbs, "patch") && translate.WhyNeverExported(kind.Ref()) == "",
	}
}

// warnOfKind warns of a rule whose kind is one that no target gets. It refuses none, since a CRD may come later.
func warnOfKind(r *review, at *field.Path, rule v1alpha1.OverrideRule, served []servedKind) {
	name := rule.Match.Kind
	reached := slices.DeleteFunc(slices.Clone(served), func(k servedKind) bool { return !override.Reaches(rule, k.Kind) })
	similar := slices.IndexFunc(served, func(k servedKind) bool { return slices.Contains(k.aliases, strings.ToLower(name)) })
	switch {
	case len(reached) == 0 && similar >= 0:
		r.warn(at, "this matches no kind of the hub; it has kind %s in group %q", served[similar].Name, served[similar].Group)
	case len(reached) == 0:
		r.warn(at, "the hub has no kind %s, so the rule matches nothing until it does", name)
	case !slices.ContainsFunc(reached, func(k servedKind) bool { return k.sendable }):
		r.warn(at, "no %s is ever sent to a target, so the rule matches nothing", name)
	case r.tree.HubPolicy().RunsControllers && len(reached) == 1 && translate.StaysOnClusterHub(reached[0].Ref()):
		r.warn(at, "a cluster hub sends Pods and keeps each %s, so the rule matches nothing; match kind Pod, by labelSelector", name)
	}
}
