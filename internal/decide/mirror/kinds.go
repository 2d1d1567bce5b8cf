// Package mirror decides, without a client, what the hub shows of the objects
// that are born on a target: which ones, in what shape, under which names, and how many.
//
// The object on the target is called the real one. Its counterpart on the hub is
// its mirror, or its original if it is a copy.
package mirror

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// Kind is a kind that can be mirrored.
type Kind struct {
	schema.GroupVersionResource
	Name string
	// HasStatus is true if status is a subresource.
	HasStatus bool
}

// The kinds that are mirrored by default.
var (
	Pods        = &Kind{corev1.SchemeGroupVersion.WithResource("pods"), "Pod", true}
	ReplicaSets = &Kind{appsv1.SchemeGroupVersion.WithResource("replicasets"), "ReplicaSet", true}
	Jobs        = &Kind{batchv1.SchemeGroupVersion.WithResource("jobs"), "Job", true}
	Events      = &Kind{corev1.SchemeGroupVersion.WithResource("events"), "Event", false}
	Secrets     = &Kind{corev1.SchemeGroupVersion.WithResource("secrets"), "Secret", false}
	Claims      = &Kind{corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims"), "PersistentVolumeClaim", true}
	Revisions   = &Kind{appsv1.SchemeGroupVersion.WithResource("controllerrevisions"), "ControllerRevision", false}

	defaults = []*Kind{Pods, ReplicaSets, Jobs, Events, Secrets, Claims, Revisions}
)

// workloads are what an ordinary cluster's controllers would run.
var workloads = []string{"pods", "replicationcontrollers", "replicasets.apps", "deployments.apps",
	"statefulsets.apps", "daemonsets.apps", "controllerrevisions.apps", "jobs.batch", "cronjobs.batch"}

// Ref names the kind's resource as the API does.
func (k *Kind) Ref() v1alpha1.GroupResource { return v1alpha1.GroupResource(k.GroupResource()) }

// GroupKind names the kind as an owner reference does.
func (k *Kind) GroupKind() schema.GroupKind { return schema.GroupKind{Group: k.Group, Kind: k.Name} }

// DefaultResources returns the resources that are mirrored by default.
func DefaultResources() []v1alpha1.GroupResource {
	resources := make([]v1alpha1.GroupResource, len(defaults))
	for i, kind := range defaults {
		resources[i] = kind.Ref()
	}
	return resources
}

// DefaultKind returns the kind of a resource that is mirrored by default, or nil.
func DefaultKind(resource v1alpha1.GroupResource) *Kind {
	if i := slices.IndexFunc(defaults, func(k *Kind) bool { return k.Ref() == resource }); i >= 0 {
		return defaults[i]
	}
	return nil
}

// Policy says which resources a hub takes mirrors of.
type Policy struct {
	hub       workspace.HubPolicy
	resources []v1alpha1.GroupResource
}

// NewPolicy returns the Policy of the default resources and of the operator's allow list, which has names such as "leases.coordination.k8s.io".
func NewPolicy(hub workspace.HubPolicy, allowed []string) (Policy, error) {
	p := Policy{hub: hub}
	for _, k := range defaults {
		if p.byDefault(k.Ref()) {
			p.resources = append(p.resources, k.Ref())
		}
	}
	for _, name := range allowed {
		resource := v1alpha1.GroupResource(schema.ParseGroupResource(name))
		if len(validation.IsDNS1035Label(resource.Resource)) > 0 || len(validation.IsDNS1123Subdomain(name)) > 0 {
			return Policy{}, fmt.Errorf("%q is not a resource; write its lower-case plural and its group, as in leases.coordination.k8s.io", name)
		}
		if reason := p.never(resource); reason != "" {
			return Policy{}, fmt.Errorf("%s cannot be mirrored: %s", name, reason)
		}
		if !slices.Contains(p.resources, resource) {
			p.resources = append(p.resources, resource)
		}
	}
	return p, nil
}

// byDefault reports whether a resource is mirrored from a target that names none.
func (p Policy) byDefault(resource v1alpha1.GroupResource) bool {
	return DefaultKind(resource) != nil && p.never(resource) == ""
}

// never returns why no allow list can take a resource, or "".
func (p Policy) never(resource v1alpha1.GroupResource) string {
	switch {
	case resource.Group == rbacv1.GroupName, resource.Group == v1alpha1.GroupName, resource.String() == "serviceaccounts":
		return "a target could give itself rights on the hub with them"
	case resource.Group == eventsv1.GroupName:
		return `they are the same objects as "events" without a group`
	case p.hub.RunsControllers && slices.Contains(workloads, resource.String()):
		return "the controllers of a hub of kind cluster would act on them"
	case p.hub.BindsClaims && resource == Claims.Ref():
		return "a hub of kind cluster binds claims itself, so a target could take one of the hub's volumes with them"
	}
	return ""
}

// Resources returns all that the hub takes. The caller must not change the slice.
func (p Policy) Resources() []v1alpha1.GroupResource { return p.resources }

// Select returns the resources that are mirrored from a target. If the target asks
// for one that the hub does not take, refusal is a message about the first such.
func (p Policy) Select(upsync v1alpha1.Upsync) (selected []v1alpha1.GroupResource, refusal string) {
	if upsync.Resources == nil {
		return slices.DeleteFunc(slices.Clone(p.resources), func(r v1alpha1.GroupResource) bool { return !p.byDefault(r) }), ""
	}
	for _, resource := range upsync.Resources {
		switch reason := p.never(resource); {
		case slices.Contains(p.resources, resource):
			selected = append(selected, resource)
		case refusal != "":
		case reason != "":
			refusal = fmt.Sprintf("Take %s out of spec.upsync.resources: %s.", resource, reason)
		default:
			names := make([]string, len(p.resources))
			for i, r := range p.resources {
				names[i] = r.String()
			}
			refusal = fmt.Sprintf("The operator does not allow mirrors of %s, only of %s. Correct spec.upsync.resources, or add it to the operator's --upsync-allow.",
				resource, strings.Join(names, ", "))
		}
	}
	return selected, refusal
}
