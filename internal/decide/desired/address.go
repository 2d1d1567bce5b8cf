package desired

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// KeepsAddress reports whether the running pods were led to an address, and nothing else would replace them.
// That new pods are no longer given the address is no reason to replace these: they lose it with their next rollout.
func (d Desired) KeepsAddress(address translate.HubAddress, account func(name string) *corev1.ServiceAccount) bool {
	if address == (translate.HubAddress{}) || d.kind.LedTo(d.existing) != address {
		return false
	}
	if d.kind.RunOnce {
		return true
	}
	origin, _ := d.to.Owner.OriginOf(d.existing)
	led, err := d.WithHub(address, account).WaivingToken().Copy()
	return err == nil && (led.Hash == origin.Hash || led.KeepsPods(d.existing))
}
