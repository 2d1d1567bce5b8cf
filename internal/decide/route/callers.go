// Package route decides how the hub's API server reaches the webhooks and aggregated APIs whose pods run on
// targets: which Services it calls, which target and pod answer, and what is wrong if none does. It has no client.
package route

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

type fields = map[string]any

// Port is one port of a hub Service.
type Port struct {
	Namespace, Service string
	Number             int32
}

// Host is the name that the API server expects in the Service's certificate, and asks for in the TLS handshake.
func (p Port) Host() string { return p.Service + "." + p.Namespace + ".svc" }

func (p Port) String() string { return net.JoinHostPort(p.Host(), strconv.Itoa(int(p.Number))) }

// Compare orders ports by their Services, and then by number.
func (p Port) Compare(o Port) int {
	return cmp.Or(cmp.Compare(p.Namespace, o.Namespace), cmp.Compare(p.Service, o.Service), cmp.Compare(p.Number, o.Number))
}

// CallerKind is a kind whose objects make the API server call a Service.
type CallerKind struct {
	schema.GroupVersionKind
	Resource string
}

// GroupVersionResource is what to watch.
func (k CallerKind) GroupVersionResource() schema.GroupVersionResource {
	return k.GroupVersion().WithResource(k.Resource)
}

func callerKind(group, kind string) CallerKind {
	return CallerKind{schema.GroupVersionKind{Group: group, Version: "v1", Kind: kind}, strings.ToLower(kind) + "s"}
}

// The kinds of caller.
var (
	Mutating    = callerKind("admissionregistration.k8s.io", "MutatingWebhookConfiguration")
	Validating  = callerKind("admissionregistration.k8s.io", "ValidatingWebhookConfiguration")
	Definitions = callerKind("apiextensions.k8s.io", "CustomResourceDefinition")
	APIServices = callerKind("apiregistration.k8s.io", "APIService")

	WebhookKinds = []CallerKind{Mutating, Validating}
	CallerKinds  = []CallerKind{Mutating, Validating, Definitions, APIServices}
)

// Trim drops the parts of a caller that no decision reads, among them a CRD's schemas.
func Trim(caller *translate.Object) {
	caller.SetManagedFields(nil)
	nested.Only(nested.At[fields](caller.Object, "metadata", "annotations"), releasedAnnotation)
	delete(nested.At[fields](caller.Object, "spec"), "versions")
}

// PortsOf returns the Services that a caller of any kind names.
func PortsOf(caller *translate.Object) []Port {
	holders := []fields{nested.At[fields](caller.Object, "spec"), nested.At[fields](caller.Object, "spec", "conversion", "webhook", "clientConfig")}
	for _, webhook := range nested.Items(caller.Object, "webhooks") {
		holders = append(holders, nested.At[fields](webhook, "clientConfig"))
	}
	var ports []Port
	for _, holder := range holders {
		if port, named := portIn(holder); named && !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	return ports
}

func portIn(holder fields) (Port, bool) {
	service := nested.At[fields](holder, "service")
	return Port{
		Namespace: nested.At[string](service, "namespace"), Service: nested.At[string](service, "name"),
		Number: int32(cmp.Or(nested.At[int64](service, "port"), 443)),
	}, service != nil
}

// OnTargets reports whether the pods of a Service can only be on targets. The Service is nil if the hub lacks it,
// and the namespace then has only its name if the hub lacks that too.
func OnTargets(tree workspace.Tree, namespace metav1.Object, service *corev1.Service) bool {
	switch policy := tree.HubPolicy(); {
	case tree.Of(namespace) == nil:
		return false
	case service == nil:
		return true
	case service.Spec.Type == corev1.ServiceTypeExternalName:
		return false
	default:
		// A hub with a network of its own follows the endpoints that a user has written.
		return len(service.Spec.Selector) > 0 || !policy.RoutesToPods
	}
}

// PodWebhookAdvice says what a webhook for Pods misses on a hub that runs no workload controllers.
const PodWebhookAdvice = "a webhook of the hub sees only the Pods that are written there, and not those that a target makes from the template of " +
	"a Deployment, StatefulSet, DaemonSet or Job. For those, install it on the target"

// PodWebhooksOf returns those of a configuration's webhooks that are called for new Pods.
func PodWebhooksOf(kind CallerKind, configuration *translate.Object) []v1alpha1.PodWebhook {
	var found []v1alpha1.PodWebhook
	for _, webhook := range nested.Items(configuration.Object, "webhooks") {
		if !slices.ContainsFunc(nested.Items(webhook, "rules"), coversNewPods) {
			continue
		}
		var w v1alpha1.PodWebhook
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(webhook, &w) // The hub has checked both selectors.
		w.Configuration = kind.Kind + " " + configuration.GetName()
		found = append(found, w)
	}
	return found
}

func coversNewPods(rule fields) bool {
	lists := func(name string, values ...any) bool {
		return slices.ContainsFunc(nested.At[[]any](rule, name), func(value any) bool { return value == "*" || slices.Contains(values, value) })
	}
	return lists("operations", "CREATE") && lists("apiGroups", "") && lists("resources", "pods", "*/*")
}
