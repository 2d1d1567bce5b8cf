package resourcename

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// KindOf returns the Kind of a namespaced resource. Few users may read CRDs, so a custom resource is taken to have a status of its own.
func KindOf(resource schema.GroupVersionResource, name string) *translate.Kind {
	if kind := translate.Lookup(v1alpha1.GroupResource(resource.GroupResource())); kind != nil {
		return kind
	}
	if scheme.Scheme.IsGroupRegistered(resource.Group) {
		return translate.BuiltIn(resource, name)
	}
	crd := &apiextensionsv1.CustomResourceDefinition{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: resource.Group, Scope: apiextensionsv1.NamespaceScoped,
		Names: apiextensionsv1.CustomResourceDefinitionNames{Plural: resource.Resource, Kind: name},
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
			Name: resource.Version, Served: true,
			Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
		}},
	}}
	crd.UID = "unread"
	return translate.Custom(crd, resource.Version)
}
