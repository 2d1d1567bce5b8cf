package exports

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// No verb here deletes a CRD: that would delete every object of it.
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=create;update

// publication is one custom resource of one export, on its way to the hub.
type publication struct {
	client  client.Client
	live    client.Reader
	schemas *Library

	tree     workspace.Tree
	export   *v1alpha1.APIExport
	resource v1alpha1.GroupResource
	// schema is the name of the export's APIResourceSchema for the resource.
	schema string
}

func (p publication) workspace() *v1alpha1.Workspace { return p.tree.ByHome(p.export.Namespace) }
func (p publication) name() string                   { return p.workspace().Spec.Path + ":" + p.export.Name }

// run installs or updates the CRD where it may, and says what keeps the hub from serving the export's schema.
func (p publication) run(ctx context.Context) (exportProblem, error) {
	allowed, crd := p.workspace().Publishes(p.resource.Group), lookup.CRDMetadata()
	switch err := p.client.Get(ctx, client.ObjectKey{Name: p.resource.String()}, crd); {
	case apierrors.IsNotFound(err) && !allowed:
		return exportProblem{v1alpha1.ReasonNotPublished, fmt.Sprintf(
			"The hub has no CRD %s. Install it, or add %s to spec.publishAPIGroups of Workspace %s.", p.resource, p.resource.Group, p.workspace().Name)}, nil
	case apierrors.IsNotFound(err):
		return p.write(ctx, nil)
	case err != nil:
		return exportProblem{}, err
	case crd.DeletionTimestamp != nil:
		return exportProblem{v1alpha1.ReasonNotPublished, fmt.Sprintf("CRD %s is being deleted on the hub.", p.resource)}, nil
	}

	owner := crd.Annotations[v1alpha1.ExportAnnotation]
	upToDate := owner == p.name() && crd.Annotations[v1alpha1.SchemaAnnotation] == p.schema
	if allowed && !upToDate && owner != "" && (owner == p.name() || p.abandonedBy(ctx, owner)) {
		live := &apiextensionsv1.CustomResourceDefinition{}
		if err := p.live.Get(ctx, client.ObjectKeyFromObject(crd), live); err != nil {
			return exportProblem{}, err
		}
		if live.Annotations[v1alpha1.ExportAnnotation] != owner {
			return exportProblem{}, requeue.ErrStale
		}
		return p.write(ctx, live)
	}
	return memoize(p.schemas.results, fmt.Sprint("fit ", crd.UID, crd.ResourceVersion, p.schema, p.name()), func() (exportProblem, error) {
		live := &apiextensionsv1.CustomResourceDefinition{}
		if err := p.live.Get(ctx, client.ObjectKeyFromObject(crd), live); err != nil {
			return exportProblem{}, err
		}
		return p.checkFit(ctx, live)
	})
}

// abandonedBy reports whether the export that installed the CRD is gone, or no longer lists the resource.
func (p publication) abandonedBy(ctx context.Context, owner string) bool {
	cut := strings.LastIndex(owner, ":")
	w := p.tree.ByPath(owner[:max(cut, 0)])
	if w == nil {
		return true
	}
	for _, from := range []client.Reader{p.client, p.live} {
		var export v1alpha1.APIExport
		err := from.Get(ctx, client.ObjectKey{Namespace: w.Spec.Namespace, Name: owner[cut+1:]}, &export)
		if client.IgnoreNotFound(err) != nil ||
			slices.ContainsFunc(export.Spec.Resources, func(r v1alpha1.ExportedResource) bool { return r.GroupResource == p.resource }) {
			return false
		}
	}
	return true
}

// write creates the CRD, or updates an existing one in a way that loses no stored field.
func (p publication) write(ctx context.Context, existing *apiextensionsv1.CustomResourceDefinition) (exportProblem, error) {
	spec, err := p.schemas.spec(ctx, p.export.Namespace, p.schema)
	if err != nil {
		return exportProblem{}, err
	}
	if spec.Scope != apiextensionsv1.NamespaceScoped {
		return exportProblem{v1alpha1.ReasonNotPublished, fmt.Sprintf("%s is cluster-scoped, and is never sent.", p.resource)}, nil
	}
	crd := apischema.ToCRD(spec, existing)
	metav1.SetMetaDataAnnotation(&crd.ObjectMeta, v1alpha1.ExportAnnotation, p.name())
	metav1.SetMetaDataAnnotation(&crd.ObjectMeta, v1alpha1.SchemaAnnotation, p.schema)
	if existing == nil {
		err = p.client.Create(ctx, crd)
	} else {
		err = p.client.Update(ctx, crd)
	}
	if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) || apierrors.IsRequestEntityTooLargeError(err) {
		return exportProblem{v1alpha1.ReasonNotPublished, fmt.Sprintf("The hub refuses CRD %s: %.700s", p.resource, err)}, nil
	} else if err != nil {
		return exportProblem{}, fmt.Errorf("publishing CRD %s: %w", p.resource, err)
	}
	return p.checkFit(ctx, crd)
}

// checkFit checks that the hub serves its CRD, and that every object which the CRD allows is valid under the export's schema.
func (p publication) checkFit(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) (exportProblem, error) {
	if apihelpers.IsCRDConditionFalse(crd, apiextensionsv1.NamesAccepted) {
		return exportProblem{v1alpha1.ReasonCRDConflict, fmt.Sprintf("The hub does not serve CRD %s: %s.",
			p.resource, apihelpers.FindCRDCondition(crd, apiextensionsv1.NamesAccepted).Message)}, nil
	}
	spec, err := p.schemas.spec(ctx, p.export.Namespace, p.schema)
	if err != nil {
		return exportProblem{}, err
	}
	var cause string
	if hubs, err := apischema.FromCRD(crd); err != nil {
		cause = err.Error()
	} else if result := apischema.Compare(hubs, spec); result.Verdict != apischema.Compatible {
		cause = result.Message
	} else if path, loses := apischema.LosesField(spec, hubs); loses {
		cause = path + ": the hub's CRD has no room for it"
	} else {
		return exportProblem{}, nil
	}
	whose := "which Holdfast did not install"
	if owner := crd.Annotations[v1alpha1.ExportAnnotation]; owner == p.name() {
		whose = "which keeps every field that it has stored"
	} else if owner != "" {
		whose = "which belongs to export " + owner
	}
	return exportProblem{v1alpha1.ReasonCRDConflict, fmt.Sprintf("This export's schema does not fit the hub's CRD %s, %s: %.700s", p.resource, whose, cause)}, nil
}
