// Package desired works out what one target should run of one original.
//
// It is the only way from an original's content to a copy. A runner keeps the live original apart: for its
// identity, finalizers, deletion and status, and to judge whether it holds state or is a Secret that stays on the hub.
package desired

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// Inputs are all that a copy's content depends on, besides its pods' way to the hub.
type Inputs struct {
	Kind *translate.Kind
	// Original is as Shape has made it, and Divided true if that has taken a share of it.
	Original   *translate.Object
	Divided    bool
	Assignment *v1alpha1.Assignment
	Target     *v1alpha1.SyncTarget
	Owner      translate.Owner
	// TargetNamespace is the name that the original's namespace has on the target.
	TargetNamespace string
	// APIServerChoice is the hub namespace's v1alpha1.APIServerAnnotation.
	APIServerChoice string
	// Autoscaled is true if an autoscaler on the target sets the copy's replicas.
	Autoscaled bool
	// HubControls is true if the hub's own controllers make the Pods.
	HubControls bool
	// Account is the hub's ServiceAccount that the original's pods run as, or nil.
	Account *corev1.ServiceAccount
	// SelectsAny is as in translate.Destination.
	SelectsAny func(*metav1.LabelSelector) bool
	// Existing is the copy that the target has now, or nil.
	Existing *translate.Object
}

// Desired is the content that a target should run, and where it goes. It is never changed.
type Desired struct {
	kind              *translate.Kind
	content, existing *translate.Object
	to                translate.Destination
}

// For returns what the target should run. Its pods have no way to the hub until WithHub gives them one.
func For(in Inputs) Desired {
	d := Desired{kind: in.Kind, content: in.Original, existing: in.Existing, to: translate.Destination{
		Owner:       in.Owner,
		Namespace:   in.TargetNamespace,
		Guest:       in.Assignment.Namespace != in.Target.Namespace,
		Standby:     OnStandby(in.Assignment),
		HubControls: in.HubControls,
		Unpaused:    in.Kind.StartsPaused(in.Original, in.Existing),
		Autoscaled:  in.Autoscaled,
		Controlled:  in.Kind.Controlled(in.Existing),
		SelectsAny:  in.SelectsAny,
		InCluster:   translate.InCluster{NamespaceChoice: in.APIServerChoice},
	}}
	for _, scale := range in.Assignment.Spec.StartAt {
		if scale.GroupResource == in.Kind.Ref() && scale.Name == in.Original.GetName() && !in.Divided {
			// Its autoscaler may not have arrived yet.
			d.to.Autoscaled, d.to.StartAt = true, scale.Replicas
		}
	}
	if in.Kind.HasPodTemplate() {
		d.to.PullSecrets = in.Kind.PullSecretsFrom(in.Account, in.Original)
	}
	if in.Kind.RunOnce {
		d.to.InCluster.Running = in.Existing
	}
	return d
}

// WithHub gives pods the hub's address, and tokens of the ServiceAccounts that account finds by name.
func (d Desired) WithHub(address translate.HubAddress, account func(name string) *corev1.ServiceAccount) Desired {
	d.to.InCluster.Address, d.to.InCluster.Account = address, account
	return d
}

// WaivingToken lets pods whose ServiceAccount is missing go without its token.
func (d Desired) WaivingToken() Desired {
	d.to.InCluster.Waived = true
	return d
}

// Copy translates the content for the target.
func (d Desired) Copy() (*translate.Copy, error) {
	fresh, err := d.kind.Down(d.content, d.to)
	switch {
	case err != nil || d.existing == nil:
	case d.kind == translate.NetworkPolicies:
		return d.sparingTraffic(fresh), nil
	case d.kind.RunOnce || d.kind.RollsOut():
		return d.sparingAdditions(fresh), nil
	}
	return fresh, err
}

// SparingPods returns a copy that leaves the running pods as they are, if they have no way to the hub
// and their template has not changed. That way alone is no reason to replace them: it comes with
// their next rollout. Otherwise it returns nil.
func (d Desired) SparingPods() *translate.Copy {
	if !d.kind.RunsWithoutConfig(d.existing) {
		return nil
	}
	plain, err := d.WithHub(translate.HubAddress{}, nil).Copy()
	if err != nil || (plain.Hash != d.sentHash() && !plain.KeepsPods(d.existing)) {
		return nil
	}
	return plain
}

// OnStandby reports whether an Assignment is the side of a move whose CronJobs are suspended.
func OnStandby(a *v1alpha1.Assignment) bool {
	return (a.Spec.Standby || a.Move() != "") && !a.Spec.Primary
}
