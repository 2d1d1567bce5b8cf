package desired

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestKeepsAddress(t *testing.T) {
	led := manifest(t, For(deployment(t, "web:1")).WithHub(hub, anyAccount))
	scaled := deployment(t, "web:1")
	scaled.Original.Object["spec"].(map[string]any)["replicas"] = int64(5)
	for name, tc := range map[string]struct {
		in       Inputs
		existing *translate.Object
		address  translate.HubAddress
		want     bool
	}{
		"an unchanged workload":      {deployment(t, "web:1"), led, hub, true},
		"one that is scaled":         {scaled, led, hub, true},
		"one that rolls out":         {deployment(t, "web:2"), led, hub, false},
		"a new one":                  {deployment(t, "web:1"), nil, hub, false},
		"one that was never led":     {deployment(t, "web:1"), manifest(t, For(deployment(t, "web:1"))), hub, false},
		"one that was led elsewhere": {deployment(t, "web:1"), led, translate.HubAddress{Host: "127.0.0.1", Port: "6443"}, false},
	} {
		tc.in.Existing = tc.existing
		NewWithT(t).Expect(For(tc.in).KeepsAddress(tc.address, anyAccount)).To(Equal(tc.want), name)
	}
}
