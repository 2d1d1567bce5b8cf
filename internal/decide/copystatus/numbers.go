package copystatus

import (
	"math"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// count writes the numbers of pods. They are summed if each target runs its own part, and are otherwise the least advanced target's.
func (m Merge) count(status fields, names countFields, reports []targetReport) {
	var wanted, replicas, updated, ready, available int64
	total := int64(translate.Replicas(m.Original))
	if m.Divided || !m.Kind.Scalable() {
		for _, r := range reports {
			wanted, replicas, updated = wanted+int64(r.Wanted), replicas+int64(r.Replicas), updated+int64(r.Updated)
			ready, available = ready+int64(r.Ready), available+int64(r.Available)
		}
		// The sum of an autoscaler that the hub does not have never comes up into the original's spec.
		if slices.ContainsFunc(reports, func(r targetReport) bool { return r.Scaler == v1alpha1.ScaledByTarget }) {
			for _, n := range []*int64{&replicas, &updated, &ready, &available} {
				*n = measure(int32(*n), int32(min(wanted, math.MaxInt32)), total)
			}
		}
	} else {
		updated, ready, available = math.MaxInt32, math.MaxInt32, math.MaxInt32
		for _, r := range reports {
			due := r.Wanted
			if due == 0 && r.State != v1alpha1.CopyCurrent {
				due = int32(total) // It may have no copy yet.
			}
			of := func(n int32) int64 { return measure(n, due, total) }
			// More pods than are wanted mean that old ones are still there.
			replicas, updated = max(replicas, of(r.Replicas)), min(updated, of(r.Updated))
			ready, available = min(ready, of(r.Ready)), min(available, of(r.Available))
		}
	}
	if m.Kind.Workload {
		// The hub refuses numbers that contradict each other, and one target's must not hold up the status of all.
		if m.Kind.Scalable() {
			updated, ready = min(updated, replicas), min(ready, replicas)
		}
		available = min(available, ready)
	}
	set := func(name string, n int64) {
		// The hub leaves most zeros out, and would take one for a change.
		if _, has := status[name]; name != "" && (has || n > 0) {
			status[name] = min(n, math.MaxInt32)
		}
	}
	for name, n := range map[string]int64{names.wanted: wanted, names.replicas: replicas, names.updated: updated, names.ready: ready, names.available: available} {
		set(name, n)
	}
	switch m.Kind.Name {
	case "Deployment":
		set("unavailableReplicas", max(total-available, 0))
	case "DaemonSet":
		set("numberUnavailable", max(wanted-available, 0))
	case "StatefulSet":
		set("currentReplicas", min(measure(int32(nested.At[int64](status, "currentReplicas")), reports[0].Wanted, total), replicas))
	}
}

// measure converts a number of pods on a target that should run wanted ones into the original's terms, which asks for total.
// An Override or an autoscaler makes the two differ. Too few stay too few, and too many stay too many.
func measure(n, wanted int32, total int64) int64 {
	if n >= wanted {
		return total + int64(n-wanted)
	}
	return int64(n) * total / int64(wanted)
}

// uniteAddresses adds the other targets' load balancers, in a fixed order.
func uniteAddresses(status fields, reports []targetReport) {
	var others []string
	for _, r := range reports[1:] {
		others = append(others, r.Addresses...)
	}
	ingress := nested.At[[]any](status, "loadBalancer", "ingress")
	for _, address := range slices.Compact(slices.Sorted(slices.Values(others))) {
		switch ip, err := netip.ParseAddr(address); {
		case slices.Contains(reports[0].Addresses, address):
		case err == nil && ip.Zone() == "":
			ingress = append(ingress, fields{"ip": ip.Unmap().String()})
		case len(validation.IsDNS1123Subdomain(address)) == 0:
			ingress = append(ingress, fields{"hostname": address})
		}
	}
	if len(ingress) > 0 {
		status["loadBalancer"] = fields{"ingress": ingress}
	}
}
