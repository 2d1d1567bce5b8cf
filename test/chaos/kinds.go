package main

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// lifeLabel tells an original, and its copies, from earlier ones of the same name.
const lifeLabel = "chaos/life"

type fields = map[string]any

// kind is one kind of original.
type kind struct {
	name     string
	resource schema.GroupVersionResource
	stateful bool
	// content returns the fields of an original at a revision.
	content func(name string, revision int) fields
}

var (
	configMaps = &kind{name: "ConfigMap", resource: schema.GroupVersionResource{Version: "v1", Resource: "configmaps"},
		content: func(_ string, revision int) fields {
			return fields{"data": fields{"revision": strconv.Itoa(revision)}}
		}}
	secrets = &kind{name: "Secret", resource: schema.GroupVersionResource{Version: "v1", Resource: "secrets"},
		content: func(_ string, revision int) fields {
			return fields{"data": fields{"revision": base64.StdEncoding.EncodeToString([]byte(strconv.Itoa(revision)))}}
		}}
	services = &kind{name: "Service", resource: schema.GroupVersionResource{Version: "v1", Resource: "services"},
		content: func(name string, revision int) fields {
			return fields{"spec": fields{
				"selector": fields{"name": name},
				"ports":    []any{fields{"name": "http", "port": int64(80), "targetPort": int64(1024 + revision%60000)}},
			}}
		}}
	deployments = &kind{name: "Deployment", resource: schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"},
		content: func(name string, revision int) fields {
			return fields{"spec": fields{
				"replicas": int64(1),
				"selector": fields{"matchLabels": fields{"name": name}},
				"template": fields{
					"metadata": fields{"labels": fields{"name": name}},
					"spec":     fields{"containers": []any{fields{"name": "main", "image": fmt.Sprintf("image:%d", revision)}}},
				},
			}}
		}}
	claims = &kind{name: "PersistentVolumeClaim", resource: schema.GroupVersionResource{Version: "v1", Resource: "persistentvolumeclaims"}, stateful: true,
		content: func(_ string, revision int) fields {
			return fields{
				"metadata": fields{"annotations": fields{"chaos/revision": strconv.Itoa(revision)}},
				"spec":     fields{"accessModes": []any{"ReadWriteOnce"}, "resources": fields{"requests": fields{"storage": "1Gi"}}},
			}
		}}

	kinds = []*kind{configMaps, secrets, services, deployments, claims}
	// kindCycle is repeated to fill a namespace.
	kindCycle = []*kind{deployments, claims, services, secrets, configMaps, configMaps, secrets, configMaps, secrets, configMaps}
)

// kindAt returns the kind of an application's nth original.
func (app application) kindAt(n int) *kind {
	k := kindCycle[n%len(kindCycle)]
	// One Deployment each is what the simulated nodes of three targets can roll out on two cores.
	if (k == claims && !app.hasClaims) || (k == deployments && n > slices.Index(kindCycle, deployments)) {
		return configMaps
	}
	return k
}

// manifest returns the original as it is written to the hub.
func (o *original) manifest() *unstructured.Unstructured {
	u := &unstructured.Unstructured{Object: o.kind.content(o.name, o.revision)}
	u.SetGroupVersionKind(o.kind.resource.GroupVersion().WithKind(o.kind.name))
	u.SetNamespace(o.namespace)
	u.SetName(o.name)
	u.SetLabels(map[string]string{lifeLabel: string(o.life)})
	return u
}

// matches reports whether an object has all that was last written to the original.
func (o *original) matches(object *unstructured.Unstructured) bool {
	return lifeOf(object) == o.life && equality.Semantic.DeepDerivative(o.kind.content(o.name, o.revision), object.Object)
}

func lifeOf(object *unstructured.Unstructured) life { return life(object.GetLabels()[lifeLabel]) }
