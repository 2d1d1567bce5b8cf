//go:build e2e

package e2e_test

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// transport is how the hub reaches the target.
type transport int

const (
	byKubeconfig transport = iota
	byAgent
)

const targetName = "real"

// tenant is one spec's workspace, with one namespace placed on the target.
type tenant struct {
	// home and app are the hub's namespaces, and copies is the target's for app.
	home, app, copies cluster
}

// newTenant has the target rename the namespace, so that no spec can pass by the two names being equal.
func newTenant(by transport) tenant {
	GinkgoHelper()
	name := "e2e-" + strings.ToLower(rand.Text()[:8])
	t := tenant{home: hub.in(name), app: hub.in(name + "-app")}
	hub.holdfast("ws", "create", name)
	DeferCleanup(func() {
		hub.kubectl("delete", "workspace", name)
		hub.kubectl("delete", "namespace", name, "--wait=false")
	})
	t.enrol(by)
	t.home.kubectl("patch", "synctarget", targetName, "--type=merge", `--patch={"spec":{"namespaceNames":"Hashed"}}`)
	t.home.kubectl("wait", "synctarget/"+targetName, "--for=condition=Ready", "--timeout="+timeout.String())

	hub.kubectl("create", "namespace", t.app.namespace)
	DeferCleanup(t.dismantle)
	t.home.holdfast("ws", "add", t.app.namespace)
	t.home.holdfast("bind", "compute", "root:"+name, "--namespace-selector=kubernetes.io/metadata.name="+t.app.namespace)
	Eventually(t.targetNamespaces).Should(HaveLen(1))
	t.copies = target.in(t.targetNamespaces()[0])
	t.app.kubectl("wait", "serviceaccount/default", "--for=create", "--timeout="+timeout.String())
	return t
}

func (t tenant) enrol(by transport) {
	GinkgoHelper()
	if by == byKubeconfig {
		t.home.holdfast("workload", "sync", targetName, "--target-kubeconfig="+target.kubeconfig, "--timeout=0")
	} else {
		manifest := filepath.Join(GinkgoT().TempDir(), "agent.yaml")
		t.home.holdfast("workload", "sync", targetName, "--syncer-image="+setting("E2E_AGENT_IMAGE"), "-o", manifest)
		target.in("").kubectl("apply", "--filename="+manifest)
		DeferCleanup(func() { target.in("").kubectl("delete", "--filename="+manifest, "--wait=false") })
	}
	DeferCleanup(func() { t.home.kubectl("delete", "placements,synctargets", "--all") })
}

func (t tenant) targetNamespaces() (names []string) {
	for name := range strings.FieldsSeq(target.kubectl("get", "namespaces", "--output=jsonpath={.items[*].metadata.name}")) {
		if strings.HasPrefix(name, t.app.namespace+"-") {
			names = append(names, name)
		}
	}
	return names
}

func (t tenant) dismantle() {
	if CurrentSpecReport().Failed() {
		GinkgoWriter.Println(t.home.poll("get", "synctargets,placements,assignments", "--output=yaml")())
		GinkgoWriter.Println(t.app.poll("get", "pods,replicasets,deployments,events", "--output=wide")())
		for _, name := range t.targetNamespaces() {
			GinkgoWriter.Println(target.in(name).poll("get", "pods,replicasets,deployments,events", "--output=wide")())
		}
	}
	hub.kubectl("delete", "namespace", t.app.namespace)
	Eventually(t.targetNamespaces).Should(BeEmpty())
}

// pods polls the names of the pods that have the label app=NAME, those that are terminating included.
func (c cluster) pods(app string) func() []string {
	return func() []string {
		return strings.Fields(c.kubectl("get", "pods", "--selector=app="+app, "--output=jsonpath={.items[*].metadata.name}"))
	}
}

// awaitPod returns the one pod that has the label app=NAME, once it has a condition.
func (c cluster) awaitPod(app, condition string) string {
	GinkgoHelper()
	Eventually(c.pods(app)).Should(HaveLen(1))
	name := c.pods(app)()[0]
	c.kubectl("wait", "pod/"+name, "--for=condition="+condition, "--timeout="+timeout.String())
	return name
}

// pod and deployment make manifests from a pod's spec, which is YAML in flow style.
func pod(name, spec string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: %s, labels: {app: %[1]s}}\nspec: %s", name, spec)
}

func deployment(name, spec string) string {
	return fmt.Sprintf("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %s}\n"+
		"spec: {selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}}, spec: %s}}", name, spec)
}

// shell is a container that runs a script.
func shell(name, script string, more ...string) string {
	return fmt.Sprintf("{name: %s, image: %q, command: [sh, -c, %q], volumeMounts: [{name: work, mountPath: /work}], %s}", name, image, script, strings.Join(more, ", "))
}

// podSpec has a short grace period, since a shell that is a container's first process ignores SIGTERM.
func podSpec(containers string, more ...string) string {
	return fmt.Sprintf("{terminationGracePeriodSeconds: 1, volumes: [{name: work, emptyDir: {}}], containers: [%s], %s}", containers, strings.Join(more, ", "))
}
