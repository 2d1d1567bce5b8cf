package translate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// An API server passes on logs and exec only for a container that its own Pod names, and the one way to add a name
// to a Pod is an ephemeral container. So each container that a target injects has such a stand-in in the original.

const (
	// StandInVariable marks a stand-in, which has no annotations of its own.
	StandInVariable = "HOLDFAST_STANDS_IN"
	maxStandIns     = 16
)

func isStandIn(container fields) bool {
	return named(nested.Items(container, "env"), fields{"name": StandInVariable}) != nil
}

// StandInPatch returns the strategic merge patch, for pods/ephemeralcontainers, of the stand-ins that an original lacks, or nil.
func StandInPatch(original, copied *Object) []byte {
	spec := nested.At[fields](original.Object, "spec")
	room := maxStandIns - len(slices.DeleteFunc(nested.Items(spec, "ephemeralContainers"), func(c fields) bool { return !isStandIn(c) }))
	var lacking []corev1.EphemeralContainerCommon
	for _, list := range containerLists {
		for _, container := range nested.Items(copied.Object, "spec", list) {
			if len(lacking) < room && named(allContainers(spec), container) == nil {
				lacking = append(lacking, standInFor(container))
			}
		}
	}
	if lacking == nil {
		return nil
	}
	return nested.Encode(fields{"metadata": fields{"uid": original.GetUID()}, "spec": fields{"ephemeralContainers": lacking}})
}

// standInFor returns a container that passes the strictest level of Pod Security.
func standInFor(container fields) corev1.EphemeralContainerCommon {
	return corev1.EphemeralContainerCommon{
		Name: nested.At[string](container, "name"), Image: nested.At[string](container, "image"),
		Env: []corev1.EnvVar{{Name: StandInVariable, Value: "for a container that the target has added to this Pod"}},
		SecurityContext: &corev1.SecurityContext{
			RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false),
			Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
}
