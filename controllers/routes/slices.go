package routes

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// +kubebuilder:rbac:groups=discovery.k8s.io,resources=endpointslices,verbs=create;delete

// OwnSlices selects the EndpointSlices that this package writes. The operator's cache must hold no others.
var OwnSlices = labels.SelectorFromSet(labels.Set{discoveryv1.LabelManagedBy: v1alpha1.RouteManager})

func sameName(a *discoveryv1.EndpointSlice) func(*discoveryv1.EndpointSlice) bool {
	return func(b *discoveryv1.EndpointSlice) bool { return a.Namespace == b.Namespace && a.Name == b.Name }
}

// keepSlices makes the wanted slices the only ones of this package in some namespaces.
func keepSlices(ctx context.Context, hub client.Client, within func(namespace string) bool, wanted ...*discoveryv1.EndpointSlice) error {
	var stored discoveryv1.EndpointSliceList
	if err := hub.List(ctx, &stored, client.MatchingLabelsSelector{Selector: OwnSlices}); err != nil {
		return fmt.Errorf("listing EndpointSlices: %w", err)
	}
	var errs []error
	note := func(slice *discoveryv1.EndpointSlice, err error) {
		if client.IgnoreNotFound(err) != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			errs = append(errs, fmt.Errorf("writing EndpointSlice %s: %w", client.ObjectKeyFromObject(slice), err))
		}
	}
	missing := slices.Clone(wanted)
	for i := range stored.Items {
		have := &stored.Items[i]
		at := slices.IndexFunc(missing, sameName(have))
		if at < 0 {
			if within(have.Namespace) {
				note(have, hub.Delete(ctx, have))
			}
			continue
		}
		want := have.DeepCopy()
		want.Labels, want.OwnerReferences, want.Ports, want.Endpoints = missing[at].Labels, missing[at].OwnerReferences, missing[at].Ports, missing[at].Endpoints
		if missing = slices.Delete(missing, at, at+1); !equality.Semantic.DeepEqual(have, want) {
			note(have, hub.Patch(ctx, want, client.MergeFrom(have)))
		}
	}
	for _, slice := range missing {
		note(slice, hub.Create(ctx, slice))
	}
	return errors.Join(errs...)
}
