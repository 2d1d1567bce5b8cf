package translate_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

func TestNodePorts(t *testing.T) {
	const chosen = `{"f:ports": {'k:{"port":80,"protocol":"TCP"}': {"f:nodePort": {}}}}`
	serving := func(displaced string) string {
		return `{metadata: {annotations: {workload.kcp.io/displaced-ports: "` + displaced + `"}}, spec: {ports: [{name: web, port: 80, protocol: TCP, nodePort: 7}]}}`
	}
	for name, c := range map[string]struct {
		port, written, existing string
		refused                 bool
		want                    int64
		displaced               string
	}{
		"a new copy asks for the hub's":              {"port: 80", "{}", "", false, 1, ""},
		"and leaves the choice if that is refused":   {"port: 80", chosen, "", true, 0, "80/TCP=1"},
		"one from before an upgrade keeps its own":   {"port: 80", "{}", serving(""), false, 7, "80/TCP=1"},
		"a stand-in outlasts a change of the port":   {"port: 81", "{}", serving("80/TCP=1"), false, 7, "81/TCP=1"},
		"and a restore, after which all look chosen": {"port: 80", chosen, serving("80/TCP=1"), false, 7, "80/TCP=1"},
		"a new allocation on the hub changes none":   {"port: 80", "{}", serving("80/TCP=2"), false, 7, "80/TCP=1"},
		"the user's new number goes down":            {"port: 80", chosen, serving("80/TCP=2"), false, 1, ""},
		"and is not given up while another serves":   {"port: 80", chosen, serving(""), true, 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			want, err := translate.Services.Down(object(t,
				`{metadata: {managedFields: [{fieldsV1: {"f:spec": `+c.written+`}}]}, spec: {ports: [{name: web, protocol: TCP, nodePort: 1, `+c.port+`}]}}`), destination)
			g.Expect(err).NotTo(HaveOccurred())
			var existing *translate.Object
			if c.existing != "" {
				existing = object(t, c.existing)
			}
			if c.refused {
				g.Expect(want.GiveUpPort(0, existing)).To(Equal(existing == nil))
				g.Expect(want.GiveUpPort(0, existing)).To(BeFalse())
			}
			manifest := want.Manifest(translate.Origin{}, existing)
			g.Expect(nested.At[int64](nested.Items(manifest.Object, "spec", "ports")[0], "nodePort")).To(Equal(c.want))
			g.Expect(translate.Annotation(manifest, v1alpha1.DisplacedPortsAnnotation)).To(Equal(c.displaced))
		})
	}
}

func TestALivePortServesForOneOfTheHubs(t *testing.T) {
	g := NewWithT(t)
	want, err := translate.Services.Down(object(t,
		`{metadata: {managedFields: [{fieldsV1: {"f:spec": {}}}]},
		spec: {ports: [{name: web, port: 443, protocol: TCP, nodePort: 2}, {name: plain, port: 80, protocol: TCP, nodePort: 1}]}}`), destination)
	g.Expect(err).NotTo(HaveOccurred())
	manifest := want.Manifest(translate.Origin{}, object(t, `{spec: {ports: [{name: web, port: 80, protocol: TCP, nodePort: 7}]}}`))
	g.Expect(nested.Items(manifest.Object, "spec", "ports")).To(HaveExactElements(HaveKeyWithValue("nodePort", int64(2)), HaveKeyWithValue("nodePort", int64(7))))
}

func TestATargetsIPFamiliesAreRepeated(t *testing.T) {
	for name, c := range map[string]struct {
		policy, written, live string
		want                  []any
	}{
		"its second one":             {"PreferDualStack", "IPv4", "IPv4, IPv6", []any{"IPv4", "IPv6"}},
		"in its order":               {"RequireDualStack", "IPv4, IPv6", "IPv6, IPv4", []any{"IPv6", "IPv4"}},
		"its primary, before a gain": {"RequireDualStack", "IPv4, IPv6", "IPv6", []any{"IPv6", "IPv4"}},
		"its primary, after a loss":  {"SingleStack", "IPv4", "IPv6, IPv4", []any{"IPv6"}},
	} {
		g := NewWithT(t)
		want, err := translate.Services.Down(object(t, `{metadata: {managedFields: [{fieldsV1: {"f:spec": {"f:ipFamilies": {}}}}]},
			spec: {ipFamilyPolicy: `+c.policy+`, ipFamilies: [`+c.written+`]}}`), destination)
		g.Expect(err).NotTo(HaveOccurred())
		manifest := want.Manifest(translate.Origin{}, object(t, `{spec: {ipFamilies: [`+c.live+`]}}`))
		g.Expect(nested.At[[]any](manifest.Object, "spec", "ipFamilies")).To(Equal(c.want), name)
	}
}
