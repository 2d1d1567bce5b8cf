package translate_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/internal/decide/nsselector"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

func TestAnAffinityLooksInTheCopies(t *testing.T) {
	hub := nsselector.Hub(owner.HubID)
	keys := strings.NewReplacer("OURS", "{key: "+hub.NameKey()+", operator: Exists}", "NAME", hub.NameKey(), "TIER", hub.Key("tier"))
	for written, c := range map[string]struct {
		want   string
		warned bool
	}{
		`{topologyKey: zone}`:               {`{topologyKey: zone}`, false},
		`{namespaces: [shop, kube-system]}`: {`{namespaces: [there, kube-system]}`, false},
		`{namespaces: [shop, front]}`:       {`{namespaces: [there], namespaceSelector: {matchExpressions: [OURS, {key: NAME, operator: In, values: [front]}]}}`, false},
		`{namespaceSelector: {}}`:           {`{namespaces: [kube-system], namespaceSelector: {matchExpressions: [OURS]}}`, false},
		`{namespaces: [front], namespaceSelector: {matchLabels: {tier: a}}}`: {`{namespaceSelector: {matchExpressions: [OURS, {key: TIER, operator: In, values: [a]}]}}`, true},
	} {
		t.Run(written, func(t *testing.T) {
			g := NewWithT(t)
			template := func(term string) string {
				return `{spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [` + term + `]}}}}`
			}
			to := destination
			to.PullSecrets = "registry"
			want, err := translate.Deployments.Down(object(t, `{metadata: {namespace: shop}, spec: {template: `+template(written)+`}}`), to)
			g.Expect(err).NotTo(HaveOccurred())
			sent := nested.At[map[string]any](want.Manifest(translate.Origin{}, nil).Object, "spec", "template")
			g.Expect(sent["spec"]).To(HaveKeyWithValue("affinity", nested.At[any](object(t, template(keys.Replace(c.want))).Object, "spec", "affinity")))
			warned := len(want.Warnings) > 0
			g.Expect(warned).To(Equal(c.warned))

			translate.RestoreTemplate(sent)
			g.Expect(sent["spec"]).To(And(Not(HaveKey("imagePullSecrets")),
				HaveKeyWithValue("affinity", nested.At[any](object(t, template(written)).Object, "spec", "affinity"))), "a rollback gets it as it was written")
		})
	}
}

func TestEachListedNamespaceThatIsNotTheHubsIsToldOf(t *testing.T) {
	g, to := NewWithT(t), destination
	to.SelectsAny = func(s *metav1.LabelSelector) bool { return strings.Contains(metav1.FormatLabelSelector(s), "front") }
	want, err := translate.NetworkPolicies.Down(object(t, `{spec: {ingress: [{from: [{namespaceSelector:
		{matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [front, kube-system, monitoring]}]}}]}]}}`), to)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(want.Warnings).To(ConsistOf(HaveField("Message", ContainSubstring("(monitoring) selects none"))))
}
