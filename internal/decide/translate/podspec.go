package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// HasPodTemplate reports whether the kind's objects describe pods.
func (k *Kind) HasPodTemplate() bool { return k.podSpec != nil }

// template returns the metadata and spec of an object's pods, uncopied. For a Pod that is the object itself.
func (k *Kind) template(o *Object) fields {
	return nested.At[fields](o.Object, k.podSpec[:len(k.podSpec)-1]...)
}

// podSpecDown prepares a copy's pod template. The pod gets a ServiceAccount of the target only if it asks for one.
func podSpecDown(c *Copy, original *Object, to Destination) error {
	template := c.kind.template(c.object)
	spec := nested.At[fields](template, "spec")
	if spec == nil {
		return nil
	}
	if class := nested.At[string](spec, "priorityClassName"); to.Guest && strings.HasPrefix(class, "system-") {
		return fmt.Errorf("priorityClassName %s is not allowed on another workspace's target", class)
	}
	// `kubectl rollout undo` copies a template from a mirror into the original, so it may already have Holdfast's changes.
	RestoreTemplate(template)
	if node := NodeName(to.Owner.TargetRef()); c.kind != Pods {
		if unpin(spec, node); spec["nodeName"] == node {
			delete(spec, "nodeName")
		}
	}
	c.kind.pullSecretsDown(template, c.kind.AccountOf(c.object), to.PullSecrets)
	affinityDown(c, template, original, to)
	return inClusterDown(c, original, to)
}

func projectsToken(volume fields) bool {
	return slices.ContainsFunc(nested.Items(volume, "projected", "sources"), func(source fields) bool { return source["serviceAccountToken"] != nil })
}

func dropVolume(spec fields, name string) {
	named := func(item fields) bool { return item["name"] == name }
	dropItems(spec, "volumes", named)
	for _, container := range allContainers(spec) {
		dropItems(container, "volumeMounts", named)
	}
}

// dropItems removes the matching objects from a list, and the list itself if that leaves it empty.
func dropItems(from fields, list string, matches func(fields) bool) {
	all := nested.At[[]any](from, list)
	kept := slices.DeleteFunc(slices.Clone(all), func(item any) bool {
		object, _ := item.(fields)
		return matches(object)
	})
	switch len(kept) {
	case len(all):
	case 0:
		delete(from, list)
	default:
		from[list] = kept
	}
}

func allContainers(spec fields) []fields {
	return slices.Concat(nested.Items(spec, "initContainers"), nested.Items(spec, "containers"), nested.Items(spec, "ephemeralContainers"))
}

// namedAccount returns the ServiceAccount that a pod names, or "".
func namedAccount(spec fields) string {
	return cmp.Or(nested.At[string](spec, "serviceAccountName"), nested.At[string](spec, "serviceAccount"))
}
