package route

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// nowhere is an address that is reserved for documentation.
var nowhere = netip.MustParseAddr("192.0.2.1")

// Slice returns the EndpointSlice that leads from the first called port of a Service to the replicas that own its trusted targets, or nil.
//
// It does not say whether a pod is ready: the replica finds that out for each call, so no call waits for a write to the hub.
func (s Situation) Slice() *discoveryv1.EndpointSlice {
	candidates, _ := Candidates(s.Port, s.Service, s.Sites)
	var replicas []netip.AddrPort
	for _, site := range candidates {
		replicas = append(replicas, site.Replica)
	}
	// The order must not follow the sites' health.
	slices.SortFunc(replicas, netip.AddrPort.Compare)
	return SliceTo(s.Service, s.Called, s.Policy, slices.Compact(replicas)...)
}

// SliceTo returns the EndpointSlice that leads from the called ports of a Service to some replicas, or nil if it would lead to none.
//
// On a hub with no network of its own, the API server dials through a proxy and never uses the slice's
// address. It still takes an aggregated API for available only if there is one.
func SliceTo(service *corev1.Service, called []Port, policy workspace.HubPolicy, replicas ...netip.AddrPort) *discoveryv1.EndpointSlice {
	replicas = slices.DeleteFunc(slices.Clone(replicas), func(r netip.AddrPort) bool { return !r.IsValid() })
	if len(replicas) == 0 {
		return nil
	}
	if !policy.RoutesToPods || replicas[0].Addr().IsLoopback() {
		replicas = []netip.AddrPort{netip.AddrPortFrom(nowhere, 443)}
	}
	if policy.RoutesToPods {
		called = called[:1] // A TLS handshake names the Service, and not its port.
	}
	slice := &discoveryv1.EndpointSlice{
		TypeMeta: metav1.TypeMeta{APIVersion: discoveryv1.SchemeGroupVersion.String(), Kind: "EndpointSlice"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       service.Namespace,
			Labels:          map[string]string{discoveryv1.LabelServiceName: service.Name, discoveryv1.LabelManagedBy: v1alpha1.RouteManager},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Service", Name: service.Name, UID: service.UID}},
		},
		AddressType: discoveryv1.AddressTypeIPv4,
	}
	if replicas[0].Addr().Is6() {
		slice.AddressType = discoveryv1.AddressTypeIPv6
	}
	// The type of a slice's addresses cannot change, so another type takes another name.
	slice.Name = fmt.Sprintf("%s-holdfast-%.3x", service.Name, sha256.Sum256([]byte(slice.AddressType)))
	for _, port := range called {
		if own := ServicePort(service, port.Number); own != nil {
			slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &own.Name, Protocol: new(corev1.ProtocolTCP), Port: new(int32(replicas[0].Port()))})
		}
	}
	for _, replica := range replicas {
		// A slice has one port for all its addresses. Any replica passes a call on to the right one.
		if replica.Port() == replicas[0].Port() && replica.Addr().Is6() == replicas[0].Addr().Is6() {
			slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{
				Addresses: []string{replica.Addr().String()}, Conditions: discoveryv1.EndpointConditions{Ready: new(true)},
			})
		}
	}
	return slice
}
