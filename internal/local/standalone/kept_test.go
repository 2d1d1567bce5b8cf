package standalone

import (
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAGivenFlagReplacesTheKeptOne(t *testing.T) {
	kept := keptFlags{hostnameFlag: "hub.example.com", hubURLFlag: "https://pods.example.com", agentURLFlag: "https://agents.example.com", agentBindFlag: ":7000"}
	for name, test := range map[string]struct{ kept, given, want keptFlags }{
		"nothing":      {nil, nil, keptFlags{}},
		"first start":  {nil, kept, kept},
		"restart":      {kept, nil, kept},
		"given again":  {keptFlags{hostnameFlag: "old", agentBindFlag: ":7000"}, keptFlags{hostnameFlag: "new"}, keptFlags{hostnameFlag: "new", agentBindFlag: ":7000"}},
		"given, empty": {keptFlags{hostnameFlag: "old", agentBindFlag: ":7000"}, keptFlags{hostnameFlag: ""}, keptFlags{agentBindFlag: ":7000"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			options := Options{Given: func(flag string) bool { _, given := test.given[flag]; return given }}
			for flag, value := range test.given {
				*options.keptFields()[flag] = value
			}
			_, next := options.inherit(test.kept)
			g.Expect(next).To(Equal(test.want))
			for flag, field := range options.keptFields() {
				g.Expect(*field).To(Equal(test.want[flag]), flag)
			}
		})
	}
}

func TestFlagsAreRecoveredFromTheirTraces(t *testing.T) {
	server := func(host string) url.URL { return url.URL{Scheme: "https", Host: host} }
	for name, test := range map[string]struct {
		found traces
		want  keptFlags
	}{
		"no traces": {traces{}, keptFlags{}},
		"no flags":  {traces{server("127.0.0.1:6443"), "https://127.0.0.1:6443", "https://127.0.0.1:7000", "127.0.0.1:7000"}, keptFlags{}},
		"a name, which the URLs follow": {
			traces{server("hub.example.com:6443"), "https://hub.example.com:6443", "https://hub.example.com:7000", "127.0.0.1:7000"},
			keptFlags{hostnameFlag: "hub.example.com"},
		},
		"an IPv6 address": {
			traces{server("[2001:db8::7]:6443"), "https://[2001:db8::7]:6443", "https://[2001:db8::7]:7000", "127.0.0.1:7000"},
			keptFlags{hostnameFlag: "2001:db8::7"},
		},
		"balancers": {
			traces{server("127.0.0.1:6443"), "https://pods.example.com:443", "https://agents.example.com", ""},
			keptFlags{hubURLFlag: "https://pods.example.com:443", agentURLFlag: "https://agents.example.com"},
		},
		"agents on another port": {
			traces{server("127.0.0.1:6443"), "", "https://127.0.0.1:7001", "127.0.0.1:7000"},
			keptFlags{agentURLFlag: "https://127.0.0.1:7001"},
		},
		"no kubeconfig": {
			traces{url.URL{}, "https://hub.example.com:6443", "https://hub.example.com:7000", "127.0.0.1:7000"},
			keptFlags{hubURLFlag: "https://hub.example.com:6443", agentURLFlag: "https://hub.example.com:7000"},
		},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(test.found.flags()).To(Equal(test.want)) })
	}
}
