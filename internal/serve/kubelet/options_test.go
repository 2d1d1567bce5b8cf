package kubelet

import (
	"net"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAdvertisedAddress(t *testing.T) {
	for name, test := range map[string]struct {
		options       Options
		want, refusal string
	}{
		"default":            {want: "127.0.0.1:0"},
		"one address":        {options: Options{BindAddress: "192.0.2.7:10250"}, want: "192.0.2.7:0"},
		"every address":      {options: Options{BindAddress: ":10250", AdvertiseAddress: "2001:db8::7"}, want: "[2001:db8::7]:0"},
		"another port":       {options: Options{BindAddress: ":10250", AdvertiseAddress: "192.0.2.7:443"}, want: "192.0.2.7:443"},
		"nothing to show":    {options: Options{BindAddress: ":10250"}, refusal: "give --kubelet-advertise-address"},
		"no port":            {options: Options{BindAddress: "192.0.2.7"}, refusal: "is not IP:PORT"},
		"port out of range":  {options: Options{BindAddress: "192.0.2.7:70000"}, refusal: "is not IP:PORT"},
		"a name":             {options: Options{AdvertiseAddress: "hub.example.com"}, refusal: "is not the IP or IP:PORT"},
		"no one host":        {options: Options{AdvertiseAddress: "0.0.0.0"}, refusal: "of one host"},
		"certificate, alone": {options: Options{CertFile: "tls.crt"}, refusal: "go together"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			if test.refusal != "" {
				g.Expect(test.options.Validate()).To(MatchError(ContainSubstring(test.refusal)))
				return
			}
			g.Expect(test.options.advertised()).To(HaveField("String()", test.want))
		})
	}
}

func TestOnlyTheDefaultPortGivesWay(t *testing.T) {
	g := NewWithT(t)
	var taken []string
	for range 2 {
		listener, address, err := Options{}.Listen(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		defer func(l net.Listener) { g.Expect(l.Close()).To(Succeed()) }(listener)
		g.Expect(address.String()).To(Equal(listener.Addr().String()))
		taken = append(taken, address.String())
	}
	_, _, err := Options{BindAddress: taken[0]}.Listen(t.Context())
	g.Expect(err).To(MatchError(ContainSubstring("--kubelet-bind-address cannot be used")))
}
