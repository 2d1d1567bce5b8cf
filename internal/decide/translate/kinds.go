// Package translate turns an original into its copy, and a copy's status into
// the original's. It has no client.
package translate

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Object is an original or a copy.
type Object = unstructured.Unstructured

// fields is a JSON object within an Object.
type fields = map[string]any

// Kind is a kind that can be sent, with what is special about it.
type Kind struct {
	schema.GroupVersionResource
	Name string
	// Workload kinds count as ready only once they are current.
	Workload bool
	// RunOnce kinds are never made a second time.
	RunOnce bool

	// Optional kinds are those that a target's role may lack the rights to. Their objects then fail, and nothing else does.
	Optional bool

	// Definition is the UID of a custom resource's CRD on the hub. A CRD that is
	// deleted and installed again is another Kind.
	Definition types.UID

	hasStatus bool
	// inlineStatus is true if status is a field like any other, and not a subresource.
	inlineStatus bool
	scalable     bool
	// podSpec is the path of the kind's pod template's spec.
	podSpec []string
	// prepare makes a Pod's spec look like a template's, before the steps that all kinds share.
	prepare func(spec fields, labels map[string]string)
	// down adjusts a copy after the steps that all kinds share.
	down func(c *Copy, original *Object, to Destination) error
	// keep takes from the existing copy what an update may not change.
	keep func(c *Copy, existing *Object)
	// up adjusts the copy's status so that the hub accepts it as an update of the status that the original has.
	up func(status, hubs fields)
	// annotationsUp returns the annotations that an original takes from its copy. An empty one is removed.
	annotationsUp func(original, existing *Object) map[string]string
	// stateful is the default of StatefulAnnotation.
	stateful func(original *Object) bool
}

var templateSpec = []string{"spec", "template", "spec"}

// The kinds that other packages treat specially.
var (
	ConfigMaps = &Kind{GroupVersionResource: gvr("", "v1", "configmaps"), Name: "ConfigMap"}
	Secrets    = &Kind{GroupVersionResource: gvr("", "v1", "secrets"), Name: "Secret"}
	Claims     = &Kind{GroupVersionResource: gvr("", "v1", "persistentvolumeclaims"), Name: "PersistentVolumeClaim",
		hasStatus: true, down: claimDown, stateful: outlastsPods}
	Autoscalers = &Kind{GroupVersionResource: gvr("autoscaling", "v2", "horizontalpodautoscalers"), Name: "HorizontalPodAutoscaler",
		hasStatus: true}
	Budgets  = &Kind{GroupVersionResource: gvr("policy", "v1", "poddisruptionbudgets"), Name: "PodDisruptionBudget", hasStatus: true, down: budgetDown}
	CronJobs = &Kind{GroupVersionResource: gvr("batch", "v1", "cronjobs"), Name: "CronJob",
		hasStatus: true, podSpec: []string{"spec", "jobTemplate", "spec", "template", "spec"}, down: cronJobDown}
	Deployments = &Kind{GroupVersionResource: gvr("apps", "v1", "deployments"), Name: "Deployment",
		Workload: true, hasStatus: true, scalable: true, podSpec: templateSpec, up: keepCollisionCount, annotationsUp: revisionUp}
	ReplicaSets = &Kind{GroupVersionResource: gvr("apps", "v1", "replicasets"), Name: "ReplicaSet",
		Optional: true, Workload: true, hasStatus: true, scalable: true, podSpec: templateSpec, down: replicaSetDown}
	ReplicationControllers = &Kind{GroupVersionResource: gvr("", "v1", "replicationcontrollers"), Name: "ReplicationController",
		Optional: true, Workload: true, hasStatus: true, scalable: true, podSpec: templateSpec}
	Services = &Kind{GroupVersionResource: gvr("", "v1", "services"), Name: "Service",
		hasStatus: true, down: serviceDown, keep: serviceKeep, annotationsUp: nodePortsUp}
	Endpoints       = &Kind{GroupVersionResource: gvr("", "v1", "endpoints"), Name: "Endpoints", Optional: true}
	EndpointSlices  = &Kind{GroupVersionResource: gvr("discovery.k8s.io", "v1", "endpointslices"), Name: "EndpointSlice", Optional: true}
	Ingresses       = &Kind{GroupVersionResource: gvr("networking.k8s.io", "v1", "ingresses"), Name: "Ingress", hasStatus: true, down: ingressDown}
	NetworkPolicies = &Kind{GroupVersionResource: gvr("networking.k8s.io", "v1", "networkpolicies"), Name: "NetworkPolicy", down: policyDown}
	Quotas          = &Kind{GroupVersionResource: gvr("", "v1", "resourcequotas"), Name: "ResourceQuota", Optional: true}
	LimitRanges     = &Kind{GroupVersionResource: gvr("", "v1", "limitranges"), Name: "LimitRange", Optional: true}
	// Pods get their status from package podstatus, and not from Up.
	Pods = &Kind{GroupVersionResource: gvr("", "v1", "pods"), Name: "Pod",
		RunOnce: true, podSpec: []string{"spec"}, prepare: podPrepare, down: podDown}
)

// Kinds holds the kinds of the default export, and those that need none. Any other is made by BuiltIn or Custom.
var Kinds = []*Kind{
	ConfigMaps, Secrets, Pods, Claims, Autoscalers, Deployments,
	{GroupVersionResource: gvr("apps", "v1", "statefulsets"), Name: "StatefulSet",
		Workload: true, hasStatus: true, scalable: true, podSpec: templateSpec, up: keepCollisionCount,
		down: statefulSetDown, stateful: hasClaimTemplates},
	{GroupVersionResource: gvr("apps", "v1", "daemonsets"), Name: "DaemonSet",
		Workload: true, hasStatus: true, podSpec: templateSpec, up: keepCollisionCount, down: daemonSetDown},
	{GroupVersionResource: gvr("batch", "v1", "jobs"), Name: "Job",
		RunOnce: true, hasStatus: true, podSpec: templateSpec, down: jobDown, keep: jobKeep, up: jobUp},
	CronJobs, Services, Ingresses, NetworkPolicies, Budgets,
	ReplicaSets, ReplicationControllers, Endpoints, EndpointSlices, Quotas, LimitRanges,
}

func gvr(group, version, resource string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: group, Version: version, Resource: resource}
}

// Lookup returns the member of Kinds for a resource, or nil.
func Lookup(resource v1alpha1.GroupResource) *Kind {
	if i := slices.IndexFunc(Kinds, func(k *Kind) bool { return k.Ref() == resource }); i >= 0 {
		return Kinds[i]
	}
	return nil
}

// IsOptional reports whether a resource is that of an Optional kind.
func IsOptional(resource v1alpha1.GroupResource) bool {
	kind := Lookup(resource)
	return kind != nil && kind.Optional
}

// Ref names the kind's resource as the API does.
func (k *Kind) Ref() v1alpha1.GroupResource { return v1alpha1.GroupResource(k.GroupResource()) }

// NeedsExport reports whether the kind goes only to targets that support an export of it.
func (k *Kind) NeedsExport() bool { return k != ConfigMaps && k != Secrets }

// NeedsFinalizer reports whether an original gets Holdfast's finalizer, so that its deletion cannot go unseen. A Pod needs it
// because a finished one would go at once, and one that the hub removed by itself would then look deleted by a user.
func (k *Kind) NeedsFinalizer(original *Object) bool { return k == Pods || k.Stateful(original) }

// HasStatus reports whether an original takes its copy's status.
func (k *Kind) HasStatus() bool { return k.hasStatus || k.inlineStatus }

// InlineStatus reports whether that status is a field like any other, and not a subresource.
func (k *Kind) InlineStatus() bool { return k.inlineStatus }

// Scalable reports whether an autoscaler can take over the kind's replicas.
func (k *Kind) Scalable() bool { return k.scalable }

// RollsOut reports whether a change of the kind's pod template replaces its pods.
func (k *Kind) RollsOut() bool { return k.Workload && k != ReplicaSets && k != ReplicationControllers }

// DefaultExport returns the resources of a new "kubernetes" export.
func DefaultExport() []v1alpha1.ExportedResource {
	var resources []v1alpha1.ExportedResource
	for _, k := range Kinds {
		if k.NeedsExport() {
			resources = append(resources, v1alpha1.ExportedResource{GroupResource: k.Ref()})
		}
	}
	return resources
}
