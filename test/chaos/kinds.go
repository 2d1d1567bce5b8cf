package main

import (
	"encoding/base64"
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

// lifeLabel tells an original, and its copies, from earlier ones of the same name.
const lifeLabel = "chaos/life"

type fields = map[string]any

// kind is one kind of original.
type kind struct {
	name     string
	resource schema.GroupVersionResource
	stateful bool
	// runsOnce is true if it has one copy at most, wherever its namespace is.
	runsOnce bool
	// makesPods is true if a cluster hub keeps it, and sends its Pods.
	makesPods bool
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
	deployments = &kind{name: "Deployment", resource: schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}, makesPods: true,
		content: func(name string, revision int) fields { return fields{"spec": replicated(name, 1, revision)} }}
	statefulSets = &kind{name: "StatefulSet", resource: schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "statefulsets"}, makesPods: true, stateful: true,
		content: func(name string, revision int) fields {
			spec := replicated(name, 1, revision)
			spec["volumeClaimTemplates"] = []any{fields{"metadata": fields{"name": "data"}, "spec": claimSpec()}}
			return fields{"spec": spec}
		}}
	jobs = &kind{name: "Job", resource: schema.GroupVersionResource{Group: "batch", Version: "v1", Resource: "jobs"}, makesPods: true, runsOnce: true,
		content: func(_ string, revision int) fields {
			spec := podSpec(0)
			spec["restartPolicy"] = "Never"
			return fields{"metadata": annotated(revision), "spec": fields{"template": fields{"spec": spec}}}
		}}
	pods = &kind{name: "Pod", resource: schema.GroupVersionResource{Version: "v1", Resource: "pods"}, runsOnce: true,
		content: func(_ string, revision int) fields {
			return fields{"metadata": annotated(revision), "spec": podSpec(0)}
		}}
	claims = &kind{name: "PersistentVolumeClaim", resource: schema.GroupVersionResource{Version: "v1", Resource: "persistentvolumeclaims"}, stateful: true,
		content: func(_ string, revision int) fields {
			return fields{"metadata": annotated(revision), "spec": claimSpec()}
		}}

	kinds = []*kind{configMaps, secrets, services, deployments, statefulSets, jobs, pods, claims}
	// kindCycle is repeated to fill a namespace.
	kindCycle = []*kind{deployments, claims, services, secrets, configMaps, jobs, statefulSets, pods, secrets, configMaps}
)

func annotated(revision int) fields {
	return fields{"annotations": fields{"chaos/revision": strconv.Itoa(revision)}}
}

func podSpec(revision int) fields {
	return fields{"containers": []any{fields{"name": "main", "image": fmt.Sprintf("image:%d", revision)}}}
}

func claimSpec() fields {
	return fields{"accessModes": []any{"ReadWriteOnce"}, "resources": fields{"requests": fields{"storage": "1Gi"}}}
}

func replicated(name string, replicas int64, revision int) fields {
	return fields{
		"replicas": replicas,
		"selector": fields{"matchLabels": fields{"name": name}},
		"template": fields{"metadata": fields{"labels": fields{"name": name}}, "spec": podSpec(revision)},
	}
}

// The names of the Deployments that no writer touches.
const steadyName, brokenName = "steady", "broken"

// fixtures returns those that an application has.
func (app application) fixtures() (all []*unstructured.Unstructured) {
	for name, has := range map[string]bool{steadyName: app.steady, brokenName: app.broken} {
		if !has {
			continue
		}
		spec := replicated(name, 2, 0)
		if name == brokenName {
			spec["template"] = fields{"metadata": fields{"labels": fields{"name": name, envtest.SimulateLabel: envtest.SimulatePending}}, "spec": podSpec(0)}
		}
		all = append(all, &unstructured.Unstructured{Object: fields{
			"apiVersion": "apps/v1", "kind": "Deployment", "metadata": fields{"namespace": app.namespace, "name": name}, "spec": spec,
		}})
	}
	return all
}

// kindAt returns the kind of an application's nth original.
func (app application) kindAt(n int) *kind {
	k := kindCycle[n%len(kindCycle)]
	// One workload of each kind is what the simulated nodes of three targets can roll out on two cores.
	if (k.stateful && !app.hasClaims) || (k == pods && !app.hasPods) || ((k.makesPods || k == pods) && n >= len(kindCycle)) {
		return configMaps
	}
	return k
}

// total returns a Deployment's replicas. Where they may be divided, each edit changes them.
func (o *original) total() int64 {
	if !applicationOf(o.namespace).divided {
		return 1
	}
	return int64(1 + (o.revision+2)%5)
}

// content returns the fields that were last written to the original.
func (o *original) content() fields {
	content := o.kind.content(o.name, o.revision)
	if spec, has := content["spec"].(fields); has && o.kind == deployments {
		spec["replicas"] = o.total()
	}
	return content
}

// manifest returns the original as it is written to the hub.
func (o *original) manifest() *unstructured.Unstructured {
	u := &unstructured.Unstructured{Object: o.content()}
	u.SetGroupVersionKind(o.kind.resource.GroupVersion().WithKind(o.kind.name))
	u.SetNamespace(o.namespace)
	u.SetName(o.name)
	u.SetLabels(map[string]string{lifeLabel: string(o.life)})
	return u
}

// matches reports whether an object has all that was last written to the original.
func (o *original) matches(object *unstructured.Unstructured) bool {
	return lifeOf(object) == o.life && equality.Semantic.DeepDerivative(o.content(), object.Object)
}

func lifeOf(object *unstructured.Unstructured) life { return life(object.GetLabels()[lifeLabel]) }
