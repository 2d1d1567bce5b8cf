package translate_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestWhatAWorkloadNames(t *testing.T) {
	g, kind := NewWithT(t), kindNamed("StatefulSet")
	original := object(t, `{metadata: {name: db, namespace: shop}, spec: {serviceName: peers, volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast}}],
  template: {spec: {runtimeClassName: safe, volumes: [{configMap: {name: a}}, {projected: {sources: [{configMap: {name: b}}]}}, {persistentVolumeClaim: {claimName: files}}],
  containers: [{args: ["--peer=db-0.peers.$(NS).svc.cluster.local", "peers.$(OTHER).svc", "a.b.svcs"], envFrom: [{configMapRef: {name: c}}],
    env: [{name: NS, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}, {name: URL, value: "http://web.front.svc:80"}]}]}}}}`)
	to := destination
	to.PullSecrets = "registry"
	want, err := kind.Down(original, to)
	g.Expect(err).NotTo(HaveOccurred())

	var needed []string
	for _, d := range want.Dependencies() {
		for _, name := range []string{"a", "b", "c", "files", "peers", "registry", "data-db-0", "data-db-x-0"} {
			if d.Includes(name) && (name == "a" || !d.Includes("anything")) {
				needed = append(needed, d.Resource+"/"+name)
			}
		}
	}
	g.Expect(needed).To(ConsistOf("configmaps/a", "configmaps/b", "configmaps/c", "secrets/registry", "services/peers",
		"persistentvolumeclaims/files", "persistentvolumeclaims/data-db-0", "resourcequotas/a", "limitranges/a", "networkpolicies/a"))
	g.Expect(want.Classes()).To(ConsistOf(HaveField("Name", "fast"), HaveField("Name", "safe")))
	g.Expect(kind.ServiceNames(original)).To(Equal([]translate.ServiceName{{Name: "peers", Namespace: "$(OTHER)"}, {Name: "web", Namespace: "front"}, {Name: "peers", Namespace: "shop"}}))
}

func TestWhatEachClusterMakesForItselfIsNotSent(t *testing.T) {
	for name, c := range map[string]struct {
		kind, metadata string
		stays          bool
	}{
		"a mesh's CA":              {"ConfigMap", `name: istio-ca-root-cert`, true},
		"unless it is asked for":   {"ConfigMap", `name: istio-ca-root-cert, annotations: {workload.kcp.io/send: "true"}`, false},
		"OpenShift's CA":           {"ConfigMap", `name: openshift-service-ca.crt`, true},
		"an account's pull Secret": {"Secret", `name: web-dockercfg-x, annotations: {openshift.io/internal-registry-auth-token.service-account: web}`, true},
		"a user's of such a name":  {"Secret", `name: web-dockercfg-x`, false},
		"a Service's slice":        {"EndpointSlice", `labels: {endpointslice.kubernetes.io/managed-by: endpointslice-controller.k8s.io}`, true},
		"a hand-written one":       {"EndpointSlice", `labels: {endpointslice.kubernetes.io/managed-by: staff}`, false},
		"a Service's Endpoints":    {"Endpoints", `labels: {endpoints.kubernetes.io/managed-by: endpoint-controller}`, true},
	} {
		NewWithT(t).Expect(kindNamed(c.kind).NeverSent(object(t, `{metadata: {`+c.metadata+`}}`))).To(Equal(c.stays), name)
	}
}

func TestWhoseRunARecordIs(t *testing.T) {
	record := translate.RunOf(object(t, `{metadata: {namespace: shop, name: migrate, uid: first}}`), "place")
	for name, c := range map[string]struct {
		metadata  string
		namespace types.UID
		inherited bool
	}{
		"its own":                     {`namespace: shop, name: migrate, uid: first`, "place", false},
		"replaced":                    {`namespace: shop, name: migrate, uid: second`, "place", true},
		"under another name":          {`namespace: shop, name: again, uid: second`, "place", true},
		"in another namespace":        {`namespace: test, name: migrate, uid: second`, "elsewhere", true},
		"restored with its namespace": {`namespace: shop, name: migrate, uid: second`, "restored", false},
		"in an unknown namespace":     {`namespace: shop, name: migrate, uid: second`, "", false},
	} {
		job := object(t, `{metadata: {`+c.metadata+`}}`)
		job.SetAnnotations(map[string]string{v1alpha1.RunOfAnnotation: record})
		NewWithT(t).Expect(translate.InheritsRun(job, c.namespace)).To(Equal(c.inherited), name)
	}
}
