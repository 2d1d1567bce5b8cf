package podstatus

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// A target is not trusted, so all that it reports has a limit, in bytes.
const (
	maxWord = 256
	maxLine = 1024
	// maxTerminationMessage is the kubelet's own limit. Pipelines pass results in these messages, and need them whole.
	maxTerminationMessage = 4096
	// maxDetailed is the size past which a status loses its lists and maps of resources, mounts and groups.
	maxDetailed = 64 << 10
)

var phases = []corev1.PodPhase{corev1.PodPending, corev1.PodRunning, corev1.PodSucceeded, corev1.PodFailed, corev1.PodUnknown}

// statusUp returns the status that the hub's Pod should have, conditions aside. It starts from
// the hub's own, since the hub checks qosClass and resource claims against its own spec.
func (p *pods) statusUp() corev1.PodStatus {
	status, from := p.hub.Status, p.target.Status
	status.Conditions = nil
	if slices.Contains(phases, from.Phase) {
		status.Phase = from.Phase
	}
	status.ObservedGeneration = cmp.Or(p.generation(from.ObservedGeneration, p.target, p.hub), status.ObservedGeneration)
	status.Reason, status.Message = cut(from.Reason, maxWord), cut(from.Message, maxLine)
	status.StartTime, status.Resize = from.StartTime, cut(from.Resize, maxWord)
	status.Resources, status.AllocatedResources = from.Resources, from.AllocatedResources
	status.PodIP, status.PodIPs = addresses(from.PodIP, from.PodIPs)
	status.HostIP, status.HostIPs = addresses(from.HostIP, from.HostIPs)

	spec := p.hub.Spec
	var ephemeral []corev1.Container
	for _, c := range spec.EphemeralContainers {
		ephemeral = append(ephemeral, corev1.Container{Name: c.Name})
	}
	status.InitContainerStatuses = containersUp(spec.InitContainers, spec.RestartPolicy, status.InitContainerStatuses, from.InitContainerStatuses)
	status.ContainerStatuses = containersUp(spec.Containers, spec.RestartPolicy, status.ContainerStatuses, from.ContainerStatuses)
	status.EphemeralContainerStatuses = containersUp(ephemeral, corev1.RestartPolicyNever, status.EphemeralContainerStatuses,
		slices.Concat(from.EphemeralContainerStatuses, forStandIns(from)))

	if len(nested.Encode(status)) > maxDetailed {
		status.Resources, status.AllocatedResources = nil, nil
		for _, list := range [][]corev1.ContainerStatus{status.InitContainerStatuses, status.ContainerStatuses, status.EphemeralContainerStatuses} {
			for i := range list {
				list[i].Resources, list[i].AllocatedResources, list[i].VolumeMounts, list[i].User = nil, nil, nil, nil
			}
		}
	}
	return status
}

// forStandIns returns the statuses that an ephemeral container of the same name may show, if it stands in for one that the
// target injected. The hub never lets such a container run again once it has ended, so an end is shown only when it is final.
func forStandIns(from corev1.PodStatus) []corev1.ContainerStatus {
	return slices.DeleteFunc(slices.Concat(from.InitContainerStatuses, from.ContainerStatuses), func(s corev1.ContainerStatus) bool {
		return s.State.Terminated != nil && !Finished(from.Phase)
	})
}

// addresses returns a first address and a list as the hub demands them: valid, one of each family, and the first one first.
func addresses[T corev1.PodIP | corev1.HostIP](first string, all []T) (string, []T) {
	var kept []T
	families := map[bool]bool{}
	for _, entry := range append([]T{T(corev1.PodIP{IP: first})}, all...) {
		address, err := netip.ParseAddr(corev1.PodIP(entry).IP)
		if address = address.Unmap().WithZone(""); err == nil && !families[address.Is4()] {
			families[address.Is4()] = true
			kept = append(kept, T(corev1.PodIP{IP: address.String()}))
		}
	}
	if len(kept) == 0 {
		return "", nil
	}
	return corev1.PodIP(kept[0]).IP, kept
}

// containersUp returns the statuses of the containers that the hub knows. One that the target injected would make kubectl
// count more ready containers than there are. They keep the target's order, by which kubectl picks the reason that it prints.
func containersUp(containers []corev1.Container, policy corev1.RestartPolicy, hubs, targets []corev1.ContainerStatus) []corev1.ContainerStatus {
	var statuses []corev1.ContainerStatus
	for _, container := range containers {
		named := func(s corev1.ContainerStatus) bool { return s.Name == container.Name }
		old, now := slices.IndexFunc(hubs, named), slices.IndexFunc(targets, named)
		switch {
		case old >= 0 && ended(container, policy, hubs[old]) && (now < 0 || targets[now].State.Terminated == nil):
			statuses = append(statuses, hubs[old])
		case now >= 0:
			statuses = append(statuses, bounded(targets[now]))
		}
	}
	place := func(s corev1.ContainerStatus) int {
		if i := slices.IndexFunc(targets, func(other corev1.ContainerStatus) bool { return other.Name == s.Name }); i >= 0 {
			return i
		}
		return len(targets)
	}
	slices.SortStableFunc(statuses, func(a, b corev1.ContainerStatus) int { return place(a) - place(b) })
	return statuses
}

// ended reports whether a container has terminated for good, so that the hub would refuse a status in which it runs again.
func ended(container corev1.Container, policy corev1.RestartPolicy, status corev1.ContainerStatus) bool {
	if status.State.Terminated == nil || policy == corev1.RestartPolicyAlways || len(container.RestartPolicyRules) > 0 {
		return false
	}
	if container.RestartPolicy != nil {
		policy = corev1.RestartPolicy(*container.RestartPolicy)
	}
	return policy == corev1.RestartPolicyNever || (policy == corev1.RestartPolicyOnFailure && status.State.Terminated.ExitCode == 0)
}

// bounded shortens a status in place, and drops what the hub checks against its own spec.
func bounded(s corev1.ContainerStatus) corev1.ContainerStatus {
	s.AllocatedResourcesStatus = nil
	s.Image, s.ImageID, s.ContainerID = cut(s.Image, maxLine), cut(s.ImageID, maxLine), cut(s.ContainerID, maxWord)
	if s.StopSignal != nil {
		*s.StopSignal = cut(*s.StopSignal, maxWord)
	}
	for _, state := range []corev1.ContainerState{s.State, s.LastTerminationState} {
		if w := state.Waiting; w != nil {
			w.Reason, w.Message = cut(w.Reason, maxWord), cut(w.Message, maxLine)
		}
		if t := state.Terminated; t != nil {
			t.Reason, t.Message, t.ContainerID = cut(t.Reason, maxWord), cut(t.Message, maxTerminationMessage), cut(t.ContainerID, maxWord)
		}
	}
	return s
}

// cut shortens a text to a number of bytes, and leaves no part of a character.
func cut[T ~string](text T, limit int) T {
	if len(text) <= limit {
		return text
	}
	return T(strings.ToValidUTF8(string(text[:limit]), ""))
}
