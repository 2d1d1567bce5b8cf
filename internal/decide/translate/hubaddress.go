package translate

import (
	"net"
	"strings"
)

// Loopback reports whether the address leads a pod to itself, unless that has its node's network.
func (a HubAddress) Loopback() bool {
	ip := net.ParseIP(a.Host)
	return strings.EqualFold(a.Host, "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

// LedTo returns the address that a copy's pods were given. It is zero if they have none, or if existing is nil.
func (k *Kind) LedTo(existing *Object) HubAddress {
	if existing == nil || !k.HasPodTemplate() {
		return HubAddress{}
	}
	return recordOf(k.template(existing)).HubAddress
}
