package apischema

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// unapproved is the value of the approval annotation, without which an API server refuses a CRD
// in one of Kubernetes' own groups. The spec does not record the annotation that the target's CRD has.
const unapproved = "unapproved, imported from a target by Holdfast"

// ToCRD returns the CRD that publishes a valid spec on the hub. existing is the
// hub's, or nil. The result keeps its metadata, and has an equal Spec if there is
// nothing to update.
//
// The CRD has no conversion, so it serves only the versions whose schemas are
// interchangeable with the storage version's. No stored object loses a field:
//   - The storage version stays, and so does every version that was ever stored.
//     One that the spec no longer has follows the spec's storage version.
//   - Such a version keeps its schema if the spec's would lose a field.
//   - A spec of another kind or scope changes nothing.
//
// So the result may not be what the spec asks for. Compare of the result's FromCRD
// with the spec says whether the two fit.
func ToCRD(spec v1alpha1.APIResourceSchemaSpec, existing *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	crd := existing.DeepCopy()
	if crd == nil {
		crd = &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: spec.Names.Plural + "." + spec.Group}}
		crd.Spec.Group, crd.Spec.Scope = spec.Group, spec.Scope
	} else if what, _, _ := identityChange(identityOf(crd), spec); what != "" {
		return crd
	}
	if apihelpers.IsProtectedCommunityGroup(spec.Group) && !metav1.HasAnnotation(crd.ObjectMeta, apiextensionsv1.KubeAPIApprovedAnnotation) {
		metav1.SetMetaDataAnnotation(&crd.ObjectMeta, apiextensionsv1.KubeAPIApprovedAnnotation, unapproved)
	}
	crd.Spec.Names = apiextensionsv1.CustomResourceDefinitionNames(*spec.Names.DeepCopy())
	// In these categories, a tenant's kind would show in everyone's `kubectl get`, or make it fail for those who may not list it.
	crd.Spec.Names.Categories = slices.DeleteFunc(crd.Spec.Names.Categories, func(category string) bool {
		return category == "all" || category == "api-extensions" || category == "holdfast"
	})
	crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
	crd.Spec.Versions = hubVersions(newRevision(spec), crd)
	apiextensionsv1.SetDefaults_CustomResourceDefinitionSpec(&crd.Spec)
	return crd
}

func identityOf(crd *apiextensionsv1.CustomResourceDefinition) v1alpha1.APIResourceSchemaSpec {
	return v1alpha1.APIResourceSchemaSpec{Group: crd.Spec.Group, Names: v1alpha1.APIResourceNames(crd.Spec.Names), Scope: crd.Spec.Scope}
}

// hubVersion is a version of the hub's CRD, with its schema ready to compare.
type hubVersion struct {
	apiextensionsv1.CustomResourceDefinitionVersion
	schema *lazySchema
}

func hubVersions(wanted *revision, crd *apiextensionsv1.CustomResourceDefinition) []apiextensionsv1.CustomResourceDefinitionVersion {
	storage := storageVersion(wanted.spec)
	stored := map[string]hubVersion{}
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			storage = version.Name
		}
		if version.Storage || slices.Contains(crd.Status.StoredVersions, version.Name) {
			stored[version.Name] = carryOver(version, wanted)
		}
	}
	reference := wanted.schemas[storage]
	if version, found := stored[storage]; found {
		reference = version.schema
	}
	safe := func(name string, schema *lazySchema) bool {
		return name == storage || reference != nil && interchangeable(reference, schema)
	}

	var versions []apiextensionsv1.CustomResourceDefinitionVersion
	for name, version := range stored {
		version.Served, version.Storage = safe(name, version.schema), name == storage
		versions = append(versions, version.CustomResourceDefinitionVersion)
	}
	// An unsafe version is left out rather than unserved, since it would only
	// take up room.
	for name, schema := range wanted.schemas {
		if _, found := stored[name]; !found && safe(name, schema) {
			version := publish(*servedVersion(wanted.spec, name))
			version.Storage = name == storage
			versions = append(versions, version)
		}
	}
	slices.SortFunc(versions, func(a, b apiextensionsv1.CustomResourceDefinitionVersion) int { return byMaturity(a.Name, b.Name) })
	return versions
}

// carryOver returns a version in which objects may be stored with the wanted schema, or with its old one if that would lose a field.
func carryOver(version apiextensionsv1.CustomResourceDefinitionVersion, wanted *revision) hubVersion {
	// A schema that cannot be encoded is empty, which counts as losing a field.
	imported, _ := importVersion(version)
	kept := hubVersion{version, newLazySchema(imported.Schema.Raw)}
	successor := wanted.successor(version.Name)
	if _, loses := schemaLoses(kept.schema, wanted.schemas[successor]); loses {
		return kept
	}
	next := hubVersion{publish(*servedVersion(wanted.spec, successor)), wanted.schemas[successor]}
	next.Name = version.Name
	return next
}

func publish(version v1alpha1.APIResourceVersion) apiextensionsv1.CustomResourceDefinitionVersion {
	published := apiextensionsv1.CustomResourceDefinitionVersion{
		Name: version.Name, Served: true,
		Subresources:             version.Subresources.DeepCopy(),
		AdditionalPrinterColumns: slices.Clone(version.AdditionalPrinterColumns),
	}
	// The hub refuses a version without a schema, and says so.
	if props, err := decode(version.Schema.Raw); err == nil {
		published.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: props}
	}
	return published
}
