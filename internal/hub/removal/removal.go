// Package removal tells a teardown from a user's wish. Deleting a CRD or a home
// namespace deletes all that is in it, and each such deletion looks like any other.
package removal

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;list;watch

// CRDNames holds the names of Holdfast's own CRDs.
var CRDNames = []string{
	"workspaces." + v1alpha1.GroupName,
	"synctargets." + v1alpha1.GroupName,
	"apiexports." + v1alpha1.GroupName,
	"apiresourceschemas." + v1alpha1.GroupName,
	"placements." + v1alpha1.GroupName,
	"assignments." + v1alpha1.GroupName,
}

// CRDKind is the kind of a CRD, for reading one's metadata alone.
var CRDKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// Detector reads the signs of a removal.
type Detector struct {
	// Live must not be a cache.
	Live              client.Reader
	OperatorNamespace string
}

// UnderWay reports whether one of Holdfast's CRDs, the operator's namespace or
// one of the home namespaces is gone or going. Call it after reading the
// deletion in question: the sign is always written before what it causes.
func (d Detector) UnderWay(ctx context.Context, homes ...string) (bool, error) {
	namespaces := slices.Compact(slices.Sorted(slices.Values(append([]string{d.OperatorNamespace}, homes...))))
	for kind, names := range map[schema.GroupVersionKind][]string{
		corev1.SchemeGroupVersion.WithKind("Namespace"): namespaces,
		CRDKind: CRDNames,
	} {
		for _, name := range names {
			if uid, err := d.standing(ctx, kind, name); uid == "" {
				return err == nil, err
			}
		}
	}
	return false, nil
}

// KindGoing is UnderWay for the CRD of a custom resource. One that has been
// installed again since counts too: what went with the old one was not a user's doing.
func (d Detector) KindGoing(ctx context.Context, kind *translate.Kind) (bool, error) {
	if kind.Definition == "" {
		return false, nil
	}
	uid, err := d.standing(ctx, CRDKind, kind.Ref().String())
	return err == nil && uid != kind.Definition, err
}

// standing returns the UID of a cluster-scoped object, or none if it is gone or going.
func (d Detector) standing(ctx context.Context, kind schema.GroupVersionKind, name string) (types.UID, error) {
	o := &metav1.PartialObjectMetadata{}
	o.SetGroupVersionKind(kind)
	switch err := d.Live.Get(ctx, client.ObjectKey{Name: name}, o); {
	case apierrors.IsNotFound(err) || (err == nil && o.DeletionTimestamp != nil):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("reading %s %s: %w", kind.Kind, name, err)
	}
	return o.UID, nil
}
