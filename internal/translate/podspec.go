package translate

import (
	"fmt"
	"strings"
)

// podSpecDown leaves a pod with no identity on the target: the hub's
// ServiceAccount does not exist there, and the target's is not the user's.
func podSpecDown(spec fields, to Destination) error {
	if spec == nil {
		return nil
	}
	if class := at[string](spec, "priorityClassName"); to.Guest && strings.HasPrefix(class, "system-") {
		return fmt.Errorf("priorityClassName %s is not allowed on another workspace's target", class)
	}
	for _, volume := range items(spec, "volumes") {
		for _, source := range items(volume, "projected", "sources") {
			if source["serviceAccountToken"] != nil {
				return fmt.Errorf("volume %s projects a ServiceAccount token, which would be the target's; remove it", volume["name"])
			}
		}
	}
	delete(spec, "serviceAccountName")
	delete(spec, "serviceAccount")
	spec["automountServiceAccountToken"] = false
	return nil
}

// SecretNames returns the Secrets that an original refers to.
func (k *Kind) SecretNames(original *Object) []string {
	var names []string
	add := func(from fields, path ...string) {
		if name := at[string](from, path...); name != "" {
			names = append(names, name)
		}
	}
	for _, tls := range items(original.Object, "spec", "tls") {
		add(tls, "secretName")
	}
	if k.podSpec == nil {
		return names
	}
	spec := at[fields](original.Object, k.podSpec...)
	for _, ref := range items(spec, "imagePullSecrets") {
		add(ref, "name")
	}
	for _, volume := range items(spec, "volumes") {
		// Each volume plugin has its own field, but they share these three spellings.
		for plugin := range volume {
			add(volume, plugin, "secretName")
			add(volume, plugin, "secretRef", "name")
			add(volume, plugin, "nodePublishSecretRef", "name")
		}
		for _, source := range items(volume, "projected", "sources") {
			add(source, "secret", "name")
		}
	}
	for _, container := range append(items(spec, "initContainers"), items(spec, "containers")...) {
		for _, env := range items(container, "env") {
			add(env, "valueFrom", "secretKeyRef", "name")
		}
		for _, env := range items(container, "envFrom") {
			add(env, "secretRef", "name")
		}
	}
	return names
}
