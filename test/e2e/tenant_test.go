//go:build e2e

package e2e_test

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/internal/terminal"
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
	t := tenant{home: hub.In(name), app: hub.In(name + "-app")}
	hub.Holdfast("ws", "create", name)
	DeferCleanup(func() {
		hub.Kubectl("delete", "workspace", name)
		hub.Kubectl("delete", "namespace", name, "--wait=false")
	})
	t.enrol(by)
	t.home.Kubectl("patch", "synctarget", targetName, "--type=merge", `--patch={"spec":{"namespaceNames":"Hashed"}}`)
	t.home.Kubectl("wait", "synctarget/"+targetName, "--for=condition=Ready", "--timeout="+timeout.String())

	hub.Kubectl("create", "namespace", t.app.Namespace)
	DeferCleanup(t.dismantle)
	t.home.Holdfast("ws", "add", t.app.Namespace)
	t.home.Holdfast("bind", "compute", "root:"+name, "--namespace-selector=kubernetes.io/metadata.name="+t.app.Namespace)
	Eventually(t.targetNamespaces).Should(HaveLen(1))
	t.copies = target.In(t.targetNamespaces()[0])
	t.app.Kubectl("wait", "serviceaccount/default", "--for=create", "--timeout="+timeout.String())
	return t
}

func (t tenant) enrol(by transport) {
	GinkgoHelper()
	if by == byKubeconfig {
		t.home.Holdfast("workload", "sync", targetName, "--target-kubeconfig="+target.Kubeconfig, "--timeout=0")
	} else {
		manifest := filepath.Join(GinkgoT().TempDir(), "agent.yaml")
		t.home.Holdfast("workload", "sync", targetName, "--syncer-image="+terminal.Setting("E2E_AGENT_IMAGE"), "-o", manifest)
		target.In("").Kubectl("apply", "--filename="+manifest)
		DeferCleanup(func() { target.In("").Kubectl("delete", "--filename="+manifest, "--wait=false") })
	}
	DeferCleanup(func() { t.home.Kubectl("delete", "placements,synctargets", "--all") })
}

func (t tenant) targetNamespaces() (names []string) {
	for name := range strings.FieldsSeq(target.Kubectl("get", "namespaces", "--output=jsonpath={.items[*].metadata.name}")) {
		if strings.HasPrefix(name, t.app.Namespace+"-") {
			names = append(names, name)
		}
	}
	return names
}

func (t tenant) dismantle() {
	if CurrentSpecReport().Failed() {
		GinkgoWriter.Println(t.home.Poll("get", "synctargets,placements,assignments", "--output=yaml")())
		GinkgoWriter.Println(t.app.Poll("get", "pods,replicasets,deployments,events", "--output=wide")())
		for _, name := range t.targetNamespaces() {
			GinkgoWriter.Println(target.In(name).Poll("get", "pods,replicasets,deployments,events", "--output=wide")())
		}
	}
	hub.Kubectl("delete", "namespace", t.app.Namespace)
	Eventually(t.targetNamespaces).Should(BeEmpty())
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
