package hubtoken

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// Audience says which targets' pods are led to the hub. The zero value is all.
type Audience struct {
	// Limited is true if the hub's address leads nowhere from a real pod. Only the Simulated clusters are then given it.
	Limited bool
	// Simulated holds the ids of the clusters whose pods run no containers.
	Simulated []types.UID
}

// Includes reports whether a target's pods are led to the hub. It goes by the cluster, and not by the
// address at which the operator reaches that: a cluster in containers is on loopback too, but its pods have their own.
func (a Audience) Includes(target *v1alpha1.SyncTarget) bool {
	return !a.Limited || slices.Contains(a.Simulated, target.Status.ClusterID)
}

// AddressFor returns where a target's new pods are to reach the hub. It is zero if they get no in-cluster config.
func (i *Issuer) AddressFor(target *v1alpha1.SyncTarget) translate.HubAddress {
	if !i.Audience.Includes(target) {
		return translate.HubAddress{}
	}
	return i.Address
}
