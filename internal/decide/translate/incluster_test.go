package translate

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

var (
	deployments = Lookup(v1alpha1.GroupResource{Group: "apps", Resource: "deployments"})
	jobs        = Lookup(v1alpha1.GroupResource{Group: "batch", Resource: "jobs"})
)

// toHub is a destination whose hub has the accounts default, robot and, with automount off, quiet.
func toHub(host string) Destination {
	return Destination{Namespace: "shop-1234", InCluster: InCluster{
		Address: HubAddress{Host: host, Port: "6443"},
		Account: func(name string) *corev1.ServiceAccount {
			return map[string]*corev1.ServiceAccount{"default": {}, "robot": {}, "quiet": {AutomountServiceAccountToken: new(false)}}[name]
		},
	}}
}

func workload(t *testing.T, template string) *Object {
	o := &Object{}
	NewWithT(t).Expect(o.UnmarshalJSON(fromYAML(t, `{apiVersion: v1, kind: Workload, metadata: {name: web, namespace: shop}, spec: {template: `+template+`}}`))).To(Succeed())
	return o
}

func fromYAML(t *testing.T, text string) []byte {
	encoded, err := yaml.YAMLToJSON([]byte(text))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return encoded
}

func TestInClusterConfigIsGivenAndTakenBack(t *testing.T) {
	g := NewWithT(t)
	const written = `{spec: {serviceAccountName: robot, serviceAccount: robot,
		initContainers: [{name: own, env: [{name: KUBERNETES_SERVICE_HOST, value: proxy}], volumeMounts: [{name: v, mountPath: ` + accountPath + `}]}],
		containers: [{name: app, env: [{name: SA, valueFrom: {fieldRef: {fieldPath: spec.serviceAccountName}}}]}],
		ephemeralContainers: [{name: debug}],
		volumes: [{name: v, projected: {sources: [
			{configMap: {name: kube-root-ca.crt}}, {serviceAccountToken: {path: t, audience: vault, expirationSeconds: 600}},
			{downwardAPI: {items: [{path: ns, fieldRef: {fieldPath: metadata.namespace}}]}}]}}]}}`
	own, vault := Grant{Account: "robot"}, Grant{Account: "robot", Audience: "vault", Seconds: 600}
	const (
		port    = `{name: KUBERNETES_SERVICE_PORT, value: "6443"}`
		address = `{name: KUBERNETES_SERVICE_HOST, value: hub}, ` + port
		mounts  = `volumeMounts: [{name: holdfast-hub-access, mountPath: ` + accountPath + `, readOnly: true}]`
	)
	original := workload(t, written)
	c, err := deployments.Down(original, toHub("hub"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.Grants()).To(ConsistOf(own, vault))
	sent := deployments.template(c.object)
	g.Expect(nested.At[fields](sent, "metadata", "annotations")).To(And(
		HaveKeyWithValue(v1alpha1.NamespaceAnnotation, "shop"), HaveKeyWithValue(v1alpha1.ServiceAccountAnnotation, "robot")))
	g.Expect(nested.Encode(sent["spec"])).To(MatchJSON(fromYAML(t, `{automountServiceAccountToken: false,
		initContainers: [{name: own, env: [`+port+`, {name: KUBERNETES_SERVICE_HOST, value: proxy}], volumeMounts: [{name: v, mountPath: `+accountPath+`}]}],
		containers: [{name: app, `+mounts+`, env: [`+address+`, {name: SA, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['workload.kcp.io/service-account']"}}}]}],
		ephemeralContainers: [{name: debug, `+mounts+`, env: [`+address+`]}],
		volumes: [{name: v, projected: {sources: [
			{secret: {name: `+vault.SecretName()+`, items: [{key: ca.crt, path: ca.crt}]}}, {secret: {name: `+vault.SecretName()+`, items: [{key: token, path: t}]}},
			{downwardAPI: {items: [{path: ns, fieldRef: {fieldPath: "metadata.annotations['workload.kcp.io/namespace']"}}]}}]}},
			{name: holdfast-hub-access, secret: {secretName: `+own.SecretName()+`}}]}`)))

	// A rollback writes what was sent back into the original.
	again, err := deployments.Down(workload(t, string(nested.Encode(sent))), toHub("hub"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again.Hash).To(Equal(c.Hash))
	RestoreTemplate(sent)
	g.Expect(nested.Encode(sent["spec"])).To(MatchJSON(nested.Encode(deployments.template(original)["spec"])))
}

func TestWhoGetsAToken(t *testing.T) {
	const choose = `metadata: {annotations: {workload.kcp.io/api-server: `
	for name, c := range map[string]struct {
		template, namespaceChoice string
		account, failure          string
		keepsAccount              bool
	}{
		"the default account":           {template: `{spec: {}}`, account: "default"},
		"automount off on the pod":      {template: `{spec: {serviceAccountName: missing, automountServiceAccountToken: false}}`},
		"automount off on the account":  {template: `{spec: {serviceAccountName: quiet}}`},
		"the pod overrules its account": {template: `{spec: {serviceAccountName: quiet, automountServiceAccountToken: true}}`, account: "quiet"},
		"a missing account":             {template: `{spec: {serviceAccountName: missing}}`, failure: "ServiceAccount missing does not exist"},
		"the target, by the template":   {template: `{` + choose + `Target}}, spec: {serviceAccountName: missing}}`, keepsAccount: true},
		"the target, by the namespace":  {template: `{spec: {serviceAccountName: robot}}`, namespaceChoice: "Target", keepsAccount: true},
		"the template overrules that":   {template: `{` + choose + `Hub}}, spec: {}}`, namespaceChoice: "Target", account: "default"},
		"a misspelt choice":             {template: `{spec: {}}`, namespaceChoice: "target", failure: `must be Hub or Target, not "target"`},
	} {
		t.Run(name, func(t *testing.T) {
			g, to := NewWithT(t), toHub("hub")
			to.InCluster.NamespaceChoice = c.namespaceChoice
			sent, err := deployments.Down(workload(t, c.template), to)
			if c.failure != "" {
				g.Expect(err).To(MatchError(ContainSubstring(c.failure)))
				return
			}
			g.Expect(err).NotTo(HaveOccurred())
			spec := nested.At[fields](deployments.template(sent.object), "spec")
			keepsAccount := namedAccount(spec) != ""
			g.Expect(keepsAccount).To(Equal(c.keepsAccount))
			g.Expect(spec["automountServiceAccountToken"] == nil).To(Equal(c.keepsAccount))
			if c.account == "" {
				g.Expect(sent.Grants()).To(BeEmpty())
				g.Expect(spec).NotTo(HaveKey("volumes"))
			} else {
				g.Expect(sent.Grants()).To(ConsistOf(Grant{Account: c.account}))
			}
		})
	}
}

func TestARunKeepsWhatItWasGiven(t *testing.T) {
	g, original := NewWithT(t), workload(t, `{spec: {containers: [{name: app}]}}`)
	down := func(to Destination, running *Object) *Copy {
		to.InCluster.Running = running
		c, err := jobs.Down(original, to)
		g.Expect(err).NotTo(HaveOccurred())
		return c
	}
	plain, first := down(Destination{Namespace: "shop-1234"}, nil), down(toHub("old"), nil)
	g.Expect(down(toHub("new"), plain.object)).To(And(HaveField("Hash", plain.Hash), HaveField("Grants()", BeEmpty())))
	g.Expect(down(toHub("new"), first.object)).To(And(HaveField("Hash", first.Hash), HaveField("Grants()", HaveLen(1))))

	// Whatever the copy claims to have mounted, the hub decides who gets a token.
	for _, account := range []*corev1.ServiceAccount{nil, {AutomountServiceAccountToken: new(false)}} {
		to := toHub("old")
		to.InCluster.Account = func(string) *corev1.ServiceAccount { return account }
		g.Expect(down(to, first.object)).To(And(HaveField("Hash", first.Hash), HaveField("Grants()", BeEmpty())))
	}
}
