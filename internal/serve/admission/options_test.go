package admission

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestEndpoint(t *testing.T) {
	for _, tc := range []struct {
		options            Options
		host, url, refusal string
	}{
		{options: Options{}, host: "127.0.0.1", url: "https://127.0.0.1:9443"},
		{options: Options{BindAddress: "[::1]:8443"}, host: "::1", url: "https://[::1]:8443"},
		{options: Options{BindAddress: ":9443", URL: "https://localhost/"}, host: "localhost", url: "https://localhost"},
		{options: Options{BindAddress: ":9443", Service: "hooks"}, host: "hooks.system.svc"},
		{options: Options{Service: "hooks:9443"}, host: "hooks.system.svc"},
		{options: Options{BindAddress: ":9443"}, refusal: "names no one host"},
		{options: Options{BindAddress: "0.0.0.0:9443"}, refusal: "names no one host"},
		{options: Options{BindAddress: "9443"}, refusal: "HOST:PORT"},
		{options: Options{BindAddress: "127.0.0.1:0"}, refusal: "from 1 to 65535"},
		{options: Options{URL: "http://localhost"}, refusal: "https://HOST"},
		{options: Options{URL: "https://localhost/hooks"}, refusal: "https://HOST"},
		{options: Options{Service: "system/hooks"}, refusal: "NAME or NAME:PORT"},
		{options: Options{Service: "hooks:https"}, refusal: "NAME or NAME:PORT"},
		{options: Options{Service: "hooks", URL: "https://localhost"}, refusal: "not both"},
	} {
		g := NewWithT(t)
		got, err := tc.options.endpoint("system")
		if tc.refusal != "" {
			g.Expect(err).To(MatchError(ContainSubstring(tc.refusal)), "%+v", tc.options)
			continue
		}
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect([]string{got.host, got.url}).To(Equal([]string{tc.host, tc.url}))
	}
}
