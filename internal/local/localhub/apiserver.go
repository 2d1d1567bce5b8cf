package localhub

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

var disabledAdmission = map[Role]string{
	// Accounts, classes and storage are a target's business: the hub must neither
	// demand them nor write its own defaults into an original.
	RoleHub: "ServiceAccount,Priority,RuntimeClass,DefaultTolerationSeconds,DefaultStorageClass,PersistentVolumeClaimResize",
	// No node lifecycle controller runs to take this plugin's taint off again.
	RoleTarget: "TaintNodesByCondition",
}

// StartAPI starts etcd and the API server, unless they run, and waits until they serve.
func (c *Cluster) StartAPI(ctx context.Context) error {
	if len(c.servers) > 0 {
		return nil
	}
	if c.config.ownsEtcd() {
		if err := c.startEtcd(ctx); err != nil {
			return err
		}
	}
	exemption, err := c.exemptionArgs()
	if err != nil {
		return err
	}
	egress, err := c.startEgress()
	if err != nil {
		return err
	}
	if err := c.run(&c.servers, APIServer, slices.Concat(c.apiServerArgs(), c.kubeletArgs(), exemption, egress)...); err != nil {
		return err
	}
	admin, err := c.admin()
	if err != nil {
		return err
	}
	return c.await(ctx, "the API server", func(ctx context.Context) error {
		if err := admin.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error(); err != nil {
			return err
		}
		// The system namespaces can come after readiness, and this one comes last.
		_, err := admin.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
		return err
	})
}

func (c *Cluster) admin() (*kubernetes.Clientset, error) {
	admin, err := kubernetes.NewForConfig(c.AdminConfig())
	if err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", c.config.Name, err)
	}
	return admin, nil
}

func (c Config) bindAddress() string {
	switch c.ExternalHostname {
	case "", "localhost", loopback:
		return loopback
	}
	return "0.0.0.0"
}

func (c *Cluster) apiServerArgs() []string {
	etcd := c.config.ExternalEtcd
	if c.config.ownsEtcd() {
		pair := c.path("pki/etcd.pem")
		etcd = ExternalEtcd{Servers: []string{c.etcdURL()}, CAFile: c.path("pki/etcd-ca.crt"), CertFile: pair, KeyFile: pair}
	}
	return append(c.config.admissionArgs(), []string{
		"--bind-address=" + c.config.bindAddress(),
		"--secure-port=" + strconv.Itoa(c.apiPort),
		"--external-hostname=" + c.hostname(),
		// Endpoints may not hold a loopback address, and no pod here would dial one.
		"--advertise-address=" + loopback,
		"--endpoint-reconciler-type=none",
		"--tls-cert-file=" + c.path("pki/apiserver.pem"),
		"--tls-private-key-file=" + c.path("pki/apiserver.pem"),
		"--token-auth-file=" + c.path("pki/tokens.csv"),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.path("pki/service-accounts.key"),
		"--service-account-signing-key-file=" + c.path("pki/service-accounts.key"),
		fmt.Sprintf("--service-cluster-ip-range=%s,%s", serviceRanges[0], serviceRanges[1]),
		"--allow-privileged",
		"--etcd-servers=" + strings.Join(etcd.Servers, ","),
		"--etcd-cafile=" + etcd.CAFile,
		"--etcd-certfile=" + etcd.CertFile,
		"--etcd-keyfile=" + etcd.KeyFile,
		"--profiling=false",
		// Without this, one open watch holds a shutdown for a minute.
		"--shutdown-send-retry-after",
	}...)
}
