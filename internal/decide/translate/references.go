package translate

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Dependency is one object, or some objects of one resource, in the namespace of what depends on them.
type Dependency struct {
	v1alpha1.GroupResource
	// Name is empty if there can be several.
	Name string
	// numbered, if set, is what their names begin with, before a number.
	numbered string
}

// Includes reports whether an object of the Dependency's resource is among those that it means.
func (d Dependency) Includes(name string) bool {
	if d.numbered == "" {
		return d.Name == "" || d.Name == name
	}
	ordinal, found := strings.CutPrefix(name, d.numbered)
	return found && ordinal != "" && strings.Trim(ordinal, "0123456789") == ""
}

// references collects the objects that are named.
type references []Dependency

func (r *references) add(resource v1alpha1.GroupResource, from fields, path ...string) {
	if d := (Dependency{GroupResource: resource, Name: nested.At[string](from, path...)}); d.Name != "" && !slices.Contains(*r, d) {
		*r = append(*r, d)
	}
}

// named returns the objects that an Ingress, a Pod or a pod template names.
func (k *Kind) named(o *Object) (r references) {
	secrets, configMaps := Secrets.Ref(), ConfigMaps.Ref()
	for _, tls := range nested.Items(o.Object, "spec", "tls") {
		r.add(secrets, tls, "secretName")
	}
	if !k.HasPodTemplate() {
		return r
	}
	spec := nested.At[fields](o.Object, k.podSpec...)
	r.add(Services.Ref(), spec, "subdomain")
	r.add(Services.Ref(), o.Object, "spec", "serviceName")
	for _, ref := range nested.Items(spec, "imagePullSecrets") {
		r.add(secrets, ref, "name")
	}
	for _, claim := range nested.Items(spec, "resourceClaims") {
		r.add(v1alpha1.GroupResource{Group: "resource.k8s.io", Resource: "resourceclaims"}, claim, "resourceClaimName")
		r.add(v1alpha1.GroupResource{Group: "resource.k8s.io", Resource: "resourceclaimtemplates"}, claim, "resourceClaimTemplateName")
	}
	for _, volume := range nested.Items(spec, "volumes") {
		// Each volume plugin has its own field, but they share these three spellings.
		for plugin := range volume {
			r.add(secrets, volume, plugin, "secretName")
			r.add(secrets, volume, plugin, "secretRef", "name")
			r.add(secrets, volume, plugin, "nodePublishSecretRef", "name")
		}
		r.add(Claims.Ref(), volume, "persistentVolumeClaim", "claimName")
		for _, source := range append(nested.Items(volume, "projected", "sources"), volume) {
			r.add(secrets, source, "secret", "name")
			r.add(configMaps, source, "configMap", "name")
		}
	}
	for _, container := range allContainers(spec) {
		for _, env := range nested.Items(container, "env") {
			r.add(secrets, env, "valueFrom", "secretKeyRef", "name")
			r.add(configMaps, env, "valueFrom", "configMapKeyRef", "name")
		}
		for _, env := range nested.Items(container, "envFrom") {
			r.add(secrets, env, "secretRef", "name")
			r.add(configMaps, env, "configMapRef", "name")
		}
	}
	return r
}

// SecretNames returns the Secrets that an original refers to.
func (k *Kind) SecretNames(original *Object) (names []string) {
	for _, d := range k.named(original) {
		if d.GroupResource == Secrets.Ref() {
			names = append(names, d.Name)
		}
	}
	return names
}

// Dependencies returns what has to be current on the target before a workload or a Pod is written there.
func (c *Copy) Dependencies() []Dependency {
	if !c.kind.HasPodTemplate() {
		return nil
	}
	all := slices.DeleteFunc(c.kind.named(c.object), func(d Dependency) bool { return d.GroupResource == Secrets.Ref() && IsTokenName(d.Name) })
	// The target would make a claim of its own under a name for which the hub has one.
	for _, template := range nested.Items(c.spec(), "volumeClaimTemplates") {
		all = append(all, Dependency{GroupResource: Claims.Ref(), numbered: nested.At[string](template, "metadata", "name") + "-" + c.object.GetName() + "-"})
	}
	for _, kind := range []*Kind{Quotas, LimitRanges, NetworkPolicies} {
		all = append(all, Dependency{GroupResource: kind.Ref()})
	}
	return all
}

// Stopped reports whether the copy is suspended or has no replicas, so that it starts no pod.
func (c *Copy) Stopped() bool {
	return c.spec()["suspend"] == true || c.spec()["replicas"] == int64(0)
}

// Class is a cluster-scoped object that a copy names, and that only the target's administrator can make.
type Class struct {
	v1alpha1.GroupResource
	Kind, Name string
}

// The kinds of Class, each without a name. All are served in v1.
var (
	storageClass  = Class{GroupResource: v1alpha1.GroupResource{Group: "storage.k8s.io", Resource: "storageclasses"}, Kind: "StorageClass"}
	priorityClass = Class{GroupResource: v1alpha1.GroupResource{Group: "scheduling.k8s.io", Resource: "priorityclasses"}, Kind: "PriorityClass"}
	runtimeClass  = Class{GroupResource: v1alpha1.GroupResource{Group: "node.k8s.io", Resource: "runtimeclasses"}, Kind: "RuntimeClass"}
	ingressClass  = Class{GroupResource: v1alpha1.GroupResource{Group: "networking.k8s.io", Resource: "ingressclasses"}, Kind: "IngressClass"}
)

// ClassResources returns the resources of all that Classes can return.
func ClassResources() []v1alpha1.GroupResource {
	return []v1alpha1.GroupResource{storageClass.GroupResource, priorityClass.GroupResource, runtimeClass.GroupResource, ingressClass.GroupResource}
}

// Classes returns the classes that the copy names.
func (c *Copy) Classes() (classes []Class) {
	add := func(class Class, from fields, path ...string) {
		if class.Name = nested.At[string](from, path...); class.Name != "" && !slices.Contains(classes, class) {
			classes = append(classes, class)
		}
	}
	switch {
	case c.kind == Claims:
		add(storageClass, c.spec(), "storageClassName")
	case c.kind == Ingresses:
		add(ingressClass, c.spec(), "ingressClassName")
	case c.kind.HasPodTemplate():
		spec := nested.At[fields](c.object.Object, c.kind.podSpec...)
		add(priorityClass, spec, "priorityClassName")
		add(runtimeClass, spec, "runtimeClassName")
		for _, template := range nested.Items(c.spec(), "volumeClaimTemplates") {
			add(storageClass, template, "spec", "storageClassName")
		}
		for _, volume := range nested.Items(spec, "volumes") {
			add(storageClass, volume, "ephemeral", "volumeClaimTemplate", "spec", "storageClassName")
		}
	}
	return classes
}

// WorksWithoutClasses reports whether a copy shows that it needs nothing more of its classes.
func (k *Kind) WorksWithoutClasses(existing *Object) bool {
	_, serves := k.Serves(existing)
	switch {
	case k == Claims:
		return IsBound(existing)
	case k.Workload:
		return k.Current(existing)
	case k == Ingresses:
		return serves
	}
	return k.RunOnce && (Finished(existing) || nested.At[string](existing.Object, "status", "phase") == string(corev1.PodRunning))
}

// ServiceName is a Service as a DNS name has it.
type ServiceName struct{ Name, Namespace string }

// serviceDNS matches "NAME.NAMESPACE.svc", where the namespace may be a container's variable.
var serviceDNS = regexp.MustCompile(`([a-z0-9-]+)\.([a-z0-9-]+|\$\([^()]+\))\.svc\b`)

// ServiceNames returns the Services whose DNS names, with the namespace, are in a ConfigMap's data, an
// ExternalName, or a container's variables and command. Such text goes down as it is, whatever the namespace is called there.
func (k *Kind) ServiceNames(original *Object) (names []ServiceName) {
	search := func(value any, namespaceVariables []string) {
		text, _ := value.(string)
		if !strings.Contains(text, ".svc") {
			return
		}
		for _, match := range serviceDNS.FindAllStringSubmatch(text, -1) {
			name := ServiceName{match[1], match[2]}
			if slices.Contains(namespaceVariables, name.Namespace) {
				name.Namespace = original.GetNamespace()
			}
			names = append(names, name)
		}
	}
	switch {
	case k == ConfigMaps:
		for _, value := range nested.At[fields](original.Object, "data") {
			search(value, nil)
		}
	case k == Services:
		search(nested.At[string](original.Object, "spec", "externalName"), nil)
	case k.HasPodTemplate():
		for _, container := range allContainers(nested.At[fields](original.Object, k.podSpec...)) {
			var variables []string
			for _, env := range nested.Items(container, "env") {
				if search(env["value"], variables); nested.At[string](env, "valueFrom", "fieldRef", "fieldPath") == "metadata.namespace" {
					variables = append(variables, "$("+nested.At[string](env, "name")+")")
				}
			}
			for _, word := range slices.Concat(nested.At[[]any](container, "command"), nested.At[[]any](container, "args")) {
				search(word, variables)
			}
		}
	}
	slices.SortFunc(names, func(a, b ServiceName) int { return strings.Compare(a.Namespace+"/"+a.Name, b.Namespace+"/"+b.Name) })
	return slices.Compact(names)
}
