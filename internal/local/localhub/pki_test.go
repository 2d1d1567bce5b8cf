package localhub

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

const year = 365 * 24 * time.Hour

// openPKI does to a hub's folder what a start does, and returns the files under pki/ by name.
func openPKI(g Gomega, dir string) map[string]string {
	c := &Cluster{config: Config{Name: "hub", Dir: dir, Role: RoleHub, ExternalHostname: "hub.example.com"}}
	g.Expect(c.loadCredentials()).To(Succeed())
	entries, err := os.ReadDir(c.path("pki"))
	g.Expect(err).NotTo(HaveOccurred())
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(c.path("pki"), entry.Name()))
		g.Expect(err).NotTo(HaveOccurred())
		files[entry.Name()] = string(content)
	}
	return files
}

func TestTheCertificatesOfAHub(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		files := openPKI(g, t.TempDir())
		both := []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
		for name, want := range map[string]struct {
			subject, issuer, hosts string
			usages                 []x509.ExtKeyUsage
			life                   time.Duration
		}{
			"ca.pem":             {"CN=holdfast-hub", "holdfast-hub", "[] []", nil, 30 * year},
			"etcd-ca.pem":        {"CN=holdfast-etcd", "holdfast-etcd", "[] []", nil, 30 * year},
			"kubelet-ca.pem":     {"CN=holdfast-kubelet", "holdfast-kubelet", "[] []", nil, 30 * year},
			"apiserver.pem":      {"CN=localhost", "holdfast-hub", "[localhost hub.example.com] [127.0.0.1]", both, 10 * year},
			"etcd.pem":           {"CN=localhost", "holdfast-etcd", "[localhost] [127.0.0.1]", both, 10 * year},
			"kubelet.pem":        {"CN=localhost", "holdfast-kubelet", "[localhost] [127.0.0.1]", both, 10 * year},
			"kubelet-client.pem": {"CN=kube-apiserver,O=system:masters", "holdfast-kubelet", "[kube-apiserver] []", both, 10 * year},
		} {
			pair, err := tls.X509KeyPair([]byte(files[name]), []byte(files[name]))
			g.Expect(err).NotTo(HaveOccurred(), name)
			g.Expect(pair.Leaf.Subject.String()).To(Equal(want.subject), name)
			g.Expect(pair.Leaf.Issuer.CommonName).To(Equal(want.issuer), name)
			g.Expect(fmt.Sprint(pair.Leaf.DNSNames, pair.Leaf.IPAddresses)).To(Equal(want.hosts), name)
			g.Expect(pair.Leaf.ExtKeyUsage).To(Equal(want.usages), name)
			g.Expect(time.Since(pair.Leaf.NotBefore)).To(Equal(time.Hour), name)
			g.Expect(time.Until(pair.Leaf.NotAfter)).To(Equal(want.life), name)
		}
		for _, ca := range []string{"ca", "etcd-ca", "kubelet-ca"} {
			g.Expect(files[ca+".crt"]).To(And(ContainSubstring("CERTIFICATE"), Not(ContainSubstring("PRIVATE KEY"))))
			g.Expect(files[ca+".pem"]).To(HavePrefix(files[ca+".crt"]))
		}
		g.Expect(files["service-accounts.key"]).To(ContainSubstring("BEGIN EC PRIVATE KEY"))
	})
}

func TestAStartReplacesOnlyCertificatesInTheirLastYear(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, dir := NewWithT(t), t.TempDir()
		first := openPKI(g, dir)
		time.Sleep(9 * year)
		g.Expect(openPKI(g, dir)).To(Equal(first))

		time.Sleep(time.Second)
		var replaced []string
		for name, content := range openPKI(g, dir) {
			if content != first[name] {
				replaced = append(replaced, name)
			}
		}
		g.Expect(replaced).To(ConsistOf("apiserver.pem", "etcd.pem", "front-proxy-client.pem", "kubelet.pem", "kubelet-client.pem"))
	})
}
