package uninstall

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/usage"
	"github.com/holdfast-dev/holdfast/internal/hub/callers"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// releaseCallers keeps what the hub called through the operator from blocking it, and returns the names of the APIServices that no longer answer.
func (u *uninstaller) releaseCallers(ctx context.Context) ([]string, error) {
	released, err := callers.Release(ctx, u.hub, session.OperatorNamespace)
	for _, configuration := range released {
		u.changed = true
		u.out.Say("%s has webhooks on a target, which the hub can no longer reach. They fail open, and so check nothing, until Holdfast is installed again.", configuration)
	}
	if err != nil {
		return nil, err
	}
	definitions, err := callers.OnTargetsOf(ctx, u.hub, session.OperatorNamespace, route.Definitions)
	if err != nil {
		return nil, err
	}
	for _, crd := range definitions {
		u.unconverted = append(u.unconverted, schema.GroupKind{Group: nested.At[string](crd.Object, "spec", "group"), Kind: nested.At[string](crd.Object, "spec", "names", "kind")})
	}
	apiServices, err := callers.OnTargetsOf(ctx, u.hub, session.OperatorNamespace, route.APIServices)
	var stranded []string
	for _, apiService := range apiServices {
		stranded = append(stranded, apiService.GetName())
	}
	if len(stranded) > 0 {
		u.out.Say("Aggregated APIs on a target can no longer be reached, and while they are registered no namespace's deletion ends. To remove them:\n  kubectl delete apiservice %s",
			strings.Join(stranded, " "))
	}
	return append(stranded, usage.APIServiceName), errors.Join(err, u.removeMetrics(ctx), u.removeSlices(ctx))
}

// removeMetrics leaves the registration of a hub's own metrics-server alone.
func (u *uninstaller) removeMetrics(ctx context.Context) error {
	port, stored := usage.Port(session.OperatorNamespace), &translate.Object{}
	stored.SetGroupVersionKind(route.APIServices.GroupVersionKind)
	if err := u.hub.Get(ctx, client.ObjectKey{Name: usage.APIServiceName}, stored); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading APIService %s: %w", usage.APIServiceName, err)
	}
	if usage.LeadsTo(stored, port) {
		if err := u.remove(ctx, metadataOf(route.APIServices.GroupVersionKind, usage.APIServiceName)); err != nil {
			return err
		}
	}
	service := metadataOf(corev1.SchemeGroupVersion.WithKind("Service"), port.Service)
	service.Namespace = port.Namespace
	return u.remove(ctx, service)
}

func (u *uninstaller) removeSlices(ctx context.Context) error {
	kind := discoveryv1.SchemeGroupVersion.WithKind("EndpointSlice")
	_, err := u.each(ctx, kind, func(o *metav1.PartialObjectMetadata) (bool, error) {
		o.SetGroupVersionKind(kind)
		return true, u.remove(ctx, o)
	}, client.MatchingLabels{discoveryv1.LabelManagedBy: v1alpha1.RouteManager})
	return err
}
