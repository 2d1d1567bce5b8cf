package localhub

import (
	"cmp"
	"crypto/x509/pkix"

	"github.com/holdfast-dev/holdfast/internal/serve/kubelet"
)

// A hub's files for reaching its virtual Nodes. The last two hold a certificate and its key.
const (
	kubeletCA      = "pki/kubelet-ca"
	kubeletServing = "pki/kubelet.pem"
	kubeletClient  = "pki/kubelet-client.pem"
)

// KubeletAddress is where a hub expects its operator's kubelet endpoint, through which it also calls Services.
func (c *Cluster) KubeletAddress() string {
	return address(cmp.Or(c.config.KubeletIP, loopback), c.kubeletPort)
}

// KubeletOptions make an operator that listens on a port of KubeletIP the kubelet of this hub's virtual Nodes.
func (c *Cluster) KubeletOptions(address string) kubelet.Options {
	return kubelet.Options{BindAddress: address, ClientCAFile: c.path(kubeletCA + ".crt"), CertFile: c.path(kubeletServing), KeyFile: c.path(kubeletServing)}
}

// loadKubeletCredentials puts the API server's client certificate in system:masters, so that it needs no
// role binding. That is safe because its authority is a separate one, which only kubelet endpoints trust.
func (c *Cluster) loadKubeletCredentials() error {
	if c.config.Role != RoleHub {
		return nil
	}
	ca, err := loadAuthority(c.path(kubeletCA), "holdfast-kubelet")
	if err != nil {
		return err
	}
	if _, err := ca.issue(c.path(kubeletServing), "localhost", cmp.Or(c.config.KubeletIP, loopback)); err != nil {
		return err
	}
	_, err = ca.issueTo(pkix.Name{CommonName: APIServer, Organization: []string{"system:masters"}}, c.path(kubeletClient), APIServer)
	return err
}

func (c *Cluster) kubeletArgs() []string {
	if c.config.Role != RoleHub {
		return nil
	}
	return []string{
		"--kubelet-client-certificate=" + c.path(kubeletClient),
		"--kubelet-client-key=" + c.path(kubeletClient),
		"--kubelet-certificate-authority=" + c.path(kubeletCA+".crt"),
		"--kubelet-preferred-address-types=InternalIP",
	}
}
