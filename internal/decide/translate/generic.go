package translate

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func always(*Object) bool { return true }

// BuiltIn returns the Kind of one of Kubernetes' own resources that is not in Kinds.
func BuiltIn(resource schema.GroupVersionResource, name string) *Kind {
	k := &Kind{GroupVersionResource: resource, Name: name}
	if name == "PodTemplate" {
		k.podSpec = []string{"template", "spec"}
	}
	return k
}

// Custom returns the Kind of one version of a CRD on the hub, or nil if it has no such kind that can be sent.
func Custom(crd *apiextensionsv1.CustomResourceDefinition, version string) *Kind {
	i := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == version && v.Served })
	if i < 0 || crd.Spec.Scope != apiextensionsv1.NamespaceScoped {
		return nil
	}
	k := &Kind{
		GroupVersionResource: gvr(crd.Spec.Group, version, crd.Spec.Names.Plural),
		Name:                 crd.Spec.Names.Kind, Definition: crd.UID, stateful: always,
	}
	if sub := crd.Spec.Versions[i].Subresources; sub != nil {
		k.hasStatus, k.scalable = sub.Status != nil, sub.Scale != nil && sub.Scale.SpecReplicasPath == ".spec.replicas"
	}
	k.inlineStatus = !k.hasStatus
	return k
}

// Same reports whether two values of BuiltIn or Custom describe the same kind.
func (k *Kind) Same(o *Kind) bool {
	return k.GroupVersionResource == o.GroupVersionResource && k.Name == o.Name && k.Definition == o.Definition &&
		k.hasStatus == o.hasStatus && k.scalable == o.scalable
}

// StatusSubresource returns the subresource, if any, through which the kind's status is written.
func (k *Kind) StatusSubresource() []string {
	if k.inlineStatus {
		return nil
	}
	return []string{"status"}
}
