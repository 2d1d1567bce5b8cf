package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NamespaceException is what a target allows one hub namespace beyond the others.
type NamespaceException struct {
	// Namespace is the hub's name for it. It need not exist yet.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`

	// Trusted gives the target the tokens of this namespace that are otherwise held back, and lets the hub call the
	// webhooks and aggregated APIs that the namespace serves there. Setting it needs the right to read all of the hub's Secrets.
	// +optional
	Trusted bool `json:"trusted,omitempty"`

	// PodSecurity replaces the target's level for this namespace. The hub namespace's own label may only tighten it.
	// +optional
	PodSecurity PodSecurityLevel `json:"podSecurity,omitempty"`
}

// ExceptionFor returns a hub namespace's exception, or one that allows nothing.
func (s *SyncTargetSpec) ExceptionFor(namespace string) NamespaceException {
	if i := slices.IndexFunc(s.Exceptions, func(e NamespaceException) bool { return e.Namespace == namespace }); i >= 0 {
		return s.Exceptions[i]
	}
	return NamespaceException{Namespace: namespace}
}

// Trusts reports whether the target is trusted with a hub namespace.
func (t *SyncTarget) Trusts(namespace string) bool { return t.Spec.ExceptionFor(namespace).Trusted }

// TrustedAnnotation is "true" on an anchor to which a token is bound that was sent only because its target is trusted.
const TrustedAnnotation = GroupName + "/trusted"

// RouteManager is the value of the managed-by label on the EndpointSlices that lead from a hub Service to the operator.
const RouteManager = "route." + GroupName

// Backend says whether a target can serve one port of a Service that the hub calls.
type Backend struct {
	// Service is the Service's name.
	Service string `json:"service"`

	// Port is the Service's port.
	Port int32 `json:"port"`

	// Problem says why it cannot. It is empty if it can.
	// +optional
	Problem string `json:"problem,omitempty"`
}

// MaxRoutes is the length at most of a list of Routes, Backends or PodWebhooks.
const MaxRoutes = 256

// Route is one port of a Service that the hub's API server calls, and whose pods run on targets.
type Route struct {
	// Namespace is the Service's.
	Namespace string `json:"namespace"`

	// Service is the Service's name.
	Service string `json:"service"`

	// Port is the Service's port.
	Port int32 `json:"port"`

	// UsedBy names the first webhook configurations, CRDs and APIServices that lead to it.
	UsedBy string `json:"usedBy"`

	// Reason is Routed if calls get through, and otherwise NoService, NotPlaced, NotTrusted, NoBackend or NotRoutable.
	Reason RouteReason `json:"reason"`

	// Message names the target that answers, or says what is wrong.
	Message string `json:"message"`

	// Command is what to run about it.
	// +optional
	Command string `json:"command,omitempty"`
}

// RouteReason says whether calls to a Service get through.
type RouteReason string

// The states of a Route.
const (
	// RouteRouted means that a trusted target has a ready pod for it.
	RouteRouted RouteReason = "Routed"
	// RouteNoService means that the hub lacks the Service or its port, or that the Service selects no pods.
	RouteNoService RouteReason = "NoService"
	// RouteNotPlaced means that the namespace runs on no target.
	RouteNotPlaced RouteReason = "NotPlaced"
	// RouteNotTrusted means that none of the namespace's targets is trusted with it.
	RouteNotTrusted RouteReason = "NotTrusted"
	// RouteNoBackend means that no trusted target answers and has a ready pod for it.
	RouteNoBackend RouteReason = "NoBackend"
	// RouteNotRoutable means that the hub cannot bring the call to the operator.
	RouteNotRoutable RouteReason = "NotRoutable"
)

// PodWebhook is a webhook of the hub that is called for new Pods, and so misses those that a target makes from a template.
type PodWebhook struct {
	// Configuration is the kind and the name of its configuration.
	Configuration string `json:"configuration"`

	// NamespaceSelector is the webhook's.
	// +optional
	NamespaceSelector metav1.LabelSelector `json:"namespaceSelector,omitzero"`

	// ObjectSelector is the webhook's.
	// +optional
	ObjectSelector metav1.LabelSelector `json:"objectSelector,omitzero"`
}
