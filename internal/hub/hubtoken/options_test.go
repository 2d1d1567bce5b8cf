package hubtoken

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestOptions(t *testing.T) {
	g := NewWithT(t)
	for hubURL, want := range map[string]translate.HubAddress{
		"":                         {},
		"https://hub.example.com/": {Host: "hub.example.com", Port: "443"},
		"https://[fd00::1]:6443":   {Host: "fd00::1", Port: "6443"},
	} {
		g.Expect(Options{HubURL: hubURL}.address()).To(Equal(want))
	}
	for _, hubURL := range []string{"hub:6443", "http://hub", "https://", "https://hub/clusters/a", "https://me@hub", "https://hub:0", "https://hub:70000", "https://hub?a"} {
		g.Expect(Options{HubURL: hubURL, Renewal: DefaultRenewal}.Validate()).To(MatchError(ContainSubstring("--hub-url is")), hubURL)
	}
	for _, renewal := range []time.Duration{0, 13 * time.Hour} {
		g.Expect(Options{Renewal: renewal}.Validate()).To(MatchError(ContainSubstring("--hub-token-renewal")))
	}
}
